"""The drawn layer that holds vector shapes, with its backgrounds, history and finish."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Self, TypeAlias

import numpy as np

from render_farm.drawing.layer import DrawnLayer
from render_farm.drawing.outlines.affine import IDENTITY, Affine
from render_farm.drawing.paint.shapes import Shading, Shapes, compose, joined
from render_farm.drawing.treatment import LayerBlend, Treatment
from render_farm.exact.colour import Rgb

GHOST_TICK_HZ = 60


@dataclass(frozen=True)
class Backdrop:
    """A ramp down the frame, from 0 at the top to 1 at the bottom. One stop makes it solid.

    `stops` are (position, colour) in any order, and ties keep theirs. `band` is (share of the height, colour): a
    second colour over the bottom of the frame.
    """

    stops: tuple[tuple[float, Rgb], ...]
    band: tuple[float, Rgb] | None = None

    @classmethod
    def solid(cls, colour: Rgb) -> "Backdrop":
        return cls(((0.0, colour),))


@dataclass(frozen=True)
class Field:
    """Value noise shown through a ramp of evenly spaced `colours`.

    The frame's short side spans `scale` lattice cells, from `offset`. With `levels` of 2 or more the ramp has that many
    flat steps. With `cells` (across, down) the noise is taken on that grid only, and stretched over the frame.
    """

    colours: tuple[Rgb, ...]
    seed: int
    scale: float
    offset: tuple[float, float] = (0.0, 0.0)
    octaves: int = 2
    warp: float = 0.0
    levels: int = 0
    cells: tuple[int, int] | None = None


Background: TypeAlias = Backdrop | Field


@dataclass(frozen=True)
class DrawList:
    """A background over the whole frame, or None for a clear one, then batches of shapes.

    Only the places where a shape differs from the same record of the same batch a frame ago are painted again. So
    list the batches in the same order every frame, and give an empty one for a batch that is not shown.
    """

    background: Background | None
    batches: Sequence[Shapes] = ()
    persistence: float | None = None  # Stands in for that of a `Ghosted`, for this tick.


@dataclass(frozen=True)
class Ghosted:
    """Lists drawn over one another at `GHOST_TICK_HZ` from time 0, each keeping `persistence` of what was there.

    `draw_list_at(n)` is the list of tick n, and may be asked for any tick up to the one after `time_s`. It must be the
    same for as long as `key` is, since history is kept from frame to frame under that key. `persistence` also sets how
    far back a history starts, so where lists have their own it should be the largest.
    """

    draw_list_at: Callable[[int], DrawList]
    persistence: float
    time_s: Fraction
    key: Hashable = None


@dataclass(frozen=True)
class CrossFade:
    """Two pictures, painted apart and mixed in the blend space. Two that are ghosted need different keys."""

    outgoing: DrawList | Ghosted
    incoming: DrawList | Ghosted
    progress: float


@dataclass(frozen=True)
class Finish:
    """Grey tiles laid in overlay mode, one texel to a unit of the painting. Strengths run from 0 to 1.

    `grain_step` shifts the grain to a new place for each value, and None leaves it still.
    """

    grain: float = 0.0
    dither: float = 0.0
    seed: int = 1
    grain_step: int | None = None


@dataclass(frozen=True)
class Painting(DrawnLayer):
    """`picture`, then the batches of `over`, which stay out of any history, then the finish.

    `view` takes the shapes' units to pixels. Colours are sRGB-encoded and blend as such, each result held to
    `headroom_stops` above white; or, if `is_linear`, they are unlimited linear light, and `picture` is a `DrawList`.
    `has_knee` rolls the light off for SDR. It is then multiplied by `gain`, moved as an image by `placement`, and laid
    over the canvas with `opacity` and `blend`: on encoded values, as design tools do, unless it `mixes_in_light`.
    """

    pass_name = "paint"

    picture: DrawList | Ghosted | CrossFade
    over: Sequence[Shapes] = ()
    view: Affine = IDENTITY
    finish: Finish | None = None
    is_linear: bool = False
    headroom_stops: float = 0.0
    has_knee: bool = False
    gain: float = 1.0
    opacity: float = 1.0
    blend: LayerBlend = "source-over"
    placement: Affine = IDENTITY
    mixes_in_light: bool = False

    @property
    def is_bare(self) -> bool:
        return isinstance(self.picture, DrawList) and self.picture.background is None

    def extent_px(self) -> tuple[float, float, float, float] | None:
        """The box round bare shapes."""
        if not isinstance(self.picture, DrawList) or not self.is_bare:
            return None
        records = joined([*self.picture.batches, *self.over]).records
        has_area = (records["box"][:, 2:] > records["box"][:, :2]).all(axis=1)
        records = records[has_area & (records["shading"] != Shading.GROUP)]
        a, b, c, d, e, f = compose(records["placement"], self.view).T[..., None]
        x, y = records["box"][:, [0, 0, 2, 2]], records["box"][:, [1, 3, 1, 3]]
        corners = np.stack([a * x + c * y + e, b * x + d * y + f], axis=-1).reshape(-1, 2)
        corners = corners[np.isfinite(corners).all(axis=1)]
        return (*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist()) if len(corners) else None

    def treated(self, treatment: Treatment) -> Self:
        """Bare shapes are painted where they are moved to. A picture with a background or a history moves whole."""
        if self.is_bare:
            return treatment.laid_on(self, view=self.view.then(treatment.transform))
        return treatment.laid_on(self, placement=self.placement.then(treatment.transform))
