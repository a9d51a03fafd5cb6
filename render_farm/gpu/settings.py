"""A kernel's settings by name, with no layout to write."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from render_farm.core.arrays import Array


def packed(values: Mapping[str, Any]) -> Array:
    """A record whose dtype is the shader's struct. An int is a u32, ints are a veci, and three floats a vec4f."""
    padded = {name: (*value, 0.0) if np.size(value) == 3 else value for name, value in values.items()}
    layout = _layout(tuple((name, *_kind(value)) for name, value in padded.items()))
    return np.array(tuple(padded[name] for name in layout.names or ()), layout)


def _kind(value: Any) -> tuple[str, tuple[int, ...]]:
    if isinstance(value, tuple):
        return "i4" if all(isinstance(lane, int) for lane in value) else "f4", (len(value),)
    return "u4" if isinstance(value, int) else "f4", ()


@functools.cache
def _layout(members: tuple[tuple[str, str, tuple[int, ...]], ...]) -> np.dtype[Any]:
    """The widest come first, so that each is aligned."""
    return np.dtype(sorted(members, key=lambda member: member[2], reverse=True))
