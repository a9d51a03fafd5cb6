"""The outline of what ink shows against black, and a stipple within it."""

import numpy as np

from render_farm.core.arrays import F64
from render_farm.drawing.artwork.bitmaps import Pixels
from render_farm.drawing.artwork.ink import Ink, colour_edges, largest_channel, raster_size
from render_farm.drawing.artwork.model import Bitmap, Shape
from render_farm.drawing.artwork.regions import mask_rings
from render_farm.drawing.artwork.stipple import Stipple, stippled
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.outlines.rings import mapped

_TEXELS = 1 << 17
_LEAST_LIGHT = 0.2  # Of the brightest texel, in encoded values.
_MOST_CORNERS = 40_000


def traced(ink: Ink) -> Shape:
    """In the ink's units, painted with the ink."""
    width, height = raster_size(ink.box, _TEXELS)
    while True:
        rgba = ink.pixels(ink.box, width, height)
        light = largest_channel(rgba[..., :3]).astype(np.int32) * rgba[..., 3]
        is_lit = light > _LEAST_LIGHT * light.max()
        if np.diff(is_lit, axis=0).sum() + np.diff(is_lit, axis=1).sum() <= _MOST_CORNERS:
            break
        width, height = -(-width // 2), -(-height // 2)  # Noise, which would take minutes to join.
    to_ink = Affine.onto(ink.box)
    rings = mapped(list(map(_smoothed, mask_rings(is_lit))), Affine.scaling(1 / width, 1 / height).then(to_ink))
    return Shape(rings, Bitmap(Pixels(rgba), to_ink))


def _smoothed(ring: F64) -> F64:
    """Without the stairs of its texels."""
    for _ in range(2):
        ring = (np.roll(ring, 1, axis=0) + np.roll(ring, -1, axis=0) + 2 * ring) / 4
    return ring


def stippled_ink(ink: Ink) -> Stipple | None:
    """None if it has no light to show."""
    shape = traced(ink)
    assert isinstance(shape.paint, Bitmap)
    rgba = shape.paint.pixels.rgba
    # An edge marks a band of texels a little over two wide.
    edge_length = int(colour_edges(rgba).sum()) / 2.4 * (ink.box[2] - ink.box[0]) / rgba.shape[1]
    figure = stippled((shape,), edge_length)
    return figure and figure._replace(bounds=ink.box)
