"""A scene's `timeline`, as keyframes."""

from fractions import Fraction

from render_farm.core.clip import as_written
from render_farm.layers.saver.model.mixing import mix_values
from render_farm.layers.saver.model.paths import resolve_path
from render_farm.layers.saver.model.spec import TimelineSpec
from render_farm.layers.saver.model.values import Json
from render_farm.scene.keyframes import Animation, Key


def seconds(time_ms: float) -> Fraction:
    """A time as it was written, so that frames land exactly on it."""
    return as_written(time_ms) / 1000


def without_timeline(scene: Json) -> Json:
    return {name: member for name, member in scene.items() if name != "timeline"}


def animate(scene: Json) -> Animation:
    """A valid scene as a function of its clock."""
    base = without_timeline(scene)
    if "timeline" not in scene:
        return Animation(base, [])
    timeline = TimelineSpec.model_validate(scene["timeline"])
    keys = [
        Key(path, seconds(key.t), key.value, seconds(key.dur), key.ease)
        for key in timeline.keys
        if (path := resolve_path(base, key.path))
    ]
    lap_s = seconds(timeline.duration) if timeline.loop and timeline.duration else None
    return Animation(base, keys, lap_s=lap_s, mixer=mix_values)
