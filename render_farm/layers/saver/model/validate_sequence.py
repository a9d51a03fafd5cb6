"""Every error and warning of a document that may be a sequence."""

import itertools
from collections.abc import Iterator
from typing import Any

from render_farm.layers.saver.model.findings import Diagnostic, check_fields, errors_in, under, without_faults
from render_farm.layers.saver.model.paths import words_of
from render_farm.layers.saver.model.rules import entity_total
from render_farm.layers.saver.model.sequence import Schedule, is_sequence
from render_farm.layers.saver.model.spec import MAX_SCENE_ENTITIES, MorphSpec, SequenceSpec
from render_farm.layers.saver.model.validate import check_scene
from render_farm.layers.saver.model.values import HEX_COLOUR, Json
from render_farm.scene.keyframes import is_number

_LABELS = ("id", "label", "schemaVersion", "key")


def check_document(document: Json) -> list[Diagnostic]:
    if not is_sequence(document):
        return check_scene(document)
    faults = check_fields(SequenceSpec, document)
    sound = without_faults(document, faults)
    segments = sound.get("segments", [])
    scenes = {("segments", index, "scene"): segment.get("scene") for index, segment in enumerate(segments)}
    totals, findings = {}, []
    for place, scene in [*scenes.items(), (("bed",), sound.get("bed"))]:
        if scene is not None:
            findings += under(place, own := check_scene(scene))
            totals[place] = 0 if errors_in(own) else entity_total(scene)
    total = totals.pop(("bed",), 0) + max(totals.values(), default=0)
    if total > MAX_SCENE_ENTITIES:
        findings.append(
            Diagnostic(("bed",), f"with the largest segment has {total} entities, over {MAX_SCENE_ENTITIES}")
        )
    faulty = {fault.path for fault in faults}
    findings += [finding for finding in _check_segments(sound) if finding.path not in faulty]
    findings = [_misplaced_text(fault) for fault in faults] + findings
    return findings if errors_in(findings) else [*findings, *_check_morphs(Schedule(document))]


def _misplaced_text(finding: Diagnostic) -> Diagnostic:
    if finding.code and finding.path[-2:] == ("transition", "text"):
        return Diagnostic(finding.path, 'belongs only to a transition of type "morph"')
    return finding


def _check_segments(sequence: Json) -> Iterator[Diagnostic]:
    segments = sequence.get("segments", [])
    for index, segment in enumerate(segments):
        place = ("segments", index)
        if "key" in segment and any(other.get("key") == segment["key"] for other in segments[:index]):
            yield Diagnostic((*place, "key"), f"{segment['key']!r} is used by an earlier segment")
        if segment and "duration" not in segment and (sequence.get("loop") or index < len(segments) - 1):
            yield Diagnostic((*place, "duration"), "is required, except on the last segment of a sequence with no loop")
        if "bed" in sequence and "background" in segment.get("scene", {}):
            yield Diagnostic((*place, "scene", "background"), "is hidden by the bed", "bed-hides-segment-background")
        if segment.get("advance") == "input":
            yield Diagnostic((*place, "advance"), "plays as auto: for a longer hold, raise duration", "input-advance")


def _check_morphs(schedule: Schedule) -> Iterator[Diagnostic]:
    for index, (before, after) in enumerate(itertools.pairwise(schedule.spec.segments)):
        place, transition = ("segments", index, "transition"), before.transition
        if not isinstance(transition, MorphSpec):
            continue
        if schedule.entrance(index + 1) is None:
            message = "plays as a cut, since the next scene's layers are built differently"
            yield Diagnostic(place, message, "morph-structural-mismatch")
        elif "timeline" not in before.scene and "timeline" not in after.scene:
            changes = list(_changes(before.scene, after.scene))
            words = [[words_of(layer) for layer in scene["layers"]] for scene in (before.scene, after.scene)]
            if changes and not any(changes) and (transition.text == "step" or words[0] == words[1]):
                message = "looks like a cut, since the scenes differ in no number or colour"
                yield Diagnostic(place, message, "morph-nothing-morphable")
    if schedule.spec.wrap_morph and not isinstance(schedule.entrance(0), MorphSpec):
        message = "needs a loop in which every segment morphs into the next, and the last into the first"
        yield Diagnostic(("wrapMorph",), message, "wrap-morph-inactive")


def _changes(old: Any, new: Any, name: str = "") -> Iterator[bool]:
    """For each difference, whether it can glide."""
    if isinstance(old, dict) and isinstance(new, dict):
        for member in (old | new).keys() - set(_LABELS):
            yield from _changes(old.get(member), new.get(member), member)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for pair in zip(old, new, strict=True):
            yield from _changes(*pair)
    elif old != new:
        are_colours = all(isinstance(value, str) and HEX_COLOUR.fullmatch(value) for value in (old, new))
        yield (is_number(old) and is_number(new)) or are_colours or name in ("opacity", "transform", "groups", "path")
