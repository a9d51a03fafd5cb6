"""Takes a logo off the plain white ground that it was saved on."""

import numpy as np

from render_farm.core.arrays import Array
from render_farm.drawing.artwork.ink import Ink, grown, largest_channel

_NOISE = 14  # Of 255: how far JPEG moves a flat white.
_RINGING = 0.2  # Of the ink's strength: how far it moves the white beside that ink.
_SPECK = 40  # Of 255: fainter ink that is nowhere wider than its edges is noise too.
_DIMMEST_WHITE = 235
_WHITE_SHARE_OF_BORDER = 0.5  # The mark may touch the sides.
_SOLID_ALPHA, _MOST_SEAMS = 250, 0.05  # Traced drawings let a little through between their shapes.
_EDGE_TEXELS = 2


def without_white_ground(ink: Ink) -> Ink:
    """The ink itself, unless it is an opaque rectangle that is white along its border, with something on that white."""
    is_solid = ink.overview[..., 3] >= _SOLID_ALPHA
    rgba = ink.overview[is_solid.any(axis=1)][:, is_solid.any(axis=0)][1:-1, 1:-1]
    if not rgba.size or (rgba[..., 3] < _SOLID_ALPHA).mean() > _MOST_SEAMS:
        return ink
    border = np.concatenate([rgba[0], rgba[-1], rgba[:, 0], rgba[:, -1]])
    whites = border[border.min(axis=1) >= _DIMMEST_WHITE]
    if len(whites) < _WHITE_SHARE_OF_BORDER * len(border):
        return ink
    white = np.sort(whites[:, :3], axis=0)[len(whites) // 2].astype(np.int16)

    bare = ink.retouched(lambda pixels, _window: _lifted_off(pixels, white))
    return bare if any(bare.extent) else ink


def _lifted_off(rgba: Array, white: Array) -> Array:
    """A pixel beside the ground is a mix of that and the strongest ink near it. Any other is kept as it is."""
    strength = largest_channel(np.abs(white - rgba[..., :3])) * (rgba[..., 3] > 0)
    is_ground = strength <= _NOISE
    # In units of the strength, with the place in the low bits, so that the largest says where it is.
    places = np.arange(strength.size, dtype=np.uint32).reshape(strength.shape)
    is_edge = grown(is_ground, _EDGE_TEXELS) & ~is_ground
    strongest = grown(strength.astype(np.uint32) << 24 | places, _EDGE_TEXELS)[is_edge]
    share = strength[is_edge] / (strongest >> 24)
    share[(strongest >> 24 < _SPECK) & ~grown(~is_ground & ~is_edge, _EDGE_TEXELS)[is_edge]] = 0
    result = rgba.copy()
    result[is_ground, 3] = 0
    result[is_edge, :3] = rgba.reshape(-1, 4)[strongest & 0xFFFFFF, :3]
    result[is_edge, 3] = np.rint(rgba[is_edge, 3] * ((share - _RINGING) / (1 - 2 * _RINGING)).clip(0, 1))
    return result
