"""A pinhole camera: from places in space to pixels, and from pixels back to an upright plane."""

import math
from typing import NamedTuple, Self

import numpy as np

from render_farm.core.arrays import F64
from render_farm.drawing.outlines.affine import Affine
from render_farm.exact.maths import transform


class Perspective(NamedTuple):
    matrix: F64  # (3, 4): takes (x, y, z, 1) to (column * depth, row * depth, depth).
    focal_px: float
    eye: tuple[float, float, float]

    def moved(self, move: Affine) -> Self:
        """The same view, with its picture moved in the frame."""
        rows = ((move.a, move.c, move.e), (move.b, move.d, move.f), (0, 0, 1))
        focal_px = self.focal_px * max(math.sqrt(abs(move.determinant)), 1e-4)
        return self._replace(matrix=transform(rows, self.matrix), focal_px=focal_px)

    def project(self, places: F64) -> tuple[F64, F64]:
        """The pixels (2, n) and depths of places (3, n). Those behind the camera count as just in front of it."""
        seen = transform(self.matrix[:, :3], places) + self.matrix[:, 3:]
        depth = np.maximum(seen[2], 1.0)
        return seen[:2] / depth, depth

    def from_plane(self, z: float) -> F64:
        """The homography (3, 3) that takes (x, y, 1) on the plane at this z to pixels."""
        x, y, away, shift = self.matrix.T
        return np.stack([x, y, away * z + shift], axis=1)

    def to_plane(self, z: float) -> F64:
        """The inverse of `from_plane`, scaled so that its last row gives about 1."""
        (a, b, c), (d, e, f), (g, h, i) = self.from_plane(z).tolist()
        adjugate = np.array(
            [
                (e * i - f * h, c * h - b * i, b * f - c * e),
                (f * g - d * i, a * i - c * g, c * d - a * f),
                (d * h - e * g, b * g - a * h, a * e - b * d),
            ]
        )
        determinant = a * (e * i - f * h) + b * (f * g - d * i) + c * (d * h - e * g)
        inverse: F64 = adjugate * (i / (determinant or 1.0))
        return inverse
