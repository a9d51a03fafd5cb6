"""Entrances and exits: how a layer, or a piece of text, stands while it comes or goes."""

from fractions import Fraction
from typing import NamedTuple

from render_farm.core.clip import as_written
from render_farm.exact.easing import Bezier, EaseName, eased
from render_farm.scene.layer import Layer, Transition

WAYS = {"right": (1, 0), "down": (0, 1), "left": (-1, 0), "up": (0, -1)}

_USUAL_EASES: dict[str, EaseName | Bezier] = {
    "fade": "smooth",
    "slide": (0.2, 0.8, 0.2, 1.0),
    "pop": "back",
    "wipe": "in-out",
}
_USUAL_STAGGERS_S = {"letter": 0.03, "word": 0.1, "line": 0.2}


class Pose(NamedTuple):
    opacity: float = 1.0
    scale: float = 1.0
    shift_px: tuple[float, float] = (0.0, 0.0)
    wiped: float = 1.0  # The share that shows,
    wipe_way: str = "right"  # whose edge faces this way.

    def then(self, other: "Pose") -> "Pose":
        """Both at once, as when an exit starts before the entrance is over."""
        shift_px = self.shift_px[0] + other.shift_px[0], self.shift_px[1] + other.shift_px[1]
        wipe = min((self.wiped, self.wipe_way), (other.wiped, other.wipe_way))
        return Pose(self.opacity * other.opacity, self.scale * other.scale, shift_px, *wipe)


AT_REST = Pose()


class Passage(NamedTuple):
    """A layer's entrance or its exit, over a number of pieces."""

    transition: Transition
    is_exit: bool
    edge_s: Fraction  # The layer's start, or its end.
    pieces: int

    @property
    def _stagger_s(self) -> Fraction:
        given, by = self.transition.stagger, self.transition.by
        return as_written(_USUAL_STAGGERS_S.get(by or "", 0) if given is None else given)

    @property
    def span_s(self) -> tuple[Fraction, Fraction]:
        """In the scene's time."""
        length_s = as_written(self.transition.over) + self._stagger_s * max(self.pieces - 1, 0)
        return (self.edge_s - length_s, self.edge_s) if self.is_exit else (self.edge_s, self.edge_s + length_s)

    def is_running(self, time_s: Fraction) -> bool:
        return time_s >= self.span_s[0] if self.is_exit else time_s < self.span_s[1]

    def poses(self, time_s: Fraction, short_side_px: float, usual_distance_px: float) -> list[Pose]:
        """Of each piece."""
        given, over_s, stagger_s = self.transition.distance, self.transition.over, float(self._stagger_s)
        since_s = float(time_s - self.span_s[0])
        distance_px = usual_distance_px if given is None else given * short_side_px
        lags_s = (since_s - index * stagger_s for index in range(self.pieces))
        times = (min(max(lag_s / over_s, 0.0), 1.0) if over_s else float(lag_s >= 0) for lag_s in lags_s)
        return [self._pose(1 - time if self.is_exit else time, distance_px) for time in times]

    def _pose(self, time: float, distance_px: float) -> Pose:
        """`time` runs from 0, gone, to 1, in place."""
        kind, toward, ease = self.transition.kind, self.transition.toward, self.transition.ease
        progress = eased(ease or _USUAL_EASES[kind], time)
        share = min(max(progress, 0.0), 1.0)
        if time == 1:
            return AT_REST
        if kind == "slide":
            x, y = WAYS[toward or "up"]
            gone_px = (1 - progress) * distance_px * (1 if self.is_exit else -1)
            return Pose(eased("smooth", 1.6 * time), shift_px=(x * gone_px, y * gone_px))
        if kind == "pop":
            return Pose(eased("smooth", 4 * time), scale=max(progress, 0.0))
        if kind == "fade":
            return Pose(share)
        way = list(WAYS).index(toward or "right") + 2 * self.is_exit  # What an exit leaves is on the far side.
        return Pose(float(share > 0), wiped=share, wipe_way=list(WAYS)[way % 4])


def passages_of(layer: Layer) -> list[Passage]:
    edges = (layer.enter, False, layer.start), (layer.exit, True, layer.end or 0.0)
    return [
        Passage(transition, is_exit, as_written(edge), (layer.piece_count(transition.by) or 0) if transition.by else 1)
        for transition, is_exit, edge in edges
        if transition
    ]
