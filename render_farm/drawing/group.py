"""Layers that are drawn on a frame of their own, which filters then change and a matte cuts."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Self

from render_farm.drawing.layer import Drawing, DrawnLayer
from render_farm.drawing.outlines.affine import IDENTITY, Affine
from render_farm.drawing.treatment import LayerBlend, Treatment

MatteMode = Literal["alpha", "luma", "alpha-inverted", "luma-inverted"]
Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Filter:
    """A shader that gives each pixel of a group from that pixel and up to two Gaussian blurs of the group.

    `shader` defines `fn filtered(source: Split, at: Place) -> Split`: see `gpu/group/filter.wgsl`. It reads `values` as
    the members of `own`. Lengths are in the pixels that the layer had before `space` moved it.
    """

    shader: Path
    values: Mapping[str, int | float | tuple[float, ...]] = field(default_factory=dict)
    sigmas_px: tuple[float, ...] = ()
    shift_px: tuple[float, float] = (0.0, 0.0)  # Of the blurs.
    space: Affine = IDENTITY


@dataclass(frozen=True)
class Group(DrawnLayer):
    """`source` through `filters`, then cut by `matte`, then laid over the canvas as one."""

    pass_name = "group"

    source: Drawing
    filters: tuple[Filter, ...] = ()
    matte: Drawing | None = None
    matte_mode: MatteMode = "alpha"
    gain: float = 1.0
    opacity: float = 1.0
    blend: LayerBlend = "source-over"

    @classmethod
    def of(cls, drawing: Drawing) -> "Group":
        """One that can take more filters or a matte. It adds no frame if the drawing is such a group already."""
        match drawing:
            case [Group(matte=None, gain=1, opacity=1, blend="source-over") as group]:
                return group
        return cls(tuple(drawing))

    def filtered(self, last: Filter) -> Self:
        return replace(self, filters=(*self.filters, last))

    def treated(self, treatment: Treatment) -> Self:
        """The layers are drawn where they are moved to, so they stay sharp."""
        if (move := Treatment(transform=treatment.transform)).transform == IDENTITY:
            return treatment.laid_on(self)
        return treatment.laid_on(
            self,
            source=tuple(layer.treated(move) for layer in self.source),
            filters=tuple(replace(each, space=each.space.then(move.transform)) for each in self.filters),
            matte=self.matte and tuple(layer.treated(move) for layer in self.matte),
        )

    def extent_px(self) -> Box | None:
        return extent_of(self.source)


def extent_of(drawing: Drawing) -> Box | None:
    """The box round all of its layers, if each has an `extent_px` that knows its own."""
    extents = [extent for layer in drawing if (extent := getattr(layer, "extent_px", lambda: None)())]
    if not extents or len(extents) < len(drawing):
        return None
    lefts, tops, rights, bottoms = zip(*extents, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)
