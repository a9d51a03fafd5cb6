"""The layout of the night pass's grids, and the settings of one frame as its kernels read them."""

import math
from typing import Any, NamedTuple

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.core.picture import Size
from render_farm.drawing.night import FRAME_M, REFERENCE_PX, SHORE_M, VIEWER_M, Night, records
from render_farm.exact.colour import REC709_LUMA
from render_farm.exact.hashes import GOLDEN_RATIO_32
from render_farm.exact.maths import LN2, ease, log, transform
from render_farm.gpu.textures import TEXELS_ACROSS

STEPS_PER_LIGHT = float(1 << 13)
MAX_STEPS = float(1 << 30)
STEPS_PER_PUFF = 2048.0
LAMP_CELLS = 8
MIRROR_ROWS = 56

_MOST_NODES = 900_000
_PUFF_M2 = 42.0  # What a whole puff hides, before it spreads.
_MIRRORED_M = 1150.0  # How high above the far shore the water can mirror.

# A lens's glare: the share of all light in each octave of blur, from a standard deviation of 2 reference pixels.
_GLARE_SHARES = (0.0, 0.075, 0.05, 0.032, 0.02, 0.013, 0.01, 0.006, 0.004, 0.0)

_ROWS = (
    "to_x",
    "to_y",
    "to_depth",
    *(f"{name}_{row}" for name in ("to_shore", "from_shore", "to_display") for row in "xyw"),
)
_GRIDS = ("glare", "air", "smoke", "beneath", "lamp", "towards", "unblurred", "mirror")
_NUMBERS = (
    *("focal_px", "floor_m", "last_level", "nodes_per_m", "direct_per_step", "exposure", "opacity", "cover"),
    *("haze", "illumination", "town_glow", "shore_columns", "shore_columns_per_m", "shore_px_per_m"),
    *("mirror_left_m", "mirror_columns_per_m", "mirror_per_m", "roughness", "reflectance"),
    *("clear_per_px2", "clear_dim", "clear_steps"),
)
VIEW = np.dtype(
    [(name, "f4", 4) for name in (*_ROWS, "wind", "eye_m", "sky", "clear_px")]
    + [(f"{name}_time", "u4", 4) for name in ("air", "swell", "chop", "ruffle")]
    + [("nodes", "u4", 2), ("lamp_nodes", "u4", 2), ("air_drift_m", "f4", 2)]
    + [(name, "u4") for name in (*(f"{grid}_grid" for grid in _GRIDS), "lamp_count", "mirror_columns", "pad", "pad3")]
    + [(name, "f4") for name in _NUMBERS]
)
LEVEL = np.dtype(
    [("weights", "f4", 4), ("size", "u4", 2), ("coarser_size", "u4", 2)]
    + [(name, "u4") for name in ("shrunk", "grown", "coarser_sums", "coarser_shrunk", "coarser_grown")]
    + [("coarser_weight", "f4"), ("pad", "u4", 2)]
)
_SLICES_S = {"air": 3.0, "swell": 1.5, "chop": 0.7, "ruffle": 0.33}


