"""Advice on the text, SVG and image layers of a scene, at the moments when they are at rest."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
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

# How many moments are looked at: in pixels for each layer, and in boxes for all the texts together.
_MOST_RESTS, _MOST_MEETINGS = 4, 64


def layered_advice(players: Sequence[Player], start_s: Fraction, end_s: Fraction, viewer: Viewer) -> Iterator[Advisory]:
    rests_s = {}
    for player in players:
        appears_s, leaves_s = player.span_s(end_s)
        if player.layer.kind in STILL_KINDS and max(start_s, appears_s) < leaves_s:
            rests_s[player] = _rests_s(player, max(start_s, appears_s), leaves_s)
    texts = [player for player in rests_s if player.layer.kind == "text"]
    yield from _placement_advice({player: rests_s[player] for player in texts}, start_s, end_s)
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


def _placement_advice(rests_s: dict[Player, list[Fraction]], start_s: Fraction, end_s: Fraction) -> Iterable[Advisory]:
    """What holds at several moments is said once."""
    found: dict[tuple[str, str], Advisory] = {}
    meetings_s = _middles_s(list(rests_s), start_s, end_s)[:_MOST_MEETINGS]
    for time_s in sorted({*meetings_s, *itertools.chain(*rests_s.values())}):
        settled = (
            player
            for player, own_s in rests_s.items()
            if time_s in own_s or (not _is_gliding(player, time_s) and _is_in_frame(player, time_s))
        )
        advice = captions.placement_advice([caption for player in settled for caption in _caption(player, time_s)])
        found = {(item.code, item.path): item for item in advice} | found
    return found.values()


def _is_gliding(player: Player, time_s: Fraction) -> bool:
    return any(start_s <= time_s < end_s for start_s, end_s in player.glides_s())


def _is_in_frame(player: Player, time_s: Fraction) -> bool:
    box = ink_box(player, time_s)
    return box is not None and box[0] < player.size.width and box[1] < player.size.height and min(box[2:]) > 0


def _middles_s(players: Sequence[Player], start_s: Fraction, end_s: Fraction) -> list[Fraction]:
    """The middle of each stretch in which no player comes, goes, or starts or ends a key, the longest first."""
    spans_s = (span_s for player in players for span_s in (player.span_s(end_s), *player.glides_s()))
    marks_s = {start_s, end_s, *(time_s for span_s in spans_s for time_s in span_s if start_s < time_s < end_s)}
    stretches = sorted(itertools.pairwise(sorted(marks_s)), key=lambda stretch: stretch[0] - stretch[1])
    return [(first + last) / 2 for first, last in stretches]


def _rests_s(player: Player, start_s: Fraction, end_s: Fraction) -> list[Fraction]:
    """When it is shown with no key running. Waiting outside the frame counts only if it never comes in."""
    still_s = (
        time_s for time_s in _middles_s([player], start_s, end_s)[:_MOST_MEETINGS] if not _is_gliding(player, time_s)
    )
    shown_s = [time_s for time_s in still_s if ink_box(player, time_s)]
    return ([time_s for time_s in shown_s if _is_in_frame(player, time_s)] or shown_s)[:_MOST_RESTS]


def _caption(player: Player, time_s: Fraction) -> Iterator[Caption]:
    if box := ink_box(player, time_s):
        em_px, boxes = player.describe(time_s)["em_px"], np.array([box])
        text, shown_s = player.layer.text, frozenset([time_s])
        yield Caption(player.path, [text], boxes, em_px, player.size, shown_s, is_read=True, is_fitted=True)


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
