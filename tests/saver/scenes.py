"""Small saver documents for tests, and ways to play them."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np

from render_farm import Clip, Picture, SceneOptions, Size, frames
from render_farm.exact.colour import linear_to_srgb
from render_farm.layers.saver.model.load import load_saver_scene
from render_farm.layers.saver.system import SaverSystem
from render_farm.scene.assets import Assets

STATIC = {"type": "static"}
CENTRE = {"x": 0.5, "y": 0.5}
DOT = {"kind": "circle", "radius": [0.1, 0.1], "color": "#ffffff"}
HD = Size(1920, 1080)


def layer(sprite=DOT, motion=STATIC, count=1, **fields):
    return {"count": count, "sprite": sprite, "motion": motion, **fields}


def scene(*layers, **fields):
    return {"schemaVersion": 1, "id": "test", "label": "Test", "layers": list(layers) or [layer()], **fields}


def solid(colour):
    return {"type": "solid", "color": colour}


def segment(key, document, transition=None, duration=2000):
    return {"key": key, "scene": document, "duration": duration} | ({"transition": transition} if transition else {})


def sequence(*segments, loop=False, **fields):
    envelope = {"format": "idle-sequence", "schemaVersion": 1, "id": "test", "label": "Test"}
    return {**envelope, "loop": loop, "segments": list(segments), **fields}


def load(document, **options):
    text = document.read_text("utf-8") if isinstance(document, Path) else json.dumps(document)
    return load_saver_scene(text, "test", SceneOptions(**options), Assets(Path()))


def system(document, size=HD, **options):
    return SaverSystem(load(document, **options).layers[0], size)


def painters(document, time_ms=0, **options):
    return system(document, **options).playing(Fraction(time_ms, 1000))[0].moment.painters


def pixels(document, at=0, size=(160, 90), *, range="sdr", **options):
    (frame,) = frames(load(document, **options), Picture(Size(*size), range), Clip.select(1, at=at))
    return frame.pixels


def srgb_bytes(document, at=0, size=(160, 90), **options):
    """As floats from 0 to 255, not yet rounded."""
    levels = np.arange(0x3C01, dtype=np.uint16).view(np.float16)
    return (255 * linear_to_srgb(levels))[np.clip(pixels(document, at, size, **options)[..., :3], 0, 1).view(np.uint16)]


def psnr(difference):
    return 10 * np.log10(255**2 / np.mean(np.square(difference)))
