"""The format's random stream, and the order in which a layer's entities draw from it."""

import numpy as np

from render_farm.core.arrays import F64
from render_farm.exact.hashes import GOLDEN_RATIO_32
from render_farm.layers.saver.model import motions, sprites
from render_farm.layers.saver.model.spec import LayerSpec

WAVE_SET_DRAWS = 18  # Two axes of three octaves, each an amplitude, a period and a phase.


def splitmix32(seed: int, first: int, count: int) -> F64:
    """Draws `first` onward of the stream, in [0, 1). Its state only counts, so any stretch can be made at once."""
    draws = np.arange(first + 1, first + count + 1, dtype=np.uint64)
    words = (draws * np.uint64(GOLDEN_RATIO_32) + seed).astype(np.uint32)
    words = (words ^ (words >> 16)) * np.uint32(0x21F0AAAD)
    words = (words ^ (words >> 15)) * np.uint32(0x735A2D97)
    return np.asarray((words ^ (words >> 15)) / (1 << 32), np.float64)


def is_pinned(layer: LayerSpec) -> bool:
    return layer.position is not None and layer.count == 1


def _draw_order(layer: LayerSpec) -> list[str]:
    """What one entity draws. A value that is later overridden is still drawn."""
    sprite, motion = layer.sprite, layer.motion
    steps = {
        "size": not isinstance(sprite, sprites.Bar | sprites.TextBlock),
        "aspect": isinstance(sprite, sprites.Rect) and sprite.aspect,
        "speed": not isinstance(motion, motions.Static | motions.Route),
        "reversed": isinstance(motion, motions.Drift) and motion.bidirectional,
        "direction": motion.type in ("bounce", "warp") or (isinstance(motion, motions.Wander) and motion.angle is None),
        "spread depth": isinstance(motion, motions.Warp),
        "start": isinstance(motion, motions.Route),
        "scatter_x scatter_y": isinstance(motion, motions.Route) and motion.scatter,
        "x y": not is_pinned(layer),
        "variant": isinstance(sprite, sprites.Emoji | sprites.Text) and len(sprite.variants) > 1,
        "phase": True,
        "alpha": layer.alpha,
        "pulse_phase": layer.pulse,
        "spin": isinstance(layer.spin, tuple),
        "spin_phase": layer.spin != 0,
        "grow_phase": layer.grow,
        "orbit_radius": isinstance(motion, motions.Orbit),
        "colour": isinstance(sprite, sprites.Shaped) and sprite.colors,
        "waves " * WAVE_SET_DRAWS: isinstance(motion, motions.Wander),
        "rotate": isinstance(layer.rotate, tuple),
    }
    return [name for names, is_drawn in steps.items() if is_drawn for name in names.split()]


class Draws:
    """A layer's stretch of the stream, by what each draw is for. `end` is where the next layer starts."""

    def __init__(self, layer: LayerSpec, count: int, seed: int, first: int) -> None:
        self.count = count
        self._order = _draw_order(layer)
        shared = WAVE_SET_DRAWS if isinstance(layer.motion, motions.Wander) else 0
        self.end = first + shared + count * len(self._order)
        stretch = splitmix32(seed, first, self.end - first)
        self.shared_waves = stretch[:shared, None]
        self._table = stretch[shared:].reshape(count, -1).T

    def __getitem__(self, name: str) -> F64:
        column: F64 = self._table[self._order.index(name)]
        return column

    def between(self, name: str, bounds: tuple[float, float] | float) -> F64:
        """Each entity's value in a range. A plain number is the same for all."""
        if isinstance(bounds, tuple):
            return bounds[0] + (bounds[1] - bounds[0]) * self[name]
        return np.full(self.count, float(bounds))

    def own_waves(self) -> F64:
        first = self._order.index("waves")
        return self._table[first : first + WAVE_SET_DRAWS]
