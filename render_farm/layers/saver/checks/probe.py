"""The parts of a saver layer, which are the layers of its scenes, and all advice on it."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from render_farm.checks.advice.advisory import Advisory, advisory
from render_farm.checks.perception.probe import LayerProbe, Part
from render_farm.checks.perception.viewer import Viewer
from render_farm.layers.saver.checks.facts import describe_layers
from render_farm.layers.saver.checks.judged import judged_scenes
from render_farm.layers.saver.checks.model_advice import model_advice
from render_farm.layers.saver.checks.pixel_advice import boundary_advice, pixel_advice
from render_farm.layers.saver.checks.text_advice import text_advice
from render_farm.layers.saver.model.sequence import Schedule, with_scenes
from render_farm.layers.saver.model.validate_sequence import check_document
from render_farm.scene.keyframes import ValuePath, value_at, with_value

OWN_CODES = (
    "dense-scene",
    "density-mismatch",
    "additive-saturation",
    "overlap-seams",
    "trail-on-static",
    "streak-on-static",
    "full-coherence",
    "uniform-motion",
    "link-starvation",
    "off-center",
    "text-heavy",
    "boundary-luminance-jump",
)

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


class SaverProbe(LayerProbe):
    codes = (*OWN_CODES, *VALIDATION_FIXES)

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        is_raised = any(each.gain > 0 or each.keys or each.blend == "lighter" for each in (self.layer, *self.holders))
        self.judges_own_light = not (is_raised or self.layer.headroom)

    def describe(self, time_s: Fraction) -> dict[str, Any]:
        facts = super().describe(time_s)
        for playing in self.system.playing(self.own_time_s(time_s)) if facts.get("shown", True) else ():
            if playing.path[:1] == ("segments",):
                key = self.layer.scene["segments"][playing.path[1]]["key"]
                facts.setdefault("segment", {"index": playing.path[1], "key": key, "time_ms": playing.local_ms})
        return facts

    def parts(self, time_s: Fraction) -> Iterator[Part]:
        for playing in self.system.playing(self.own_time_s(time_s)):
            for index, layer in enumerate(playing.moment.spec.layers):
                path = (*self.path, *playing.path, "layers", index)
                name = f"{'bed:' * (playing.path == ('bed',))}{layer.key or index}"
                yield Part(path, name, functools.partial(self._without, playing.path, index))

    def _without(self, scene_path: ValuePath, index: int) -> list[LayerProbe]:
        document, places = self.layer.scene, [scene_path]
        if scene_path[:1] == ("segments",):  # A morph would bring the layer back from its neighbours in the chain.
            roots = Schedule(document).roots
            places = [("segments", i, "scene") for i, root in enumerate(roots) if root == roots[int(scene_path[1])]]
        for place in places:
            document = with_value(document, place, _hidden(value_at(document, place), [index]))
        return [self.changed(scene=document)]

    def part_facts(self, time_s: Fraction) -> Iterator[dict[str, Any]]:
        for playing in self.system.playing(self.own_time_s(time_s)):
            yield from describe_layers(playing.player, playing.local_s)

    def background(self) -> list[LayerProbe]:
        bare = with_scenes(self.layer.scene, lambda scene: _hidden(scene, range(len(scene["layers"]))))
        return [self.changed(scene=bare)]

    def advice(self, below: Sequence[LayerProbe], viewer: Viewer) -> Iterator[Advisory]:
        for finding in check_document(self.layer.scene):
            code = finding.code or ""
            yield advisory(code, (*self.path, *finding.path), finding.message, VALIDATION_FIXES[code])
        scenes = list(judged_scenes(self, below))
        for judged in scenes:
            yield from model_advice(judged)
            yield from pixel_advice(judged, viewer)
            yield from text_advice(judged, viewer)
        yield from boundary_advice(scenes, viewer)


def _hidden(scene: dict[str, Any], indices: Iterable[int]) -> dict[str, Any]:
    """Ends those layers' lives at 0 s. Removing them would change the random numbers of the layers that follow."""
    for index in indices:
        scene = with_value(scene, ("layers", index), scene["layers"][index] | {"life": {"exit": 0, "fade": 0}})
    return scene
