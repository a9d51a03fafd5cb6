"""What every sprite kind is given to draw, and gives back."""

import functools
from typing import NamedTuple

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.drawing.paint.shapes import Shapes, joined
from render_farm.drawing.text.fonts import Fonts
from render_farm.layers.saver.entities import Entities
from render_farm.layers.saver.model.values import colour_channels
from render_farm.layers.saver.viewport import Viewport


class Poses(NamedTuple):
    """Copies of a sprite in paint order: a layer's entities at one time, or their echoes as well."""

    entity: Array
    centre: F64  # (n, 2)
    size: F64
    rotation: F64  # With the heading, for a sprite that follows it.
    opacity: F64

    def pick(self, which: Array) -> "Poses":
        return Poses(*(column[which] for column in self))


class StampContext(NamedTuple):
    """What a sprite's look depends on, besides its own fields and poses."""

    entities: Entities
    viewport: Viewport
    colours: F64  # Each entity's, sRGB-encoded.
    fonts: Fonts
    magnification: float  # Output pixels to a logical one, transforms included.
    time_ms: float


class Stamp(NamedTuple):
    """Shapes, and for each the number of the pose that it belongs to."""

    shapes: Shapes
    pose: Array

    @classmethod
    def one_each(cls, shapes: Shapes) -> "Stamp":
        return cls(shapes, np.arange(len(shapes)))


def interleaved(stamps: list[Stamp]) -> Stamp:
    """By pose, and within a pose as listed."""
    if len(stamps) == 1:
        return stamps[0]
    keys = [stamp.pose for stamp in stamps]
    return Stamp(joined([stamp.shapes for stamp in stamps], keys), np.sort(np.concatenate(keys), kind="stable"))


def copies(template: Shapes, placements: F64, opacity: F64) -> Stamp:
    """All of `template` at each placement."""
    pose, record = np.divmod(np.arange(len(placements) * len(template)), max(1, len(template)))
    return Stamp(template[record].styled(transform=placements[pose], opacity=opacity[pose]), pose)


# A colour as the scene writes it, to sRGB-encoded channels.
encoded = functools.lru_cache(maxsize=1024)(colour_channels)
