"""What many shapes share: outlines, colour ramps and images, and the paints made of them.

Making a source copies and digests its content, so keep those that serve more than one frame.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from render_farm.core.arrays import F32, F64, Array
from render_farm.drawing.outlines.affine import IDENTITY, Affine
from render_farm.exact.hashes import digest

Point = tuple[float, float]
Spread = Literal["pad", "repeat", "reflect"]


def _key(kind: bytes, content: Array) -> int:
    """Equal content has an equal key, which is how a shape is known not to have changed."""
    return int(digest([kind, repr(content.shape).encode(), content])[:16], 16)


class Outline:
    """Closed rings of straight edges. `edges` has the rows x0, y0, x1, y1, and a column for each point."""

    def __init__(self, points: Array, counts: Sequence[int] | Array) -> None:
        """`points` has shape (n, 2) and holds ring after ring; `counts` says how many each ring has."""
        starts = np.ascontiguousarray(np.reshape(points, (-1, 2)).T, np.float64)
        sizes = np.asarray(counts, np.intp)
        sizes = sizes[sizes > 0]
        following = np.arange(1, starts.shape[1] + 1)
        following[np.cumsum(sizes) - 1] -= sizes
        self.edges: F64 = np.concatenate([starts, starts.take(following, axis=1)])
        self.box = (*starts.min(axis=1), *starts.max(axis=1)) if starts.size else (0.0, 0.0, 0.0, 0.0)
        self.key = _key(b"outline", self.edges)

    @classmethod
    def of(cls, rings: Iterable[Array]) -> "Outline":
        listed = list(rings)
        return cls(np.concatenate([np.empty((0, 2)), *listed]), [len(ring) for ring in listed])


class Ramp:
    """Colour stops in rising order. RGB and alpha are interpolated apart, and stops at one place make a step."""

    def __init__(self, positions: Sequence[float] | Array, rgba: Sequence[Sequence[float]] | Array) -> None:
        self.positions: F64 = np.array(positions, np.float64)
        self.rgba: F64 = np.array(rgba, np.float64).reshape(len(self.positions), 4)
        self.key = _key(b"ramp", np.column_stack([self.positions, self.rgba]))


class Image:
    """RGBA of shape (height, width, 4), in the painting's blend space.

    Floats are premultiplied, and 1 is white. Bytes have straight alpha. They and read-only floats are not copied, so
    they must not change.
    """

    def __init__(self, rgba: Array) -> None:
        is_shared = rgba.dtype == np.uint8 or (rgba.dtype == np.float32 and not rgba.flags.writeable)
        self.rgba: Array = rgba if is_shared else np.array(rgba, np.float32)
        self.key = _key(b"image", self.rgba)

    def premultiplied(self, columns: slice) -> F32:
        """Some of the columns. As floats, a whole photograph would take four times its memory."""
        if self.rgba.dtype != np.uint8:
            return self.rgba[:, columns]
        rgba = self.rgba[:, columns].astype(np.float32)
        rgba /= 255
        rgba[..., :3] *= rgba[..., 3:]
        return rgba


Source: TypeAlias = Outline | Ramp | Image


@dataclass(frozen=True)
class Soft:
    """The shape's own colour, with an alpha of 1 at the centre, 0.75 at 0.35 of the radius, and 0 at the radius."""

    centre: Point = (0.0, 0.0)
    radius: float = 1.0

    @property
    def mapping(self) -> Affine:
        """From the outline's space to that in which the profile fills the unit circle."""
        return _frame(self.centre, (self.radius, 0.0), IDENTITY)


@dataclass(frozen=True)
class LinearGradient:
    """A ramp from `start` to `end`. `transform` takes these to the outline's space."""

    ramp: Ramp
    start: Point
    end: Point
    spread: Spread = "pad"
    transform: Affine = IDENTITY

    @property
    def mapping(self) -> Affine:
        """From the outline's space to that in which x is the place on the ramp."""
        return _frame(self.start, (self.end[0] - self.start[0], self.end[1] - self.start[1]), self.transform)


@dataclass(frozen=True)
class RadialGradient:
    """A ramp from `focus`, by default the centre, out to a circle. `transform` takes these to the outline's space."""

    ramp: Ramp
    centre: Point
    radius: float
    focus: Point | None = None
    spread: Spread = "pad"
    transform: Affine = IDENTITY

    @property
    def mapping(self) -> Affine:
        """From the outline's space to that with the focus at 0, the centre on the x axis and a radius of 1."""
        x, y, length = self._focus_to_centre
        axis = (x / length * self.radius, y / length * self.radius) if length else (self.radius, 0.0)
        return _frame(self.focus or self.centre, axis, self.transform)

    @property
    def eccentricity(self) -> float:
        """How many radii the focus lies from the centre."""
        return self._focus_to_centre[2] / self.radius if self.radius else 0.0

    @property
    def _focus_to_centre(self) -> tuple[float, float, float]:
        x, y = (to - start for start, to in zip(self.focus or self.centre, self.centre, strict=True))
        return x, y, math.sqrt(x * x + y * y)


@dataclass(frozen=True)
class Pattern:
    """An image whose edge texels go on for ever. `transform` takes its unit square to the outline's space."""

    image: Image
    transform: Affine = IDENTITY

    @property
    def mapping(self) -> Affine:
        """From the outline's space to the image's unit square."""
        return _frame((0.0, 0.0), (1.0, 0.0), self.transform)


Paint: TypeAlias = Soft | LinearGradient | RadialGradient | Pattern


def _frame(origin: Point, axis: Point, transform: Affine) -> Affine:
    """Takes `origin` to 0 and `origin + axis` to (1, 0). With no such map it is all NaN, which paints nothing."""
    placed = Affine(axis[0], axis[1], -axis[1], axis[0], *origin).then(transform)
    return placed.inverse() if placed.determinant else Affine(*[math.nan] * 6)
