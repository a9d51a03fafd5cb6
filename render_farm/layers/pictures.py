"""What SVG and image layers share: a picture that is fitted to its room."""

from abc import abstractmethod
from typing import TypeVar

from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.outlines.rings import Box
from render_farm.layers.still import StillSystem
from render_farm.scene.layout import FittedLayer

F = TypeVar("F", bound=FittedLayer)


class PictureSystem(StillSystem[F]):
    @abstractmethod
    def _page(self) -> Box:
        """What is fitted, in the picture's own units."""

    @property
    def _has_fixed_layout(self) -> bool:
        return not any(name.startswith(("offset", "width", "height")) for key in self.layer.keys for name in key.set)

    def _lay_out(self) -> tuple[Box, Affine]:
        left, top, right, bottom = self._page()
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
