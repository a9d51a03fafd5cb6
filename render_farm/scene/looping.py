"""Whether a clip of a scene is meant to be played over and over."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from render_farm.core.clip import Clip, as_written
from render_farm.scene.model import Scene


def loop_length_s(scene: Scene, clip: Clip) -> Fraction | None:
    """The whole laps that the clip is, to within a frame, if the scene says that it loops or all of its layers do."""
    length_s = len(clip.frames) / clip.fps
    laps_s = [scene.duration_s] if scene.loops else list(_laps_s(scene))
    wholes_s = {round(length_s / lap_s) * lap_s if lap_s else Fraction(0) for lap_s in laps_s}
    is_whole = bool(wholes_s) and all(whole_s and abs(whole_s - length_s) < 1 / clip.fps for whole_s in wholes_s)
    return max(wholes_s) if is_whole else None


def is_loop(scene: Scene, clip: Clip) -> bool:
    return loop_length_s(scene, clip) is not None


def _laps_s(scene: Scene) -> Iterator[Fraction | None]:
    """Of each layer that has a clock of its own: None if it never repeats."""
    layer: Any
    for layer in scene.layers:
        if layer.kind == "scene":
            yield from [layer.scene.duration_s] if layer.scene.loops else _laps_s(layer.scene)
        elif layer.kind == "saver":
            yield layer.duration_s if layer.scene.get("timeline", layer.scene).get("loop") is True else None
        elif layer.kind == "fireworks":
            yield as_written(layer.loop) if layer.loop else None
        elif layer.kind == "sparks":
            yield None
