"""Video layers."""

from fractions import Fraction
from typing import Any

from render_farm.core.clip import as_written
from render_farm.core.picture import Range, Size
from render_farm.drawing.footage import Footage
from render_farm.drawing.layer import Drawing
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.outlines.rings import Box
from render_farm.layers.pictures import PictureSystem
from render_farm.layers.video.model import VideoLayer
from render_farm.layers.video.readers import MovieReader, SequenceReader

# The last frame is the one that shows this long before the end, which is more than a timestamp is rounded by.
_BEFORE_END_S = Fraction(1, 900)


class VideoSystem(PictureSystem[VideoLayer]):
    def __init__(self, layer: VideoLayer, size: Size) -> None:
        super().__init__(layer, size)
        file, facts = layer.file, layer.facts
        self._reader = SequenceReader(file, layer.sequence_fps) if facts.are_pictures else MovieReader(file, facts)

    def _page(self) -> Box:
        return 0.0, 0.0, *self.layer.facts.shape

    def _compose(self) -> Drawing:
        return ()  # Nothing of it is still.

    def draw(self, time_s: Fraction, range: Range) -> Drawing:
        planes, layer = self._reader.at(self._file_time_s(time_s)), self.layer
        placement = layer.facts.orientation.then(Affine.onto(self._page())).then(self._lay_out()[1])
        has_knee = range == "sdr" and planes.coding.is_hdr
        return [Footage(planes, placement, self.box_px(), layer.radius * min(self.size), has_knee)]

    def describe(self, time_s: Fraction) -> dict[str, Any]:
        return super().describe(time_s) | {"file_time_s": round(float(self._file_time_s(time_s)), 6)}

    def _file_time_s(self, time_s: Fraction) -> Fraction:
        (first_s, last_s), run_s = self.layer.played_s, max(time_s, Fraction(0)) * as_written(self.layer.speed)
        at_s = first_s + (run_s % (last_s - first_s) if self.layer.loop else run_s)
        return max(first_s, min(at_s, last_s - _BEFORE_END_S))
