"""Shapes as `shade.wgsl` reads them, with the ramps and images that they name."""

import functools
from enum import IntFlag
from typing import NamedTuple, cast

import numpy as np

from render_farm.core.arrays import F32, F64, Array
from render_farm.drawing.paint.shapes import BLENDS, Geometry, Shading, as_records, as_words, compose
from render_farm.drawing.paint.sources import Image, Ramp
from render_farm.gpu.device import Device
from render_farm.gpu.paint.placed import Placed
from render_farm.gpu.paint.texels import TexelPool, copy_sizes

# `linear` and `offset` take a pixel's centre to (u, v).
STYLE = np.dtype(
    [
        ("colour", "f4", 4),
        ("linear", "f4", 4),
        ("detail", "f4", 4),
        ("more", "f4", 4),
        ("source", "u4", 4),
        ("offset", "f4", 2),
        ("padding", "u4", 2),
    ]
)

SPECK = len(Shading)
# A parabola of this half-width, squared, holds as much as the soft profile of radius 1.
SPECK_REACH = 0.81766
# A soft disc is a speck up to the first radius, and is sampled at pixel centres from the second.
_SPECK_PX = (1.5, 3.0)

_IMAGE_TURNS = 2 * 3 * 3

_STEP = 1e12  # The steepness of a ramp between two stops at one place.
# These keep every square in the shader finite.
_MAX_COEFFICIENT, _MAX_ECCENTRICITY = 1e9, 1e4


class Needs(IntFlag):
    """The code that a tile's shapes call for. Each name is a HAS_ constant of the shader."""

    SHAPES = 1
    SOFT = 2
    OTHERS = 4  # Anything but soft discs that add their light.
    MASK = 8
    SPECK = 16
    FEATHER = 32
    PRODUCTS = 64
    RAMP = 128
    RADIAL = 256
    FOCUS = 512  # A radial gradient that does not start at its centre.
    SPREAD = 1024  # A gradient that repeats or reflects.
    IMAGE = 2048
    GROUP = 4096


_NEEDS_BY_SHADING = Needs.SHAPES.value | np.array(
    [0, Needs.SOFT, Needs.FEATHER, Needs.RAMP, Needs.RAMP | Needs.RADIAL, Needs.IMAGE, Needs.GROUP, Needs.SPECK],
    np.uint16,
)


class Styled(NamedTuple):
    """All but `stretches` have an item for each shape."""

    styles: Array
    codes: Array  # The shading, the blend << 8 and the depth << 16.
    needs: Array
    turns: Array  # Of the shader's inner loops.
    is_round: Array  # Whether it stays within the ellipse that its bounds hold.
    stretches: F32  # Of all the ramps.


class StyleEncoder:
    """Keeps images on the device."""

    def __init__(self, device: Device) -> None:
        self.texels = TexelPool(device)

    def style(self, placed: Placed, which: Array) -> Styled:
        records = as_records(as_words(placed.records).take(which, axis=0))
        shadings = records["shading"].astype(np.uint32)
        styles = np.zeros(len(which), STYLE)
        styles["colour"][:, :3], styles["colour"][:, 3] = records["colour"], np.minimum(records["opacity"], 1)
        is_round, needs = np.zeros(len(which), bool), np.zeros(len(which), np.uint16)
        stretches = np.zeros((0, 3, 4), np.float32)
        turns = np.where(shadings == Shading.IMAGE, _IMAGE_TURNS, shadings == Shading.GROUP)
        present = np.bincount(shadings, minlength=len(Shading)) > 0
        if present[Shading.SOFT : Shading.GROUP].any():
            maps = compose(_inverse(records["placement"]), records["mapping"])
            if present[Shading.SOFT]:
                soft = np.flatnonzero(shadings == Shading.SOFT)
                is_unbounded = records["geometry"][soft] == Geometry.UNBOUNDED
                is_speck, is_round[soft] = _style_soft(styles, maps, soft, is_unbounded)
                shadings[soft[is_speck]] = SPECK
            if present[Shading.FEATHER]:
                _style_feathers(styles, maps, np.flatnonzero(shadings == Shading.FEATHER), records["detail"])
            if present[Shading.LINEAR] or present[Shading.RADIAL]:
                ramps = np.flatnonzero((shadings == Shading.LINEAR) | (shadings == Shading.RADIAL))
                styles["detail"][ramps, :2] = records["detail"][ramps].clip(0, _MAX_ECCENTRICITY)
                stretches, styles["source"][ramps, :2] = _list_ramps(placed, records["source"][ramps])
                spreads, eccentricities = styles["detail"][ramps, :2].T
                needs[ramps] = (spreads > 0) * Needs.SPREAD | (eccentricities != 0) * Needs.FOCUS
                turns[ramps] = styles["source"][ramps, 1]
            if present[Shading.IMAGE]:
                self._style_images(styles, maps, np.flatnonzero(shadings == Shading.IMAGE), placed, records["source"])
            styles["linear"] = maps[:, :4].clip(-_MAX_COEFFICIENT, _MAX_COEFFICIENT)
            styles["offset"] = maps[:, 4:].clip(-_MAX_COEFFICIENT * 1e4, _MAX_COEFFICIENT * 1e4)
        blends = records["blend"].astype(np.uint32)
        needs |= _NEEDS_BY_SHADING[shadings]
        needs[blends >= BLENDS.index("screen")] |= np.uint16(Needs.PRODUCTS)
        red, green, blue = records["colour"].T
        adds_light = (blends == BLENDS.index("lighter")) & (np.minimum(np.minimum(red, green), blue) >= 0)
        needs[(shadings != Shading.SOFT) | ~adds_light] |= np.uint16(Needs.OTHERS)
        codes = shadings | (blends << 8) | (records["depth"] << 16)
        return Styled(styles, codes, needs, turns, is_round, stretches)

    def _style_images(self, styles: Array, maps: F64, which: Array, placed: Placed, keys: Array) -> None:
        """Takes a pixel to the corner of its footprint, in the copy of the image that makes that 1 to 2 texels."""
        distinct, picks = np.unique(keys[which], return_inverse=True)
        images = [cast(Image, placed.sources[key]) for key in distinct.tolist()]
        full_sizes = np.array([image.rgba.shape[1::-1] for image in images])[picks]
        share = _footprint(maps[which])
        sizes = copy_sizes(full_sizes, share)
        wanted, picks = np.unique(np.column_stack([picks, sizes]), axis=0, return_inverse=True)
        firsts = self.texels.hold([(images[index], width, height) for index, width, height in wanted.tolist()])[picks]
        # Rounding must not cost an image that is shown at its own size a third tap, or its exact texels.
        footprint = (share * sizes - 1e-6).clip(1.0, 2.0)
        maps[which] *= np.tile(sizes, 3)
        maps[which, 4:] -= footprint / 2
        styles["source"][which, :3] = np.column_stack([firsts, sizes])
        styles["detail"][which, :3] = np.column_stack([footprint, 1 / (footprint[:, 0] * footprint[:, 1])])


