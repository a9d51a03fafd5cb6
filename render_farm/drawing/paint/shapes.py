"""Batches of shapes in paint order, and what can be done to a whole batch. `builders.py` makes them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from render_farm.core.arrays import F64, Array
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.paint.sources import Source
from render_farm.drawing.treatment import LayerBlend

BLENDS: tuple[LayerBlend, ...] = get_args(LayerBlend)


class Geometry(IntEnum):
    """What a shape covers within its `box`."""

    BOX = 0
    DISC = 1  # About the origin, less a hole of radius `hole`.
    CAPSULE = 2  # Along x.
    OUTLINE = 3  # `edge_count` edges of the source `outline`, from `first_edge`.
    UNBOUNDED = 4  # No edge of its own: the paint fades out inside the box.


class Shading(IntEnum):
    """What a shape is filled with, at the point (u, v) that its `mapping` gives."""

    FLAT = 0
    SOFT = 1
    FEATHER = 2  # Alpha falls to 0 at |u| = 1 and |v| = 1, with the two slopes in `detail`.
    LINEAR = 3  # `detail` is (spread, 0).
    RADIAL = 4  # `detail` is (spread, eccentricity).
    IMAGE = 5
    GROUP = 6  # The run of deeper shapes just before this one, painted on a clear surface.


# It has no padding, so that records can be moved and compared as rows of words.
SHAPE = np.dtype(
    [
        ("placement", "f8", 6),  # From the shape's own space to the painting's, as `Affine`.
        ("mapping", "f8", 6),  # From the shape's own space to its paint's.
        ("box", "f8", 4),  # Left, top, right and bottom, in its own space.
        ("hole", "f8"),
        ("outline", "u8"),
        ("source", "u8"),  # The key of a ramp or an image.
        ("colour", "f4", 3),
        ("opacity", "f4"),
        ("detail", "f4", 2),
        ("first_edge", "u4"),
        ("edge_count", "u4"),
        ("geometry", "u1"),
        ("shading", "u1"),
        ("blend", "u1"),
        ("is_evenodd", "u1"),
        ("depth", "u4"),  # How many groups hold it.
    ]
)


def as_words(records: Array) -> Array:
    """One row for each record. NumPy moves these many times faster than it moves records."""
    return records.view(np.uint64).reshape(-1, SHAPE.itemsize // 8)


def as_records(words: Array) -> Array:
    return words.reshape(-1).view(SHAPE)


def compose(first: Array | Affine, then: Array | Affine) -> F64:
    """`Affine.then` for maps of shape (n, 6). Either may be one map for all."""
    # With the maps along the last axis, since NumPy is slow on short rows.
    inner, outer = (np.asarray(maps, np.float64).reshape(-1, 6).T.copy().reshape(3, 2, -1) for maps in (first, then))
    both: F64 = inner[:, :1] * outer[0] + inner[:, 1:] * outer[1]
    both[2] += outer[2]
    return both.reshape(6, -1).T


@dataclass(frozen=True, eq=False)
class Shapes:
    """`SHAPE` records, back to front, with the sources that they name. Never changed once made."""

    records: Array
    sources: Mapping[int, Source]

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, which: Array | slice) -> "Shapes":
        """Picks by index, slice or mask. A group must be kept whole and in order."""
        return Shapes(as_records(np.array(as_words(self.records)[which])), self.sources)

    def styled(
        self,
        *,
        transform: Affine | Array | None = None,
        opacity: ArrayLike | None = None,
        blend: LayerBlend | None = None,
    ) -> "Shapes":
        """A copy that is moved, faded or given a blend mode. `transform` and `opacity` may differ by record.

        The last two act on a group as a whole, not on its members.
        """
        records = as_records(as_words(self.records).copy())
        is_outermost = records["depth"] == 0
        if transform is not None:
            records["placement"] = compose(records["placement"], transform)
        if opacity is not None:
            records["opacity"] *= np.where(is_outermost, opacity, 1)
        if blend is not None:
            records["blend"][is_outermost] = BLENDS.index(blend)
        return Shapes(records, self.sources)


NO_SHAPES = Shapes(np.zeros(0, SHAPE), {})


def joined(batches: Sequence[Shapes], order: Sequence[ArrayLike] | None = None) -> Shapes:
    """One batch after another, or by rising `order`: for each batch, a key or one for each record.

    Records of equal key stay as they were listed.
    """
    words = np.concatenate([as_words(batch.records) for batch in (NO_SHAPES, *batches)])
    if order is not None and batches:
        keys = [np.broadcast_to(key, len(batch)) for key, batch in zip(order, batches, strict=True)]
        words = words[np.argsort(np.concatenate(keys), kind="stable")]
    return Shapes(as_records(words), {key: source for batch in batches for key, source in batch.sources.items()})
