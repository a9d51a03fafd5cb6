"""Makes a logo that was drawn for white paper show against a night sky. It judges pixels, not the shapes behind them.

Each connected region of dark colour is judged by what it borders on. Inside lighter ink it shows already, and is
kept. Alone, it turns light. Where it carries or outlines light ink, it rises just far enough to be seen.
"""

from enum import IntEnum

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.drawing.artwork.ink import LINEAR_OF_BYTE, Ink, grown
from render_farm.drawing.artwork.regions import labelled
from render_farm.drawing.outlines.rings import Box
from render_farm.exact.colour import linear_to_oklab, linear_to_srgb, oklab_to_linear
from render_farm.exact.maths import hypot

# Brightness is Oklab's lightness, plus a share of its chroma, since vivid colours look brighter than they measure.
_CHROMA_SHARE = 0.6
_DARK_BELOW = 0.5  # The grey #636363, which has a contrast of 3.5 with black.
_RAISED_TO = 0.44
_PALE_FROM = 0.8  # In lightness: what a region that turned light would be lost in.
_GREY_BELOW = 0.045  # In chroma.
_FAINT_ALPHA, _SOLID_ALPHA = 12, 128
_REACH = 2  # In texels of the overview: past an edge's mixed colours.
# Shares of a region's border.
_ENCLOSED_BELOW, _CARRIES_PALE_FROM, _CARRIES_INK_FROM = 0.06, 0.1, 0.4


class _Lift(IntEnum):
    NONE = 1
    RAISE = 2
    LIGHTEN = 3


def for_dark_ground(ink: Ink) -> Ink:
    lifts = _lifts(ink.overview)
    if lifts.max() <= _Lift.NONE:
        return ink
    left, top, right, bottom = ink.page

    def lifted(rgba: Array, window: Box) -> Array:
        rows = _nearest(window[1] - top, window[3] - top, rgba.shape[0], len(lifts) / (bottom - top))
        columns = _nearest(window[0] - left, window[2] - left, rgba.shape[1], lifts.shape[1] / (right - left))
        wanted, result = lifts.take(rows, 0, mode="clip").take(columns, 1, mode="clip"), rgba.copy()
        for lift in _Lift.RAISE, _Lift.LIGHTEN:
            chosen = (wanted == lift) & (rgba[..., 3] > 0)
            colours, which = _distinct(rgba[chosen])
            result[chosen, :3] = _lifted(colours, lift).T[which]
        return result

    return ink.retouched(lifted)


def _nearest(start: float, end: float, count: int, texels_per_unit: float) -> Array:
    return np.floor((start + (np.arange(count) + 0.5) * ((end - start) / count)) * texels_per_unit).astype(np.intp)


def _distinct(rgba: Array) -> tuple[Array, Array]:
    """The (3, n) colours among (m, 4) bytes, and which one each has."""
    words, which = np.unique(np.ascontiguousarray(rgba).view("<u4")[:, 0] & 0xFFFFFF, return_inverse=True)
    return np.stack([words & 255, words >> 8 & 255, words >> 16]), which


def _appearance(colours: Array) -> tuple[F64, F64, F64]:
    """Oklab, chroma and brightness."""
    oklab = linear_to_oklab(LINEAR_OF_BYTE[colours])
    chroma = hypot(oklab[1], oklab[2])
    return oklab, chroma, oklab[0] + _CHROMA_SHARE * chroma


def _lifts(rgba: Array) -> Array:
    """What to do at each texel, and a little way round each dark region."""
    colours, which = _distinct(rgba.reshape(-1, 4))
    oklab, _, brightness = _appearance(colours)
    alpha, which = rgba[..., 3], which.reshape(rgba.shape[:2])
    is_dim = (brightness < _DARK_BELOW)[which]
    is_dark, is_light = is_dim & (alpha >= _FAINT_ALPHA), ~is_dim & (alpha >= _SOLID_ALPHA)
    if not is_dark.any():
        return np.zeros_like(alpha)
    regions, count = labelled(is_dark)
    border = is_dark & grown(np.pad(~is_dark, 1, constant_values=True), 1)[1:-1, 1:-1]
    # Seams between shapes that abut let a little ground through, and are no opening.
    is_open = grown(np.pad((alpha < _SOLID_ALPHA) & ~is_dark, 1, constant_values=True), 1)[1:-1, 1:-1]
    lengths = np.maximum(np.bincount(regions[border], minlength=count), 1)
    open_share, ink_share, pale_share = (
        np.bincount(regions[border & mask], minlength=count) / lengths
        for mask in (is_open, grown(is_light, _REACH), grown(is_light & (oklab[0] >= _PALE_FROM)[which], _REACH))
    )
    solid_share = np.bincount(regions[alpha >= _SOLID_ALPHA], minlength=count) / np.maximum(
        np.bincount(regions.ravel()), 1
    )
    is_shadow = (solid_share < 0.2) & (ink_share >= _CARRIES_PALE_FROM)
    carries = (pale_share >= _CARRIES_PALE_FROM) | (ink_share >= _CARRIES_INK_FROM)
    lifts = np.select([(open_share < _ENCLOSED_BELOW) | is_shadow, carries], [_Lift.NONE, _Lift.RAISE], _Lift.LIGHTEN)
    own = np.where(is_dark, lifts.astype(np.uint8)[regions], 0)
    return np.where(is_dark, own, grown(own, _REACH))


def _lifted(colours: Array, lift: _Lift) -> Array:
    """(3, n) bytes, with their hues kept. Those that can be seen stay as they are."""
    oklab, chroma, brightness = _appearance(colours)
    depth = (1 - brightness / _DARK_BELOW).clip(0, 1)
    if lift == _Lift.RAISE:
        oklab[0] += _RAISED_TO * depth
    else:
        colourfulness = (chroma / _GREY_BELOW - 0.5).clip(0, 1)
        oklab[0] = (0.86 + 0.12 * np.sqrt(depth)) * (1 - colourfulness) + (0.72 - 0.1 * depth) * colourfulness
    encoded = np.rint(linear_to_srgb(oklab_to_linear(oklab).clip(0, 1)) * 255)
    return np.where(depth > 0, encoded, colours).astype(np.uint8)
