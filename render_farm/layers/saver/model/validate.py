"""Every error and warning of a scene, its timeline included."""

import itertools
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from render_farm.layers.saver.model.findings import Diagnostic, check_fields, errors_in, under, without_faults
from render_farm.layers.saver.model.paths import resolve_path, signature, unresolved
from render_farm.layers.saver.model.rules import check_rules
from render_farm.layers.saver.model.spec import MAX_LAYERS, KeySpec, SceneSpec, TimelineSpec
from render_farm.layers.saver.model.timeline import animate, seconds, without_timeline
from render_farm.layers.saver.model.values import Json
from render_farm.scene.keyframes import Animation, value_at, with_value

_MIN_KEY_GAP_S = Fraction(1, 5)
_MAX_GLIDE_SAMPLES = 120


def repaired(scene: Json) -> Json:
    """The scene with the first of each sprite's `colors` as its `color`, where it has none."""
    layers = scene.get("layers")
    for index in range(len(layers) if isinstance(layers, list) else 0):
        try:
            sprite = value_at(scene, ("layers", index, "sprite"))
            first = value_at(sprite, ("colors", 0))
        except LookupError:
            continue
        if "color" not in sprite:
            scene = with_value(scene, ("layers", index, "sprite"), sprite | {"color": first})
    return scene


def check_scene(scene: Json) -> list[Diagnostic]:
    findings = _check_base(without_timeline(scene))
    if "timeline" in scene and not errors_in(findings):
        findings += under(("timeline",), _check_timeline(repaired(scene)))
    return findings


def _check_base(written: Json) -> list[Diagnostic]:
    if isinstance(layers := written.get("layers"), list) and len(layers) > MAX_LAYERS:
        too_many = Diagnostic(("layers",), f"must have at most {MAX_LAYERS} entries")
        return [too_many, *check_fields(SceneSpec, repaired(written | {"layers": layers[:MAX_LAYERS]}))]
    scene = repaired(written)
    findings = check_fields(SceneSpec, scene)
    # A faulty value is hidden from the rules, which would go on to call it missing.
    faulty = {error.path for error in errors_in(findings)}
    return findings + [rule for rule in check_rules(without_faults(scene, findings)) if rule.path not in faulty]


def _check_timeline(scene: Json) -> list[Diagnostic]:
    findings = check_fields(TimelineSpec, scene["timeline"])
    if isinstance(scene["timeline"], dict):
        faulty, sound = {error.path for error in errors_in(findings)}, without_faults(scene["timeline"], findings)
        # Unchecked, since a key may lack what was faulty.
        keys = [KeySpec.model_construct(**key) for key in sound.get("keys", [])]
        timeline = TimelineSpec.model_construct(None, **sound | {"keys": keys})
        rules = [*_check_lap(timeline), *_check_keys(timeline, without_timeline(scene))]
        findings += [rule for rule in rules if rule.path not in faulty]
    if not errors_in(findings):
        findings += itertools.islice(_check_moments(animate(scene)), 1)
    return findings


def _keys_with(timeline: TimelineSpec, member: str) -> list[tuple[int, KeySpec]]:
    return [(index, key) for index, key in enumerate(timeline.keys) if member in key.model_fields_set]


def _check_lap(timeline: TimelineSpec) -> Iterator[Diagnostic]:
    if not timeline.loop:
        return
    if timeline.duration is None:
        yield Diagnostic(("duration",), "is required when the timeline loops")
        return
    for index, key in _keys_with(timeline, "t"):
        if key.t >= timeline.duration:
            yield Diagnostic(("keys", index, "t"), "must be below the duration of a timeline that loops")
        elif key.t + key.dur > timeline.duration:
            yield Diagnostic(("keys", index, "dur"), "runs past the end of the lap", "timeline-glide-overruns-lap")


def _check_keys(timeline: TimelineSpec, base: Json) -> Iterator[Diagnostic]:
    tracks: dict[Any, dict[Fraction, int]] = {}
    structure = signature(base)
    for index, key in _keys_with(timeline, "path"):
        if (path := resolve_path(base, key.path)) is None:
            yield Diagnostic(("keys", index, "path"), unresolved(base, key.path))
            continue
        if "t" in key.model_fields_set:
            tracks.setdefault(path, {}).setdefault(seconds(key.t), index)
        if "value" not in key.model_fields_set:
            continue
        keyed = with_value(base, path, key.value)
        if errors := errors_in(_check_base(keyed)):
            yield from (Diagnostic(("keys", index, "value"), f"makes the scene invalid: {error}") for error in errors)
        elif signature(keyed) != structure:
            message = "changes what entities are built from, so they may jump"
            yield Diagnostic(("keys", index, "path"), message, "timeline-structural-key")
    for index_at in tracks.values():
        times_s = sorted(index_at)
        gaps = [(later - earlier, later) for earlier, later in itertools.pairwise(times_s)]
        if gaps and timeline.loop and timeline.duration and seconds(timeline.duration) > times_s[-1]:
            gaps.append((seconds(timeline.duration) - times_s[-1] + times_s[0], times_s[0]))
        for gap_s, time_s in gaps:
            if gap_s < _MIN_KEY_GAP_S:
                message = f"must be at least {_MIN_KEY_GAP_S * 1000} ms after the key before on this path"
                yield Diagnostic(("keys", index_at[time_s], "t"), message)


def sample_times(animation: Animation) -> list[Fraction]:
    """The start, each key's two ends, and up to 120 quarter points of glides."""
    keys = [key for track in animation.tracks.values() for key in track.keys]
    ends = {Fraction(0)} | {key.start_s + key.duration_s * end for key in keys for end in (0, 1)}
    quarters = sorted({key.start_s + key.duration_s * quarter / 4 for key in keys for quarter in (1, 2, 3)} - ends)
    kept = min(len(quarters), _MAX_GLIDE_SAMPLES)
    times_s = ends | {quarters[index * len(quarters) // kept] for index in range(kept)}
    return sorted({time_s % animation.lap_s for time_s in times_s} if animation.lap_s else times_s)


def _check_moments(animation: Animation) -> Iterator[Diagnostic]:
    for time_s in sample_times(animation):
        for error in errors_in(_check_base(animation.at(time_s))):
            yield Diagnostic((), f"at {float(time_s * 1000):g} ms the scene is invalid: {error}")
