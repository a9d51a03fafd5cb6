"""The camera at any time."""

from fractions import Fraction

import numpy as np

from render_farm.core.arrays import F64
from render_farm.core.picture import Size
from render_farm.drawing.space import Vector, View
from render_farm.exact.maths import TAU, sin_cos, tan
from render_farm.exact.vectors import dot
from render_farm.layers.sparks.curves import Spline, sample
from render_farm.layers.sparks.model.layer import SparksCamera

_NEAREST_M = 0.5  # Of the focus, and of ink.


def as_vector(array: F64) -> Vector:
    x, y, z = array.tolist()
    return x, y, z


class CameraPath:
    def __init__(self, camera: SparksCamera) -> None:
        self._camera = camera
        self._eye, self._target = Spline(camera.eye), Spline(camera.target)
        self.is_still = self._eye.is_still and self._target.is_still and len(camera.field) == 1 and not camera.orbit

    def at(self, time_s: Fraction) -> View:
        camera, seconds = self._camera, float(time_s)
        eye, target = self._eye.at(seconds), self._target.at(seconds)
        if camera.orbit:
            sine, cosine = sin_cos(TAU * float(time_s / Fraction(camera.orbit) % 1))
            x, y, z = eye - target
            eye = target + np.array([x * cosine + z * sine, y, z * cosine - x * sine])
        focus_m = sample(camera.focus, seconds) if camera.focus else np.sqrt(dot(target - eye, target - eye))
        field, aperture_m = (float(sample(curve, seconds)) for curve in (camera.field, camera.aperture))
        return View(as_vector(eye), as_vector(target), field, aperture_m, max(float(focus_m), _NEAREST_M))


def frame_through(view: View, point: F64, size: Size) -> tuple[F64, F64, F64]:
    """The top left corner and the two sides of what the camera sees, on the plane that faces it through `point`."""
    right, down, forward = view.axes
    depth = max(float(dot(point - view.eye, forward)), _NEAREST_M)
    height = 2 * depth * tan(view.field_radians / 2)
    right, down = right * (height * size.width / size.height), down * height
    return view.eye + forward * depth - (right + down) / 2, right, down
