"""Small scenes for the checks, and ways to load them."""

import json

from render_farm.scene.load import load_scene

STATIC = {"type": "static"}
DRIFT = {"type": "drift", "speed": [0.01, 0.03]}


def solid(colour):
    return {"type": "solid", "color": colour}


def dots(count=20, radius=0.02, color="#ffffff", motion=DRIFT, sprite=(), **fields):
    circle = {"kind": "circle", "radius": [radius, radius], "color": color, **dict(sprite)}
    return {"count": count, "sprite": circle, "motion": motion, **fields}


def slab(width, color="#ffffff", x=0.5, y=0.5, **fields):
    """A still square, whose side is a share of the frame's height."""
    sprite = {"kind": "rect", "width": [width, width], "color": color}
    return {"count": 1, "sprite": sprite, "motion": STATIC, "position": {"x": x, "y": y}, **fields}


def words(text="HOLD", x=0.5, y=0.5, sprite=(), **fields):
    sprite = {"kind": "text", "strings": [text], "font": "60px sans-serif", "color": "#ffffff", **dict(sprite)}
    return {"count": 1, "sprite": sprite, "motion": STATIC, "position": {"x": x, "y": y}, **fields}


def saver(*layers, **fields):
    return {"schemaVersion": 1, "id": "t", "label": "t", "background": solid("#000000"), "layers": layers, **fields}


def sequence(*scenes, transition=None, **fields):
    segments = [{"key": f"s{index}", "scene": scene, "duration": 1000} for index, scene in enumerate(scenes)]
    if transition:
        segments[0]["transition"] = transition
    head = {"format": "idle-sequence", "schemaVersion": 1, "id": "q", "label": "q", "loop": False}
    return {**head, "segments": segments, **fields}


def strobe(flashes=5, start_ms=0, lap_ms=2000, loop=False, layer=None):
    """Valid, with keys 200 ms apart: each jumps to full and glides back to nothing."""
    keys = [
        {"t": (start_ms + 200 * flash) % lap_ms, "path": "layers.0.opacity", "value": value, "dur": dur}
        for flash in range(flashes)
        for value, dur in ((1, 0), (0, 200))
    ]
    timeline = {"loop": loop, "duration": lap_ms, "keys": sorted(keys, key=lambda key: key["t"])}
    return saver(layer or slab(2, opacity=0), timeline=timeline)


def write(folder, scene, name="scene"):
    """A saver document, or the text of a TOML scene after its version."""
    path = folder / f"{name}.{'toml' if isinstance(scene, str) else 'json'}"
    path.write_text(f"version = 1\n{scene}" if isinstance(scene, str) else json.dumps(scene), "utf-8")
    return str(path)


def load(folder, scene):
    return load_scene(write(folder, scene))


def layer(kind, *lines):
    return "\n".join(["[[layers]]", f'kind = "{kind}"', *lines, ""])


def square(folder, colour, *lines):
    """An SVG layer that covers the frame."""
    name = f"{colour.lstrip('#')}.svg"
    (folder / name).write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"><rect width="1" height="1" fill="{colour}"/></svg>'
    )
    return layer("svg", f'file = "{name}"', 'area = "frame"', 'fit = "stretch"', *lines)


def fountain(max_particles, *lines):
    emitter = f"rate = 100, lifetime = [1, 1], speed = [1, 1], size = [0.2, 0.2], max_particles = {max_particles}"
    return layer("sparks", f'effects = [{{ name = "jet", emitters = [{{ {emitter} }}] }}]', *lines)
