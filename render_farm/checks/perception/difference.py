"""What changes from one perceived moment to another."""

from typing import Any

import numpy as np

Facts = dict[str, Any]


def difference(a: Facts, b: Facts) -> Facts:
    """B less A, for two results of `perceive`. Parts are paired by name, and by order where names repeat."""
    parts_a, parts_b = _by_name(a["parts"]), _by_name(b["parts"])
    return {
        **{name: _less(b[name], a[name]) for name in ("mean_luma", "coverage", "centroid", "regions")},
        "light": {name: b["light"][name] - a["light"][name] for name in ("peak_nits", "mean_nits", "above_white")},
        "color": {name: _colour(a["color"][name], b["color"][name]) for name in a["color"]},
        "parts": [_part(name, parts_a.get(name), parts_b.get(name)) for name in parts_a | parts_b],
    }


def _less(b: Any, a: Any) -> Any:
    return None if a is None or b is None else np.subtract(b, a).tolist()


def _by_name(parts: list[Facts]) -> dict[str, Facts]:
    names = [part["name"] for part in parts]
    return {
        f"{name} #{earlier + 1}" if (earlier := names[:index].count(name)) else name: parts[index]
        for index, name in enumerate(names)
    }


def _colour(a: Facts | None, b: Facts | None) -> Facts | None:
    if a is None or b is None:
        return None
    turn = _less(b["hue"], a["hue"])
    return {
        "hex": [a["hex"], b["hex"]],
        "hue": None if turn is None else (turn + 180) % 360 - 180,
        **{name: b[name] - a[name] for name in ("saturation", "warmth")},
    }


def _part(name: str, a: Facts | None, b: Facts | None) -> Facts:
    shares = [part["share"] if part else 0.0 for part in (a, b)]
    speeds = [part["motion"]["mean_px_per_s"] if part and part["motion"] else None for part in (a, b)]
    return {
        "name": name,
        "rank": [part["rank"] if part else None for part in (a, b)],
        "share": shares[1] - shares[0],
        "mean_px_per_s": _less(speeds[1], speeds[0]),
    }
