import json

import numpy as np

from render_farm.exact.colour import linear_to_srgb


def inline(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name} = {inline(member)}" for name, member in value.items()) + "}"
    return "[" + ", ".join(map(inline, value)) + "]" if isinstance(value, list) else json.dumps(value)


def scene(*layers, **top):
    return "\n".join(f"{name} = {inline(value)}" for name, value in (top | {"layers": list(layers)}).items())


def block(colour, width=1.0, height=1.0, **keys):
    """A rectangle in the middle of the frame."""
    placed = {"area": "frame", "fit": "stretch", "width": width, "height": height}
    return {"kind": "svg", "file": "white.svg", "color": colour, **placed, **keys}


def codes(frame):
    return 255 * linear_to_srgb(np.clip(frame[..., :3], 0, 1))
