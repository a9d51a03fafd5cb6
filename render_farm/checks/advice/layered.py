"""Advice on the text, SVG and image layers of a scene, at the moments when they are at rest."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from render_farm.checks.advice import captions
from render_farm.checks.advice.advisory import Advisory
from render_farm.checks.advice.captions import Caption
from render_farm.checks.advice.contrast import contrast_advice
from render_farm.checks.perception.players import Player, drawing_of
from render_farm.checks.perception.stills import STILL_KINDS, ink_box
from render_farm.checks.perception.viewer import Viewer, encoded
from render_farm.drawing.paint.painting import Painting
from render_farm.exact.colour import srgb_to_linear

_MOST_RESTS = 4


def layered_advice(players: Sequence[Player], start_s: Fraction, end_s: Fraction, viewer: Viewer) -> Iterator[Advisory]:
    rests_s = {}
    for player in players:
        appears_s, leaves_s = player.span_s(end_s)
        if player.layer.kind in STILL_KINDS and max(start_s, appears_s) < leaves_s:
            rests_s[player] = _rests_s(player, max(start_s, appears_s), leaves_s)
    texts = [player for player in rests_s if player.layer.kind == "text"]
    placements: dict[tuple[str, str], Advisory] = {}  # What holds at several moments is said once.
    for time_s in sorted({time_s for player in texts for time_s in rests_s[player]}):
        settled = [
            caption for player in texts if not _is_gliding(player, time_s) for caption in _caption(player, time_s)
        ]
        placements = {(item.code, item.path): item for item in captions.placement_advice(settled)} | placements
    yield from placements.values()
    for player, times_s in rests_s.items():
        below = players[: players.index(player)]
        if times_s and player in texts:
            behind = [other for other in below if other.layer.kind != "text"]
            ratios = (ratio for time_s in times_s for ratio in _contrasts(player, behind, time_s, viewer))
            yield from captions.legibility_advice(next(_caption(player, times_s[0])), ratios)
        elif times_s:
            alone = viewer.light(player.draw(times_s[0]), transparent=True)
            ground = functools.partial(viewer.screen, drawing_of(below, times_s[0]))
            yield from contrast_advice(player.path, alone, ground, player.layer.blend)


def _is_gliding(player: Player, time_s: Fraction) -> bool:
    return any(start_s <= time_s < end_s for start_s, end_s in player.glides_s())


def _rests_s(player: Player, start_s: Fraction, end_s: Fraction) -> list[Fraction]:
    """The middles of its longest stretches with no key running, in which it is shown and not out in the wings."""
    marks_s = {start_s, end_s, *(time_s for glide in player.glides_s() for time_s in glide if start_s < time_s < end_s)}
    stretches = sorted(itertools.pairwise(sorted(marks_s)), key=lambda stretch: stretch[0] - stretch[1])
    middles_s = [middle_s for first, last in stretches if not _is_gliding(player, middle_s := (first + last) / 2)]
    boxes = {time_s: box for time_s in middles_s[: 4 * _MOST_RESTS] if (box := ink_box(player, time_s))}
    width, height = player.size
    in_frame = [time_s for time_s, box in boxes.items() if box[0] < width and box[1] < height and min(box[2:]) > 0]
    return (in_frame or list(boxes))[:_MOST_RESTS]


def _caption(player: Player, time_s: Fraction) -> Iterator[Caption]:
    if box := ink_box(player, time_s):
        em_px, boxes = player.describe(time_s)["em_px"], np.array([box])
        yield Caption(player.path, [player.layer.text], boxes, em_px, player.size, frozenset([time_s]), True, True)


def _contrasts(
    player: Player, behind: Sequence[Player], time_s: Fraction, viewer: Viewer
) -> Iterator[tuple[float, int, float]]:
    (caption,), painting = _caption(player, time_s), player.draw(time_s)[0]
    assert isinstance(painting, Painting)
    layer = player.system.layer  # With its keyed values.
    for index, ground in captions.grounds_behind(caption, viewer.screen(drawing_of(behind, time_s))):
        under = srgb_to_linear(ground)
        letters, border = (
            encoded(under + painting.opacity * (np.multiply(colour, painting.gain) - under))
            for colour in (layer.color, layer.outline_color)
        )
        ratios = captions.contrast_ratio(letters, ground)
        if layer.outline:
            ratios = np.maximum(ratios, captions.contrast_ratio(letters, border))
        yield float(ratios.min()), index, round(float(time_s), 2)
