"""The places on a text, a logo or a picture that particles start from or land on."""

from typing import NamedTuple

import numpy as np

from render_farm.core.arrays import Array
from render_farm.core.errors import InputError
from render_farm.core.picture import Size
from render_farm.drawing.particles.batch import INK_POINT
from render_farm.exact.hashes import uniform3
from render_farm.layers.sparks.model.effect import ParticleEffect
from render_farm.scene.kinds import class_of

# More particles than this share places, and stand round them.
_MOST_PLACES = 1 << 18
_RAGGEDNESS = 0.12


class InkSample(NamedTuple):
    """All in shares of the frame."""

    points: Array  # INK_POINTs. The first so many are evenly spread too, until they are swept.
    spacing: tuple[float, float]
    area: float
    run: int = 1  # How many particles in a row take the same place.

    def swept(self, way: tuple[float, float], count: int) -> "InkSample":
        """Places for `count` particles, in the order in which a ragged front crosses them."""
        run = -(-count // len(self.points))
        points = self.points[: -(-count // run)]
        along = points["place"][:, 0] * way[0] + points["place"][:, 1] * way[1]
        luck = uniform3(0, np.arange(len(points)), 0)[0] * (_RAGGEDNESS * np.ptp(along))
        return self._replace(points=points[np.argsort(along + luck, kind="stable")], run=run)


def sample_ink(effect: ParticleEffect, count: int, size: Size) -> InkSample:
    from render_farm.drawing.artwork.ink import ink_points

    layer = effect.ink
    assert layer is not None
    ink, placement = class_of(layer.kind, "system")(layer, size).ink()
    found = ink_points(ink, min(count, _MOST_PLACES))
    points = np.zeros(max(found.places.shape[1], 1), INK_POINT)
    if not found.spacing:
        raise InputError(f"the ink of the effect {effect.name!r} shows nothing")
    points["place"] = placement.apply(found.places.T) / size
    colours, own = np.ones((len(points), 4), np.float16), getattr(layer, "color", None)
    colours[:, :3] = found.colours_rec709.T if own is None or ink.has_colours else own
    points["colour"] = colours.view(np.uint32)
    across, down = (found.spacing * placement.stretch / side for side in size)
    return InkSample(points, (across, down), across * down * len(points))
