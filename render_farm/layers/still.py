"""What text, SVG and image layers share: a drawing that is made again only when a keyed value changes."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, Generic, TypeVar

from render_farm.core.picture import Range, Size
from render_farm.drawing.layer import Drawing
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.outlines.rings import Box
from render_farm.scene.layout import LaidOutLayer

L = TypeVar("L", bound=LaidOutLayer)


class StillSystem(ABC, Generic[L]):
    def __init__(self, layer: L, size: Size) -> None:
        self.layer, self.size = layer, size
        self._drawing: Drawing | None = None

    @abstractmethod
    def _compose(self) -> Drawing: ...

    @abstractmethod
    def _lay_out(self) -> tuple[Box, Affine]:
        """The item's box in its own units, and the map from those to pixels."""

    def restyle(self, layer: L) -> None:
        self.layer, self._drawing = layer, None

    def draw(self, time_s: Fraction, range: Range) -> Drawing:
        if self._drawing is None:
            self._drawing = self._compose()
        return self._drawing

    def state(self, time_s: Fraction) -> Iterable[bytes]:
        return ()

    def box_px(self) -> Box:
        box, placement = self._lay_out()
        on_frame = Affine.onto(box).then(placement)
        return on_frame.e, on_frame.f, on_frame.e + on_frame.a, on_frame.f + on_frame.d

    def describe(self, time_s: Fraction) -> dict[str, Any]:
        return {"box_px": [round(value, 2) for value in self.box_px()]}
