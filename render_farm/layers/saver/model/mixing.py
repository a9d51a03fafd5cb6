"""The format's own rules of interpolation, on top of those that all keyframes share."""

import re
from typing import Any

import numpy as np

from render_farm.exact.colour import linear_to_srgb, srgb_to_linear
from render_farm.layers.saver.model.values import (
    HEX_COLOUR,
    Json,
    colour_bytes,
    colour_channels,
    float_colour,
    is_colour,
    round_half_up,
)
from render_farm.scene.keyframes import Mixer, ValuePath, is_number, mix

_IDENTITY = {"x": 0, "y": 0, "scale": 1, "scaleX": 1, "rotate": 0}
_PATH_TOKEN = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|[A-Za-z]", re.ASCII)
_ARC_NUMBERS, _ARC_FLAGS = 7, (3, 4)


def mix_values(start: Any, end: Any, progress: float, name: str | int = "") -> Any:
    """Colours mix as 8-bit sRGB, counts and levels stay whole, and paths with the same commands morph."""
    if progress <= 0:
        return start
    if isinstance(start, str) and isinstance(end, str):
        if HEX_COLOUR.fullmatch(start) and HEX_COLOUR.fullmatch(end):
            channels = mix(list(colour_bytes(start)), list(colour_bytes(end)), progress)
            return "#" + bytes(map(round_half_up, channels)).hex()
        return _mix_paths(start, end, progress) if name == "path" and start != end else end
    if isinstance(start, dict) and isinstance(end, dict):
        if name == "transform":
            unpaired = {member: value for member, value in _IDENTITY.items() if (member in start) != (member in end)}
            start, end = unpaired | start, unpaired | end
        elif name == "background" and start.get("type") != end.get("type"):
            return end
    value = mix(start, end, progress, name, mix_values)
    if name in ("count", "octaves", "quantize") and is_number(value):
        value = round_half_up(value)
        return 0 if name == "quantize" and value < 2 else value
    return value


def mix_keyed(path: ValuePath) -> Mixer:
    """For a TOML layer's keys, whose colours glide as floats in linear light. Words step, whatever they look like."""
    return mix if path[3:4] in (("text",), ("strings",), ("glyphs",)) else _mix_in_light


def _mix_in_light(start: Any, end: Any, progress: float, name: str | int) -> Any:
    if progress > 0 and start != end and is_colour(start) and is_colour(end):
        old, new = srgb_to_linear(np.array([colour_channels(start), colour_channels(end)])).tolist()
        return float_colour(linear_to_srgb(np.array(mix(old, new, progress))).clip(0, 1).tolist())
    if isinstance(end, list):
        return mix(start, end, progress, name, _mix_in_light)
    return mix_values(start, end, progress, name)


def _mix_paths(start: str, end: str, progress: float) -> str:
    old_tokens, new_tokens = _PATH_TOKEN.findall(start), _PATH_TOKEN.findall(end)
    if len(old_tokens) != len(new_tokens):
        return end
    mixed, command, place = [], "", 0
    for old, new in zip(old_tokens, new_tokens, strict=True):
        if old.isalpha() or new.isalpha():
            if old != new:
                return end
            mixed.append(new)
            command, place = new, 0
            continue
        value = mix(float(old), float(new), progress)
        is_flag = command in ("A", "a") and place % _ARC_NUMBERS in _ARC_FLAGS
        mixed.append(str(round_half_up(value)) if is_flag else f"{value:.5f}".rstrip("0").rstrip("."))
        place += 1
    return " ".join(mixed)


def mix_scenes(start: Json, end: Json, progress: float) -> Json:
    """A moment of a morph. An opacity, transform or group that only one side has glides from or to the identity."""
    if progress <= 0:
        return start
    mixed: Json = mix_values(_filled(start, end), _filled(end, start), progress)
    return mixed


def _filled(scene: Json, other: Json) -> Json:
    # A timeline may have changed the number of layers; the list then steps.
    twins = dict(enumerate(other["layers"]))
    layers = [_with_identity(layer, twins.get(index, {})) for index, layer in enumerate(scene["layers"])]
    own, others = scene.get("groups", {}), other.get("groups", {})
    groups = {name: _with_identity(own.get(name, {}), others.get(name, {})) for name in own | others}
    return scene | {"layers": layers, "groups": groups}


def _with_identity(paint: Json, twin: Json) -> Json:
    fills: Json = {"opacity": 1, "transform": {}, "group": twin.get("group")}
    return paint | {name: fill for name, fill in fills.items() if name in twin and name not in paint}
