"""Where the show is fired, and how the camera sees it."""

from typing import NamedTuple

import numpy as np

from render_farm.core.arrays import F64
from render_farm.core.picture import Size
from render_farm.drawing.night import EYE_M, FRAME_M, VIEWER_M, level_view
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.perspective import Perspective
from render_farm.exact.maths import PI
from render_farm.layers.fireworks.model.scenery import ShowCamera
from render_farm.layers.fireworks.world import Point

GRAVITY = 9.8


class Site(NamedTuple):
    aspect: float
    horizon: float  # As a share of the frame's height.
    wind: tuple[float, float, float]

    @property
    def height_m(self) -> float:
        """What the frame's height spans at z = 0."""
        return FRAME_M / min(self.aspect, 1.0)

    def place_m(self, seen: Point | F64, z_m: float) -> F64:
        """The place at this z that the camera at rest sees at (x, y), in fractions of the frame."""
        span_m = self.height_m * (VIEWER_M + z_m) / VIEWER_M
        x, y = np.asarray(seen, np.float64)
        return np.stack([(x - 0.5) * self.aspect * span_m, EYE_M + (self.horizon - y) * span_m, z_m + 0 * x])

    def view(self, camera: ShowCamera, size: Size) -> Perspective:
        level = level_view(size, self.horizon, (camera.x, camera.y, camera.z), camera.orbit * PI / 180)
        aimed = Affine.translation(-size.width * (0.5 + camera.pan), -size.height * (0.5 - camera.tilt))
        framed = aimed.then(Affine.scaling(camera.zoom)).then(Affine.translation(size.width / 2, size.height / 2))
        return level.moved(framed)
