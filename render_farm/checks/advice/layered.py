"""Advice on the still layers of a scene, at the moments when they are at rest."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from render_farm.checks.advice import captions
from render_farm.checks.advice.advisory import Advisory
from render_farm.checks.perception.probe import LayerProbe
from render_farm.checks.perception.stills import ink_box
from render_farm.checks.perception.viewer import Viewer

# How many moments are looked at: in pixels for each layer, and in boxes for all the texts together.
_MOST_RESTS, _MOST_MEETINGS = 4, 64


def layered_advice(
    probes: Sequence[LayerProbe], start_s: Fraction, end_s: Fraction, viewer: Viewer
) -> Iterator[Advisory]:
    rests_s = {}
    for probe in probes:
        appears_s, leaves_s = probe.span_s(end_s)
        if probe.is_still and max(start_s, appears_s) < leaves_s:
            rests_s[probe] = _rests_s(probe, max(start_s, appears_s), leaves_s)
    yield from _placement_advice({probe: rests_s[probe] for probe in rests_s if probe.is_text}, start_s, end_s)
    for probe, times_s in rests_s.items():
        yield from probe.rest_advice(times_s, probes[: probes.index(probe)], viewer) if times_s else ()


def _placement_advice(
    rests_s: dict[LayerProbe, list[Fraction]], start_s: Fraction, end_s: Fraction
) -> Iterable[Advisory]:
    """What holds at several moments is said once."""
    found: dict[tuple[str, str], Advisory] = {}
    meetings_s = _middles_s(list(rests_s), start_s, end_s)[:_MOST_MEETINGS]
    for time_s in sorted({*meetings_s, *itertools.chain(*rests_s.values())}):
        settled = (
            probe
            for probe, own_s in rests_s.items()
            if time_s in own_s or (not _is_gliding(probe, time_s) and _is_in_frame(probe, time_s))
        )
        advice = captions.placement_advice([caption for probe in settled for caption in probe.caption(time_s)])
        found = {(item.code, item.path): item for item in advice} | found
    return found.values()


def _is_gliding(probe: LayerProbe, time_s: Fraction) -> bool:
    return any(start_s <= time_s < end_s for start_s, end_s in probe.glides_s())


def _is_in_frame(probe: LayerProbe, time_s: Fraction) -> bool:
    box = ink_box(probe, time_s)
    return box is not None and box[0] < probe.size.width and box[1] < probe.size.height and min(box[2:]) > 0


def _middles_s(probes: Sequence[LayerProbe], start_s: Fraction, end_s: Fraction) -> list[Fraction]:
    """The middle of each stretch in which no probe comes, goes, or starts or ends a key, the longest first."""
    spans_s = (span_s for probe in probes for span_s in (probe.span_s(end_s), *probe.glides_s()))
    marks_s = {start_s, end_s, *(time_s for span_s in spans_s for time_s in span_s if start_s < time_s < end_s)}
    stretches = sorted(itertools.pairwise(sorted(marks_s)), key=lambda stretch: stretch[0] - stretch[1])
    return [(first + last) / 2 for first, last in stretches]


def _rests_s(probe: LayerProbe, start_s: Fraction, end_s: Fraction) -> list[Fraction]:
    """When it is shown with no key running. Waiting outside the frame counts only if it never comes in."""
    still_s = (
        time_s for time_s in _middles_s([probe], start_s, end_s)[:_MOST_MEETINGS] if not _is_gliding(probe, time_s)
    )
    shown_s = [time_s for time_s in still_s if ink_box(probe, time_s)]
    return ([time_s for time_s in shown_s if _is_in_frame(probe, time_s)] or shown_s)[:_MOST_RESTS]
