"""Where the ink of a text, SVG or image layer is."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from render_farm.checks.perception.players import Player
from render_farm.core.arrays import F64
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.outlines.rings import Box, bounds, box_ring
from render_farm.drawing.paint.painting import Coat, Painting
from render_farm.drawing.paint.shapes import Shading

STILL_KINDS = ("text", "svg", "image")


def ink_box(player: Player, time_s: Fraction) -> Box | None:
    """In pixels, with keys and transforms applied. None when it draws nothing."""
    rings = list(_shape_boxes(player, time_s))
    return bounds(rings) if rings else None


def _shape_boxes(player: Player, time_s: Fraction) -> Iterator[F64]:
    for painting in player.draw(time_s):
        assert isinstance(painting, Painting) and isinstance(painting.picture, Coat)
        for batch in painting.picture.batches:
            for record in batch.records[batch.records["shading"] != Shading.GROUP]:
                if (np.diff(record["box"].reshape(2, 2), axis=0) > 0).all():
                    yield Affine(*record["placement"]).then(painting.view).apply(box_ring(record["box"]))
