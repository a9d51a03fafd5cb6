"""Maps of the plane that keep straight lines straight. y points down, so angles run clockwise."""

import math
from typing import NamedTuple

import numpy as np

from render_farm.core.arrays import F64
from render_farm.exact.maths import PI, sin_cos


class Affine(NamedTuple):
    """(x, y) -> (a x + c y + e, b x + d y + f), as in SVG's `matrix()`."""

    a: float = 1.0
    b: float = 0.0
    c: float = 0.0
    d: float = 1.0
    e: float = 0.0
    f: float = 0.0

    @classmethod
    def translation(cls, x: float, y: float) -> "Affine":
        return cls(e=x, f=y)

    @classmethod
    def scaling(cls, x: float, y: float | None = None) -> "Affine":
        return cls(a=x, d=x if y is None else y)

    @classmethod
    def rotation(cls, radians: float) -> "Affine":
        sine, cosine = map(float, sin_cos(float(radians))) if radians else (0.0, 1.0)
        return cls(cosine, sine, -sine, cosine)

    @classmethod
    def rotation_degrees(cls, degrees: float) -> "Affine":
        """Whole turns are dropped first, which is exact in degrees and not in radians."""
        return cls.rotation(degrees % 360 * PI / 180)

    @classmethod
    def onto(cls, box: tuple[float, float, float, float]) -> "Affine":
        """Takes the square from (0, 0) to (1, 1) onto the box (left, top, right, bottom)."""
        left, top, right, bottom = box
        return cls(right - left, 0.0, 0.0, bottom - top, left, top)

    def then(self, after: "Affine") -> "Affine":
        """This map, followed by `after`."""
        a, b, c, d, e, f = after
        return Affine(
            a * self.a + c * self.b,
            b * self.a + d * self.b,
            a * self.c + c * self.d,
            b * self.c + d * self.d,
            a * self.e + c * self.f + e,
            b * self.e + d * self.f + f,
        )

    def apply(self, points: F64) -> F64:
        """Maps points whose last axis is (x, y)."""
        mapped: F64 = points[..., :1] * np.array([self.a, self.b]) + points[..., 1:] * np.array([self.c, self.d])
        mapped += (self.e, self.f)
        return mapped

    @property
    def determinant(self) -> float:
        return self.a * self.d - self.b * self.c

    def inverse(self) -> "Affine":
        """Needs a determinant other than 0."""
        a, b, c, d, e, f = self
        k = 1 / self.determinant
        return Affine(d * k, -b * k, -c * k, a * k, (c * f - d * e) * k, (b * e - a * f) * k)

    @property
    def stretch(self) -> float:
        """The length of the longer of the two mapped axes."""
        return math.sqrt(max(self.a * self.a + self.b * self.b, self.c * self.c + self.d * self.d))


IDENTITY = Affine()
