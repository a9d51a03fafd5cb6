"""Where a text, an SVG or an image sits in a frame of any shape."""

import contextlib
from collections.abc import Sequence
from fractions import Fraction
from typing import Annotated, ClassVar, Literal

from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, field_validator

from render_farm.core.picture import Size
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.outlines.rings import Box
from render_farm.scene.fields import Anchor, Shift, Unit, anchor_shares
from render_farm.scene.layer import Layer

Area = Literal["frame", "action", "title", "social"] | tuple[Unit, Unit, Unit, Unit]
SMALLEST_SHARE = 1e-6  # Far under a pixel, and far above where a scale's reciprocal overflows.
Share = Annotated[float, Field(ge=SMALLEST_SHARE, le=16, strict=True)]

# Insets from the left, top, right and bottom. The two television ones are those of EBU R 95.
SAFE_AREAS = {
    "frame": (0.0, 0.0, 0.0, 0.0),
    "action": (0.035, 0.035, 0.035, 0.035),
    "title": (0.05, 0.05, 0.05, 0.05),
    "social": (0.08, 0.14, 0.08, 0.22),
}


class LaidOutLayer(Layer):
    """One item, whose anchor meets the same point of a safe area."""

    paint_keys: ClassVar[tuple[str, ...]] = ("offset", "width", "height")

    area: Area = "title"
    """A safe area, or insets from the left, top, right and bottom as shares of the frame."""
    anchor: Anchor = "center"
    """The point of the item that is put at the same point of the area."""
    offset: tuple[Shift, Shift] = (0.0, 0.0)
    """A shift to the right and down, as shares of the area's width and height."""
    width: Share = 1.0
    """The width to fit, as a share of the area's."""
    height: Share = 1.0
    """The height to fit, as a share of the area's."""

    @field_validator("area", mode="wrap")
    @classmethod
    def _check_area(cls, written: object, validate: ValidatorFunctionWrapHandler) -> object:
        with contextlib.suppress(ValidationError):
            area = validate(written)
            if isinstance(area, str) or max(area[0] + area[2], area[1] + area[3]) < 1:
                return area
        raise ValueError(f"should be one of {', '.join(SAFE_AREAS)}, or four insets from 0 to 1 that leave some room")

    def laps_s(self) -> Sequence[Fraction | None]:
        return ()

    @property
    def anchor_shares(self) -> tuple[float, float]:
        """How far across and down the anchor is."""
        return anchor_shares(self.anchor)

    def _area_px(self, size: Size) -> Affine:
        left, top, right, bottom = SAFE_AREAS[self.area] if isinstance(self.area, str) else self.area
        return Affine.onto((left, top, 1 - right, 1 - bottom)).then(Affine.scaling(*size))

    def room_px(self, size: Size) -> tuple[float, float]:
        area = self._area_px(size)
        return area.a * self.width, area.d * self.height

    def pivot_px(self, size: Size) -> tuple[float, float]:
        area, (across, down) = self._area_px(size), self.anchor_shares
        return area.e + area.a * (across + self.offset[0]), area.f + area.d * (down + self.offset[1])

    def placement(self, box: Box, scale: Affine, size: Size) -> Affine:
        """From the units of an item that fills `box` to pixels."""
        (left, top, right, bottom), (across, down) = box, self.anchor_shares
        to_anchor = Affine.translation(-left - across * (right - left), -top - down * (bottom - top))
        return to_anchor.then(scale).then(Affine.translation(*self.pivot_px(size)))


class FittedLayer(LaidOutLayer):
    """A picture that is scaled to its room."""

    fit: Literal["contain", "cover", "stretch"] = "contain"
    """`contain` shows all of it, `cover` fills the room and crops the rest, and `stretch` changes its shape."""
