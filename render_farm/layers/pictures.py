"""What SVG and image layers share: artwork that is fitted to its room."""

import functools
from abc import abstractmethod
from typing import TypeVar

from render_farm.core.picture import Size
from render_farm.drawing.artwork.model import Artwork, clipped
from render_farm.drawing.artwork.shapes import artwork_shapes
from render_farm.drawing.layer import Drawing
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.outlines.rings import Box, box_ring
from render_farm.drawing.paint.painting import Coat, Painting
from render_farm.layers.still import StillSystem
from render_farm.scene.layout import FittedLayer

F = TypeVar("F", bound=FittedLayer)


class PictureSystem(StillSystem[F]):
    def __init__(self, layer: F, size: Size) -> None:
        super().__init__(layer, size)
        self._page = functools.cache(self._read_page)

    @abstractmethod
    def _read_page(self) -> tuple[Artwork, Box]: ...

    def _lay_out(self) -> tuple[Box, Affine]:
        left, top, right, bottom = self._page()[1]
        width, height = right - left, bottom - top
        room_x, room_y = self.layer.room_px(self.size)
        scale_x, scale_y = room_x / width, room_y / height
        if self.layer.fit != "stretch":
            scale_x = scale_y = (min if self.layer.fit == "contain" else max)(scale_x, scale_y)
        # What does not fit is cut from the sides away from the anchor.
        across, down = self.layer.anchor_shares
        spare_x, spare_y = max(0.0, width - room_x / scale_x), max(0.0, height - room_y / scale_y)
        box = (
            left + across * spare_x,
            top + down * spare_y,
            right - (1 - across) * spare_x,
            bottom - (1 - down) * spare_y,
        )
        return box, self.layer.placement(box, Affine.scaling(scale_x, scale_y), self.size)

    def _shown(self) -> tuple[Artwork, Affine]:
        artwork, (box, placement) = self._page()[0], self._lay_out()
        return (_cropped(artwork, box) if self.layer.fit == "cover" else artwork), placement

    def _compose(self) -> Drawing:
        artwork, placement = self._shown()
        return [Painting(Coat(None, [_shapes(artwork).styled(transform=placement)]))]


# A keyed crop is new artwork in every frame, which would pile up in `artwork_shapes`' far larger cache.
_shapes = functools.lru_cache(maxsize=16)(artwork_shapes.__wrapped__)


@functools.lru_cache(maxsize=16)
def _cropped(artwork: Artwork, box: Box) -> Artwork:
    return clipped(artwork, (box_ring(box),))
