"""One piece of advice, and the codes that there are."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, get_args

from render_farm.drawing.outlines.rings import Box
from render_farm.scene.keyframes import ValuePath
from render_farm.scene.overrides import format_path

Code = Literal[
    "sparse-scene",
    "dense-scene",
    "density-mismatch",
    "additive-saturation",
    "invisible-layer",
    "low-contrast-layer",
    "overlap-seams",
    "trail-on-static",
    "streak-on-static",
    "full-coherence",
    "uniform-motion",
    "link-starvation",
    "off-center",
    "text-heavy",
    "text-off-screen",
    "text-overlap",
    "layout-text-overlap",
    "text-legibility",
    "text-safe-area",
    "boundary-luminance-jump",
    "particles-refused",
    "highlights-crushed",
    "loop-seam",
]

# The warnings of the saver format's validation, with what to do about each.
VALIDATION_FIXES = {
    "unknown-property": "remove it, or mend its spelling",
    "misplaced-property": "move it, or remove it",
    "near-zero-speed": "raise the speed, or make the layer static",
    "layout-with-position": "remove one of them",
    "list-length-mismatch": "make the count match the list",
    "emit-overlap": "shorten life, or lengthen every",
    "timeline-glide-overruns-lap": "shorten dur, or start the key earlier",
    "timeline-structural-key": "key paint only, such as opacity, colour or transform",
    "bed-hides-segment-background": "remove it, or give the bed that background",
    "input-advance": "remove advance",
    "morph-structural-mismatch": "give both scenes the same layers, or use a fade",
    "morph-nothing-morphable": "change a number or a colour, or use a fade",
    "wrap-morph-inactive": "make every transition a morph, or remove wrapMorph",
}

CODES: tuple[str, ...] = (*get_args(Code), *VALIDATION_FIXES)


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


def advisory(code: Code, path: ValuePath, message: str, fix: str, boxes: Iterable[Box] = ()) -> Advisory:
    return Advisory(code, format_path(path), message, fix, tuple(boxes))