class NodeGrids(NamedTuple):
    """Where each grid lies in the buffer, in nodes. `spans` has the pyramids' levels too, as ("sums", 0) and so on."""

    cell_px: int
    sizes: list[tuple[int, int]]  # Of the pyramid's levels, and of one more that stays empty.
    lamp_nodes: tuple[int, int]
    spans: dict[Any, range]

    @classmethod
    def of(cls, size: Size) -> "NodeGrids":
        cell_px = 1 if min(size) <= 270 else 2 if min(size) <= 600 else 4
        while cell_px < 8 and size.width * size.height > _MOST_NODES * cell_px * cell_px:
            cell_px *= 2
        sizes = [(-(-size.width // cell_px) + 1, -(-size.height // cell_px) + 1)]
        while len(sizes) < 4 or cell_px << len(sizes) <= min(size):
            sizes.append((sizes[-1][0] // 2 + 1, sizes[-1][1] // 2 + 1))
        lamp_nodes = (sizes[0][0] // LAMP_CELLS + 2, sizes[0][1] // LAMP_CELLS + 2)
        shapes: dict[Any, tuple[int, int]] = {
            **{("sums", level): shape for level, shape in enumerate(sizes)},
            **{("shrunk", level): shape for level, shape in enumerate(sizes) if level},
            **{("grown", level): shape for level, shape in enumerate(sizes)},
            **dict.fromkeys(("air", "smoke", "beneath"), sizes[0]),
            **dict.fromkeys(("lamp", "towards"), lamp_nodes),
            **dict.fromkeys(("unblurred", "mirror"), (sizes[0][0], MIRROR_ROWS + 2)),
        }
        spans, start = {}, 0
        for name, shape in shapes.items():
            spans[name] = range(start, start + math.prod(shape))
            start += -(-math.prod(shape) // TEXELS_ACROSS) * TEXELS_ACROSS  # Each can be copied as whole rows.
        return cls(cell_px, sizes, lamp_nodes, spans | {("shrunk", 0): spans["sums", 0], "glare": spans["grown", 0]})

    def starts(self, pyramid: str) -> Array:
        return np.array([self.spans[pyramid, level].start for level in range(len(self.sizes))])

    def level_table(self, pyramid: str) -> Array:
        """A texel for each level: its start, its size, and its nodes to a pixel."""
        per_px = np.array([1 / (self.cell_px << level) for level in range(len(self.sizes))], np.float32)
        return np.column_stack([self.starts(pyramid), self.sizes, per_px.view(np.uint32)]).astype(np.uint32)


def _scale(layer: Night) -> float:
    """Pixels to a reference pixel."""
    return layer.view.focal_px / (REFERENCE_PX * VIEWER_M / FRAME_M)


def level_settings(layer: Night, grids: NodeGrids) -> tuple[Array, float]:
    """A record for each step of the pyramid, and the share of the light that is not spread as glare."""
    count, scale = len(grids.sizes) - 1, _scale(layer)
    octaves = np.clip(log(0.9 * grids.cell_px / scale) / LN2 + np.arange(count), 0, len(_GLARE_SHARES) - 1.001)
    lower = np.floor(octaves).astype(np.intp)
    shares = np.array(_GLARE_SHARES)
    weights = (shares[lower] + (shares[lower + 1] - shares[lower]) * (octaves - lower)) * layer.glare
    weights /= max(1.0, math.fsum(weights) / 0.9)
    nodes_per_m = layer.view.focal_px / VIEWER_M / np.array([grids.cell_px << level for level in range(count)])
    light = weights * (scale * scale / STEPS_PER_LIGHT / (grids.cell_px * grids.cell_px))
    smoke = nodes_per_m * nodes_per_m * (layer.smoke_density * _PUFF_M2 / STEPS_PER_PUFF)
    sums, shrunk, grown = map(grids.starts, ("sums", "shrunk", "grown"))
    levels = records(
        LEVEL,
        count,
        weights=np.stack([light, light, light, smoke], axis=1),
        size=grids.sizes[:-1],
        coarser_size=grids.sizes[1:],
        shrunk=shrunk[:-1],
        grown=grown[:-1],
        coarser_sums=sums[1:],
        coarser_shrunk=shrunk[1:],
        coarser_grown=grown[1:],
        coarser_weight=np.arange(count) < count - 1,
    )
    return levels, 1 - math.fsum(weights)


def lamp_texels(layer: Night) -> Array:
    """Each lamp's pixel and the inverse of its radius there, then its light at its centre and the luma of that."""
    lamps = layer.lamps
    pixel, depth_m = layer.view.project(lamps["place_m"].T.astype(np.float64))
    radius_m = lamps["radius_m"].astype(np.float64)
    radius_ref = radius_m * (REFERENCE_PX / FRAME_M)
    light = lamps["light"].T / (radius_ref * radius_ref) * np.clip(depth_m / 100 - 1, 0, 1)
    over_radius = depth_m / (radius_m * layer.view.focal_px)
    luma = transform((REC709_LUMA,), light)
    return np.stack([*np.clip(pixel, -1e6, 1e6), over_radius, 0 * depth_m, *light, *luma], axis=1).astype(np.float32)


def _noise_time(layer: Night, slice_s: float, salt: int) -> tuple[list[int], float]:
    """As noise.wgsl reads it, and the length of a slice, which in a loop is a whole share of it."""
    slices = max(2, round(layer.loop_s / slice_s)) if layer.loop_s else 1 << 32
    slice_s = layer.loop_s / slices if layer.loop_s else slice_s
    number, past = divmod(layer.time_s / slice_s, 1)
    seeds = [((int(number) + step) % slices * GOLDEN_RATIO_32 + salt * 0x3C6EF372) % 2**32 for step in (0, 1)]
    after = ease(past) / math.sqrt(ease(past) * ease(past) + ease(1 - past) * ease(1 - past))
    return [*seeds, *np.array([past, after], np.float32).view(np.uint32).tolist()], slice_s


def _padded(homography: F64) -> F64:
    return np.concatenate([homography, np.zeros((3, 1))], axis=1)


def view_settings(layer: Night, size: Size, grids: NodeGrids, direct_share: float) -> Array:
    view, scale = layer.view, _scale(layer)
    to_shore = view.to_plane(SHORE_M)
    rows = [*view.matrix, *_padded(to_shore), *_padded(view.from_plane(SHORE_M)), *_padded(view.to_plane(0))]
    corners = transform(
        to_shore, np.array([(0, size.width) * 2, (0, 0, size.height, size.height), (1,) * 4], np.float64)
    )
    left_m, *_, right_m = sorted(corners[0] / np.maximum(corners[2], 1e-3))
    times = {name: _noise_time(layer, slice_s, salt) for salt, (name, slice_s) in enumerate(_SLICES_S.items())}
    direct_per_step = scale * scale / STEPS_PER_LIGHT * direct_share
    fields: dict[str, Any] = {
        **dict(zip(_ROWS, rows, strict=True)),
        **{f"{name}_time": time for name, (time, _) in times.items()},
        **{f"{name}_grid": grids.spans[name].start for name in _GRIDS},
        "wind": (*layer.wind, 0),
        "eye_m": (*view.eye, 0),
        "nodes": grids.sizes[0],
        "lamp_nodes": grids.lamp_nodes,
        "air_drift_m": np.array([layer.wind[0], 0.5]) * times["air"][1],
        "lamp_count": len(layer.lamps),
        "focal_px": view.focal_px,
        "floor_m": -0.5 if layer.water or layer.shore else -1e9,
        "last_level": len(grids.sizes) - 2,
        "nodes_per_m": view.focal_px / max(VIEWER_M * 0.2, -view.eye[2]) / grids.cell_px,
        "direct_per_step": direct_per_step,
        "exposure": layer.exposure,
        "opacity": layer.opacity,
        "cover": 0 if layer.only_adds else layer.opacity,
        "haze": layer.haze,
        "illumination": layer.illumination * layer.opacity * 2.5,
        "shore_px_per_m": view.focal_px / (SHORE_M - view.eye[2]),
        "mirror_columns": grids.sizes[0][0],
        "mirror_left_m": left_m,
        "mirror_columns_per_m": (grids.sizes[0][0] - 1) / max(right_m - left_m, 1e-3),
        "mirror_per_m": 1 / _MIRRORED_M,
    }
    if not layer.has_air:
        fields["air_grid"] = fields["glare_grid"]
    if layer.sky:
        fields["sky"] = (*layer.sky, 1)
    if layer.shore:
        fields |= {"shore_columns": len(layer.shore.columns), "shore_columns_per_m": 1 / layer.shore.column_m}
        fields["town_glow"] = layer.shore.glow
    if layer.water:
        fields |= layer.water._asdict()
    if ceiling := layer.ceiling:
        fields |= {"clear_px": ceiling.rect_px, "clear_per_px2": 1 / (ceiling.feather_px * ceiling.feather_px)}
        level = ceiling.level / (direct_per_step * max(layer.exposure, 1e-9))
        fields |= {"clear_dim": layer.ceiling_dim, "clear_steps": min(level, MAX_STEPS)}
    return records(VIEW, 1, **fields)


def ground_rows(layer: Night, size: Size) -> tuple[int, int, int]:
    """The rows from which there may be shore, there may be water, and there is only water."""
    _, (a, b, c), (d, e, f) = layer.view.to_plane(SHORE_M).tolist()
    never = size.height + 8

    def rows_of(height_m: float) -> tuple[int, int]:
        across, down, rest = a - height_m * d, b - height_m * e, c - height_m * f  # The line of that height.
        if down > -1e-9:
            return 0, never
        first, last = sorted((-rest / down, -(across * size.width + rest) / down))
        return int(min(max(first - 2, 0), never)), int(min(max(last + 3, 0), never))

    water = rows_of(0.0) if layer.water else (never, never)
    return rows_of(layer.shore.top_m)[0] if layer.shore else water[0], *water
