"""One piece of advice, and the codes that there are."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from render_farm.drawing.outlines.rings import Box
from render_farm.scene.keyframes import ValuePath
from render_farm.scene.overrides import format_path

# Those that any kind of layer may raise. A kind's probe lists its own.
CODES = (
    "sparse-scene",
    "invisible-layer",
    "low-contrast-layer",
    "text-off-screen",
    "text-overlap",
    "layout-text-overlap",
    "text-legibility",
    "text-safe-area",
    "particles-refused",
    "highlights-crushed",
    "loop-seam",
)


class Advisory(NamedTuple):
    """`boxes` are left, top, right and bottom, as shares of the frame."""

    code: str
    path: str
    message: str
    fix: str
    boxes: tuple[Box, ...] = ()
    is_expected: bool = False

    def as_json(self) -> dict[str, Any]:
        boxes = [{"x": left, "y": top, "w": right - left, "h": bottom - top} for left, top, right, bottom in self.boxes]
        facts = {"code": self.code, "path": self.path, "message": self.message, "fix": self.fix}
        return facts | {"expected": self.is_expected} | ({"boxes": boxes} if boxes else {})


def advisory(code: str, path: ValuePath, message: str, fix: str, boxes: Iterable[Box] = ()) -> Advisory:
    return Advisory(code, format_path(path), message, fix, tuple(boxes))
