"""Sorts tiles into a few classes, each painted by a kernel with only the code that its tiles need."""

from enum import IntEnum

import numpy as np

from render_farm.core.arrays import U32, Array
from render_farm.gpu.canvas import MAX_LOOP_TURNS
from render_farm.gpu.paint.bins import RICH_TURNS_PER_SHAPE, Bins
from render_farm.gpu.paint.styles import Needs

# Fewer soft discs than this in tiles of their own do not repay compiling a kernel for them.
_MIN_SOFT_ENTRIES = 4000
_SOFT_NEEDS = (Needs.SHAPES | Needs.SOFT | Needs.OTHERS).value


class TileClass(IntEnum):
    """The kernel of each class with shapes can also paint those before it, given their `Needs`."""

    ROWS = 0  # No shape and no surface: one colour in each row of pixels.
    SURFACES = 1  # No shape, but a surface to read or write.
    SOFT = 2  # Soft discs alone.
    PLAIN = 3
    RICH = 4  # With a gradient, an image or a group.


class Classifier:
    """`needs` has the `Needs` of each class's tiles so far. They only grow, so a scene settles on a few kernels."""

    def __init__(self) -> None:
        self.needs = dict.fromkeys(TileClass, 0)

    def split(self, tiles: U32, bins: Bins | None) -> dict[TileClass, U32]:
        """Takes rows of `Tile` in shade.wgsl, the last of which are those of `bins`. Leaves out empty classes."""
        classes = np.where(tiles[:, 3], TileClass.SURFACES, TileClass.ROWS)
        if bins is not None:
            classes[len(tiles) - len(bins.tiles) :] = self._of_shaped(bins)
        used = np.flatnonzero(np.bincount(classes)).tolist()
        return {TileClass(number): tiles.compress(classes == number, axis=0) for number in used}

    def _of_shaped(self, bins: Bins) -> Array:
        classes, counts = np.where(bins.needs >= Needs.RAMP, TileClass.RICH, TileClass.PLAIN), np.diff(bins.bounds)
        is_soft = bins.needs | Needs.OTHERS.value == _SOFT_NEEDS
        if counts[is_soft].sum() >= _MIN_SOFT_ENTRIES:
            classes[is_soft] = TileClass.SOFT
        if not any(self.needs.values()):
            # The first frame may be the only one, and one kernel is quicker to compile than three.
            classes[counts * RICH_TURNS_PER_SHAPE <= MAX_LOOP_TURNS] = classes.max(initial=TileClass.SOFT)
        for each in (TileClass.SOFT, TileClass.PLAIN, TileClass.RICH):
            self.needs[each] |= int(np.bitwise_or.reduce(bins.needs[classes == each]))
        return classes
