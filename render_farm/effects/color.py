"""Colour adjustment."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from render_farm.drawing.layer import Drawing
from render_farm.drawing.outlines.affine import Affine
from render_farm.effects.effect import Degrees, Effect, EffectContext
from render_farm.exact.colour import REC709_LUMA
from render_farm.exact.maths import exp2
from render_farm.scene.colours import Colour

# The terms of `hueRotate` in the W3C's Filter Effects.
_GREY = np.array([REC709_LUMA] * 3)
_QUARTER_TURN = np.array([(-0.213, -0.715, 0.928), (0.143, 0.140, -0.283), (-0.787, 0.715, 0.072)])


class ColorEffect(Effect):
    """Adjusts colours. `hue`, `saturation` and `contrast` are CSS's filters, in that order, after the other two."""

    kind: Literal["color"]
    exposure: Annotated[float, Field(ge=-16, le=8, strict=True)] = 0.0
    """In stops."""
    tint: Colour = (1.0, 1.0, 1.0)
    """What white becomes."""
    hue: Degrees = 0.0
    """How far hues are turned, in degrees."""
    saturation: Annotated[float, Field(ge=0, le=8, strict=True)] = 1.0
    """0 is grey."""
    contrast: Annotated[float, Field(ge=0, le=8, strict=True)] = 1.0

    def applied(self, drawing: Drawing, context: EffectContext) -> Drawing:
        cosine, sine, *_ = Affine.rotation_degrees(self.hue)
        rows = _GREY + self.saturation * (cosine * (np.eye(3) - _GREY) + sine * _QUARTER_TURN)
        values = {name: tuple(row) for name, row in zip(("red", "green", "blue"), rows.tolist(), strict=True)}
        gains = tuple(float(channel * exp2(self.exposure)) for channel in self.tint)
        return self.filtered(drawing, values | {"gains": gains, "contrast": self.contrast})
