"""One frame of footage, as its decoder left it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

from render_farm.core.arrays import Array
from render_farm.drawing.layer import DrawnLayer
from render_farm.drawing.outlines.affine import IDENTITY, Affine
from render_farm.drawing.outlines.rings import Box, bounds, box_ring
from render_farm.drawing.treatment import LayerBlend, Treatment

Transfer = Literal["srgb", "linear", "pq", "hlg"]
Rows = tuple[tuple[float, ...], ...]


class Coding(NamedTuple):
    """How samples stand for light."""

    to_signal: Rows  # From (first, second, third, 1) to R'G'B' from 0 to 1.
    transfer: Transfer = "srgb"
    to_rec709: Rows | None = None
    alpha_step: float = 1.0
    is_premultiplied: bool = False
    chroma_shift: tuple[int, int] = (0, 0)  # The second and third planes are halved this often, across and down.
    chroma_centre_px: tuple[float, float] = (0.5, 0.5)  # Where their first sample lies.
    is_hdr: bool = False


@dataclass(frozen=True, eq=False)
class Planes:
    """Three planes, or four with alpha, of uint8, uint16 or float16. Their rows may run past the picture's width."""

    samples: tuple[Array, ...]
    size: tuple[int, int]
    coding: Coding


@dataclass(frozen=True)
class Footage(DrawnLayer):
    """The part of a frame that lies in `window`, with round corners.

    `placement` takes the frame's unit square to the layer's pixels, which `window` and `radius_px` are in, and `view`
    takes those to the canvas's. `has_knee` rolls HDR light off for SDR.
    """

    pass_name = "footage"

    planes: Planes
    placement: Affine
    window: Box
    radius_px: float = 0.0
    has_knee: bool = False
    view: Affine = IDENTITY
    gain: float = 1.0
    opacity: float = 1.0
    blend: LayerBlend = "source-over"

    def treated(self, treatment: Treatment) -> Self:
        return treatment.laid_on(self, view=self.view.then(treatment.transform))

    def extent_px(self) -> Box:
        return bounds([self.view.apply(box_ring(self.window))])
