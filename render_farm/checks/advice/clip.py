"""Advice on a clip as a whole: its budgets, its highlights, whether it shows anything, and its seam."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from render_farm.checks.advice.advisory import Advisory, advisory
from render_farm.checks.perception.grid import DEFAULT_GRID, VISIBLE_LUMA, box_means
from render_farm.checks.perception.probe import LayerProbe, drawing_of, whole_drawing
from render_farm.checks.perception.viewer import Viewer, level_nits
from render_farm.core.clip import Clip
from render_farm.core.picture import REFERENCE_WHITE_NITS
from render_farm.delivery.settings import PQ_PEAK_NITS
from render_farm.exact.curves import roll_off
from render_farm.scene.model import Scene

_SAMPLES = 8
# Light that comes out within this share of the peak has no room left to get brighter.
_CRUSHED_SHARE_OF_PEAK, _MOST_CRUSHED = 0.95, 0.005
_MOST_SEAM = 0.002
_MOST_REPLAYED_S = 30


def watched_part(probes: Sequence[LayerProbe], clip: Clip) -> Clip:
    """A long clip of a layer that replays its history is judged by its opening."""
    if not any(probe.replays for probe in probes):
        return clip
    return replace(clip, frames=clip.frames[: math.ceil(_MOST_REPLAYED_S * clip.fps)])


def _sample_times_s(clip: Clip) -> list[Fraction]:
    """Spread by the golden ratio, so that they do not all fall between the beats of something regular."""
    numbers = {clip.frames[int((index + 0.5) * 0.618034 % 1 * len(clip.frames))] for index in range(_SAMPLES)}
    return [clip.time_of(number) for number in sorted(numbers)]


def absence_advice(probe: LayerProbe, end_s: Fraction) -> Iterator[Advisory]:
    appears_s, leaves_s = probe.span_s(end_s)
    if appears_s >= leaves_s:
        message = f"it is not there at any time before the scene ends, at {float(end_s):g} s"
        yield advisory("invisible-layer", probe.path, message, "start it earlier, or raise the duration")


def budget_advice(probe: LayerProbe, end_s: Fraction) -> Iterator[Advisory]:
    appears_s, leaves_s = probe.span_s(end_s)
    if appears_s < leaves_s:
        yield from probe.budget_advice(max(Fraction(0), probe.own_time_s(leaves_s) - Fraction(1, 1000)))


def light_advice(
    scene: Scene, probes: Sequence[LayerProbe], clip: Clip, peak_nits: float, viewer: Viewer
) -> Iterator[Advisory]:
    if not scene.finish and all(probe.judges_own_light for probe in probes):
        return
    drawn_nits = np.geomspace(REFERENCE_WHITE_NITS * 1.05, PQ_PEAK_NITS, 256)
    is_crushed = roll_off(drawn_nits, peak_nits, REFERENCE_WHITE_NITS) >= _CRUSHED_SHARE_OF_PEAK * peak_nits
    crushed_nits = drawn_nits[is_crushed.argmax()]
    shares, is_blank = {}, True
    for time_s in _sample_times_s(clip):
        level = level_nits(viewer.light(whole_drawing(scene, probes, time_s, "hdr")))
        shares[time_s] = float((level >= crushed_nits).mean())
        is_blank &= level.max() - level.min() < 1
    if is_blank:
        message = f"each of {len(shares)} frames spread over the clip is one flat colour"
        yield advisory(
            "sparse-scene", ("layers",), message, "see that the layers are in the frame, and in the clip's time"
        )
    if shares[worst_s := max(shares, key=shares.__getitem__)] > _MOST_CRUSHED:
        message = (
            f"{shares[worst_s]:.1%} of the frame at {float(worst_s):.2f} s is over {crushed_nits:,.0f} nits, "
            f"which a peak of {peak_nits:g} nits flattens"
        )
        yield advisory("highlights-crushed", ("layers",), message, "lower the exposure or the gain, or raise --peak")


def seam_advice(
    probes: Sequence[LayerProbe], start_s: Fraction, length_s: Fraction, viewer: Viewer
) -> Iterator[Advisory]:
    """A loop has no seam if the frame that would follow its last is its first. Each layer is moved on alone."""
    drawings = [drawing_of([probe], start_s) for probe in probes]
    first = viewer.screen([*itertools.chain(*drawings)])
    for index, probe in enumerate(probes):
        lapped = itertools.chain(*drawings[:index], drawing_of([probe], start_s + length_s), *drawings[index + 1 :])
        jumps = box_means(np.abs(viewer.screen([*lapped]) - first).max(axis=-1), DEFAULT_GRID)
        if (share := (jumps > VISIBLE_LUMA).mean()) > _MOST_SEAM:
            message = f"{share:.1%} of the frame jumps when the clip starts again after {float(length_s):g} s"
            fix = "make its motions and keys repeat in that time, or fade it out before the end"
            yield advisory("loop-seam", probe.path or ("layers",), message, fix)