def _list_ramps(placed: Placed, keys: Array) -> tuple[F32, Array]:
    """The stretches of the ramps in use; and for each key, its first stretch and how many it has."""
    distinct, picks = np.unique(keys, return_inverse=True)
    tables = [stretches_of(cast(Ramp, placed.sources[key])) for key in distinct.tolist()]
    counts = np.array([len(table) for table in tables])
    return np.concatenate(tables), np.column_stack([np.cumsum(counts) - counts, counts])[picks]


def _inverse(maps: F64) -> F64:
    a, b, c, d, e, f = maps.T
    return np.asarray(np.array([d, -b, -c, a, c * f - d * e, b * e - a * f]) / (a * d - b * c)).T


def _footprint(maps: F64) -> F64:
    """How far u and v move across one pixel."""
    return np.sqrt(maps[:, 0:2] * maps[:, 0:2] + maps[:, 2:4] * maps[:, 2:4])


def _style_soft(styles: Array, maps: F64, which: Array, is_unbounded: Array) -> tuple[Array, Array]:
    """Turns each profile, which is round, so that v is the same all along a row. Says which are specks, which round."""
    a, b, c, d, e, f = maps[which].T
    across = np.maximum(np.sqrt(a * a + b * b), 1e-30)
    cosine, sine = a / across, b / across
    shear, down = cosine * c + sine * d, cosine * d - sine * c
    flip = np.where(down < 0, -1.0, 1.0)
    down = np.maximum(down * flip, 1e-30)
    turned = [across, np.zeros_like(a), shear, down, cosine * e + sine * f, (cosine * f - sine * e) * flip]
    maps[which] = np.column_stack(turned)
    sampled = ((1 / np.maximum(across, down) - _SPECK_PX[0]) / (_SPECK_PX[1] - _SPECK_PX[0])).clip(0, 1)
    height = (1 - sampled) * (SPECK_REACH * SPECK_REACH) / np.maximum(across * down, 1e-20)
    styles["detail"][which] = np.column_stack([across / 2, down / 2, sampled, height]).clip(0, _MAX_COEFFICIENT)
    is_speck = is_unbounded & (sampled < 1)
    return is_speck, is_unbounded & ~is_speck & (np.abs(shear) < across * 1e-9)


def _style_feathers(styles: Array, maps: F64, which: Array, details: Array) -> None:
    footprint = _footprint(maps[which]).clip(1e-5, _MAX_COEFFICIENT)
    slopes = np.maximum(details[which].astype(np.float64), 1.0)
    styles["detail"][which, :3] = np.column_stack([footprint / 2, 1 / (footprint[:, 0] * footprint[:, 1])])
    styles["more"][which] = np.column_stack([1 - 1 / slopes, slopes / 2])


@functools.lru_cache(1024)
def stretches_of(ramp: Ramp) -> F32:
    """As ramp.wgsl reads them. A lone stop makes one stretch with no change."""
    stops = np.arange(max(len(ramp.positions), 2)).clip(0, len(ramp.positions) - 1)
    positions, changes = ramp.positions[stops], np.diff(ramp.rgba[stops], axis=0, prepend=0).astype(np.float32)
    table = np.zeros((len(stops) - 1, 3, 4), np.float32)
    # Summed in float32 and in order, as the shader sums them, so that it may start at any stretch.
    table[:, 0], table[:, 1] = np.cumsum(changes[:-1], axis=0), changes[1:]
    table[:, 2, 0], table[:, 2, 1] = positions[:-1], 1 / np.maximum(np.diff(positions), 1 / _STEP)
    return table
