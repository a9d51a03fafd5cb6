"""Contact sheets: labelled thumbnails of a scene over time or over seeds, as footage of one frame."""

import functools
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from render_farm.core.clip import Clip
from render_farm.core.errors import InputError
from render_farm.core.picture import MAX_SIDE_PX, Picture, Range, Size
from render_farm.delivery.settings import Delivery
from render_farm.drawing.paint import builders
from render_farm.drawing.paint.painting import Backdrop, DrawList, Painting
from render_farm.drawing.paint.sources import Outline
from render_farm.drawing.text.fonts import Fonts, FontStyle
from render_farm.drawing.text.line import shape_line
from render_farm.drawing.text.pinned_fonts import pinned_name, read_pinned
from render_farm.exact.hashes import digest
from render_farm.farm.footage import DrawFrame, FrameSource, SceneFootage
from render_farm.farm.job import Job
from render_farm.farm.plan import Outputs, plan
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.device import Device
from render_farm.gpu.renderer import Renderer
from render_farm.pipeline.frame_renderer import FrameRenderer
from render_farm.scene.model import Scene
from render_farm.scene.stack import LayerStack

_GAP_PX, _CAPTION_PX, _EM_PX = 6, 26, 15
_MIN_CELL_PX = 8
_PAPER, _INK = (0.16, 0.16, 0.17), (0.86, 0.86, 0.88)


class ContactCell(NamedTuple):
    scene: Scene
    time_s: Fraction
    caption: str


def cells_over_time(scene: Scene, clip: Clip, count: int) -> list[ContactCell]:
    """The middle frames of `count` equal parts of the clip."""
    numbers = dict.fromkeys(clip.frames[len(clip.frames) * (2 * part + 1) // (2 * count)] for part in range(count))
    return [ContactCell(scene, clip.time_of(n), f"{float(clip.time_of(n)):.2f} s, frame {n}") for n in numbers]


def cells_over_seeds(scenes: Iterable[Scene], clip: Clip) -> list[ContactCell]:
    """The clip's middle frame, of each scene."""
    time_s = clip.time_of(clip.frames[len(clip.frames) // 2])
    return [ContactCell(scene, time_s, f"seed {scene.seed}") for scene in scenes]


def plan_sheet(cells: Sequence[ContactCell], outputs: Outputs, picture: Picture, delivery: Delivery) -> Job:
    """Of a sheet that is about as wide as `picture`, and whose cells have its shape."""
    if picture.transparent:
        raise InputError("a contact sheet cannot be transparent")
    footage, range = SheetFootage(cells, picture), picture.drawn_for(None)
    job = plan(footage, Clip.select(1, at=0), outputs, delivery, range=range)
    if videos := [output.path for output in job.outputs if output.format.is_video]:
        raise InputError(f"{videos[0]}: a contact sheet is one picture: use .png or .exr")
    return job


class SheetFootage(FrameSource):
    def __init__(self, cells: Sequence[ContactCell], picture: Picture) -> None:
        self.cells, self.picture = cells, picture
        self.paths, self.plugin_digests = cells[0].scene.paths, cells[0].scene.plugin_digests
        self._columns = math.isqrt(len(cells) - 1) + 1
        cell_width = (picture.size.width - _GAP_PX) // self._columns - _GAP_PX
        self._cell_size = Size(cell_width, round(cell_width * picture.size.height / picture.size.width))
        self.size = Size(*self._corner_px(-(-len(cells) // self._columns), self._columns))
        if min(self._cell_size) < _MIN_CELL_PX or self.size.height > MAX_SIDE_PX:
            raise InputError(f"{len(cells)} thumbnails do not fit a sheet of size {picture.size}")

    def _corner_px(self, row: int, column: int) -> tuple[int, int]:
        width, height = self._cell_size
        return _GAP_PX + column * (width + _GAP_PX), _GAP_PX + row * (height + _CAPTION_PX)

    @functools.cached_property
    def provenance(self) -> dict[str, Any]:
        facts = [(SceneFootage(cell.scene, self.picture).provenance, cell.time_s, cell.caption) for cell in self.cells]
        return {"sheet_digest": digest([repr((facts, self.picture)).encode()])}

    def open(self, device: Device) -> DrawFrame:
        return lambda _number, _time_s, range: self._draw(device, range)

    def _draw(self, device: Device, range: Range) -> Canvas:
        corners = [self._corner_px(*divmod(index, self._columns)) for index, _ in enumerate(self.cells)]
        sheet = Canvas(device, self.size)
        Renderer(device).draw([self._paper(corners)], sheet)
        pixels, (width, height) = sheet.read().copy(), self._cell_size
        scene = None
        for cell, (left, top) in zip(self.cells, corners, strict=True):
            if cell.scene is not scene:
                scene, small = cell.scene, replace(self.picture, size=self._cell_size, range=range)
                renderer = FrameRenderer(LayerStack(scene, small.size), small, device, depth=1)
            pixels[top : top + height, left : left + width] = renderer.draw(cell.time_s).read()
        sheet.upload(pixels)
        return sheet

    def _paper(self, corners: list[tuple[int, int]]) -> Painting:
        fonts = Fonts(pinned=tuple(filter(None, [read_pinned(pinned_name("sans", italic=False))])))
        lines = [shape_line(cell.caption, FontStyle(), fonts) for cell in self.cells]
        em_px = min(_EM_PX, self._cell_size.width / max(line.advance for line in lines))
        pens = [(left, top + self._cell_size.height + _EM_PX + 1) for left, top in corners]
        captions = builders.fills(
            builders.place(pens, 0.0, em_px, em_px), [Outline.of(line.rings) for line in lines], _INK
        )
        return Painting(DrawList(Backdrop.solid(_PAPER), [captions]))
