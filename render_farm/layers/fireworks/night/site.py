"""Where the show is fired, and how the camera sees it."""

from typing import NamedTuple

import numpy as np

from render_farm.core.arrays import F64
from render_farm.core.picture import Size
from render_farm.drawing.night import FRAME_M, VIEWER_M
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.perspective import Perspective
from render_farm.exact.maths import PI, sin_cos
from render_farm.layers.fireworks.model.scenery import ShowCamera
from render_farm.layers.fireworks.world import Point

EYE_M = 6.0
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
        """The lens shifts and does not turn, so that the horizon stays level and towers upright."""
        focal_px = size.height * VIEWER_M / self.height_m
        sine, cosine = map(float, sin_cos(camera.orbit * PI / 180)) if camera.orbit else (0.0, 1.0)
        away_m, eye_y = VIEWER_M - camera.z, EYE_M + camera.y
        right, depth = np.array([cosine, 0, sine, -camera.x]), np.array([-sine, 0, cosine, away_m])
        across = focal_px * right + size.width / 2 * depth
        down = focal_px * np.array([0, -1, 0, eye_y]) + self.horizon * size.height * depth
        eye = (camera.x * cosine + away_m * sine, eye_y, camera.x * sine - away_m * cosine)
        aimed = Affine.translation(-size.width * (0.5 + camera.pan), -size.height * (0.5 - camera.tilt))
        framed = aimed.then(Affine.scaling(camera.zoom)).then(Affine.translation(size.width / 2, size.height / 2))
        return Perspective(np.stack([across, down, depth]), focal_px, eye).moved(framed)
