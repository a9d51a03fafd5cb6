"""Advice on a saver scene that is measured on its pixels."""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from render_farm.checks.advice.advisory import Advisory, advisory
from render_farm.checks.advice.contrast import contrast_advice
from render_farm.checks.perception.grid import LumaGrid
from render_farm.checks.perception.viewer import Viewer, luma
from render_farm.drawing.paint.shapes import Shapes
from render_farm.layers.saver.checks.facts import places
from render_farm.layers.saver.checks.judged import JudgedLayer, JudgedScene
from render_farm.layers.saver.model import motions
from render_farm.layers.saver.model.spec import FadeSpec

_LEAST_INK = 0.0005
_MOST_SPARSE_INK = 0.02
_MOST_ADDITIVE_INK = 1.0
# Alpha stops at 1, so shapes are thinned by this much before they are added up.
_INK_THINNING = 32
_SAMPLES_PER_LIFE, _MOST_SAMPLES = 4, 24
_CENTRED_ENTITIES, _CENTRED = 8, 0.2
_STRIP_WIDTH, _STRIP_GAP = 0.6, 0.02
_LARGEST_LUMA_JUMP = 0.5


def pixel_advice(judged: JudgedScene, viewer: Viewer) -> Iterator[Advisory]:
    batches = [entry.painter.shapes(judged.time_ms) for entry in judged.entries]
    yield from _ink_advice(judged, viewer)
    yield from _balance_advice(judged, viewer, batches)
    for position, entry in enumerate(judged.entries):
        if entry.spec.sprite.kind != "emoji":
            beneath = [
                shapes
                for other, shapes in zip(judged.entries[:position], batches, strict=False)
                if other.shown_s & entry.shown_s
            ]
            alone = viewer.light(judged.alone([batches[position].styled(blend="source-over")]), transparent=True)
            ground = functools.partial(viewer.screen, judged.over_ground(beneath, judged.time_s))
            yield from contrast_advice(entry.path, alone, ground, entry.spec.blend)


def _ink(judged: JudgedScene, viewer: Viewer, entries: Sequence[JudgedLayer]) -> float:
    """Area times alpha, summed over shapes, as a share of the frame. What is emitted is averaged over its cycle."""
    batches = []
    for entry in entries:
        emit = entry.spec.emit
        count = min(math.ceil(_SAMPLES_PER_LIFE * emit.every / emit.life), _MOST_SAMPLES) if emit else 1
        for sample in range(count):
            shapes = entry.painter.shapes(judged.time_ms + (emit.every * sample / count if emit else 0))
            batches.append(shapes.styled(opacity=1 / (_INK_THINNING * count), blend="lighter"))
    return float(viewer.light(judged.alone(batches), transparent=True)[..., 3].mean(dtype=np.float64)) * _INK_THINNING


def _ink_advice(judged: JudgedScene, viewer: Viewer) -> Iterator[Advisory]:
    ink, density, layers = _ink(judged, viewer, judged.entries), judged.spec.density, (*judged.path, "layers")
    if ink < _LEAST_INK and density != "sparse" and judged.path[-1:] != ("bed",):  # A bed may be all background.
        message = f"shapes cover {ink:.3%} of the frame, under {_LEAST_INK:.2%}"
        yield advisory("sparse-scene", layers, message, 'raise counts, sizes or alphas, or set density to "sparse"')
    if (density == "sparse" and ink > _MOST_SPARSE_INK) or (density == "dense" and ink < _LEAST_INK):
        message = f"it says {density}, but shapes cover {ink:.2%} of the frame"
        yield advisory(
            "density-mismatch", (*judged.path, "density"), message, "remove it, or change the layers to match"
        )
    additive = [entry for entry in judged.entries if entry.is_additive]
    if additive and ink > _MOST_ADDITIVE_INK and (added := _ink(judged, viewer, additive)) > _MOST_ADDITIVE_INK:
        frame = viewer.screen(
            judged.over_ground([entry.painter.shapes(judged.time_ms) for entry in judged.entries], judged.time_s)
        )
        clipped = (frame.max(axis=-1) >= 0.995).mean()
        message = f"additive layers cover the frame {added:.1f} times over, and {clipped:.0%} of its pixels clip"
        yield advisory("additive-saturation", layers, message, "lower their alphas, sizes or counts")


def _roams(entry: JudgedLayer) -> bool:
    """Whether its entities leave the places where they start, which then say nothing of the picture's balance."""
    motion = entry.spec.motion
    is_moon = isinstance(motion, motions.Orbit) and isinstance(motion.center, motions.Parent)
    return is_moon or isinstance(motion, motions.BounceMotion | motions.Warp | motions.Route)


def _is_in_strip(entry: JudgedLayer, axis: int) -> bool:
    low, high = (entry.spec.region.x, entry.spec.region.y)[axis]
    return high - low <= _STRIP_WIDTH + 1e-9 and min(low, 1 - high) <= _STRIP_GAP + 1e-9


def _balance_advice(judged: JudgedScene, viewer: Viewer, batches: Sequence[Shapes]) -> Iterator[Advisory]:
    entries = [entry for entry in judged.entries if not _roams(entry)]
    if (total := sum(entry.painter.entities.count for entry in entries)) < _CENTRED_ENTITIES:
        return
    mean = np.concatenate([places(entry.painter, 0) for entry in entries]).mean(axis=0) / judged.viewport[:2]
    if not (is_off := np.abs(mean - 0.5) > _CENTRED).any():
        return
    frame, ground = (viewer.screen(judged.over_ground(shown, judged.time_s)) for shown in (batches, []))
    centroid = LumaGrid.of(frame, ground).centroid
    if centroid is None or not (axes := np.flatnonzero(is_off & (np.abs(np.subtract(centroid, 0.5)) > _CENTRED))).size:
        return
    # A horizon or a margin is off-centre on purpose.
    if (
        len(axes) == 1
        and 2 * sum(entry.painter.entities.count for entry in entries if _is_in_strip(entry, axes[0])) >= total
    ):
        return
    message = f"the picture's weight lies at ({centroid[0]:.2f}, {centroid[1]:.2f})"
    yield advisory("off-center", (*judged.path, "layers"), message, "move or widen the regions, or add a counterweight")


def boundary_advice(scenes: Sequence[JudgedScene], viewer: Viewer) -> Iterator[Advisory]:
    """For a sequence's scenes. A bed hides the backgrounds that could jump."""
    if len(scenes) < 2 or scenes[-1].bed:
        return
    probe = scenes[0].probe
    segments = probe.system.schedule.spec.segments
    for before, after in itertools.pairwise(scenes):
        if not isinstance(segments[index := before.path[-2]].transition, FadeSpec):
            ends = (before, end_s := before.duration_s or Fraction(0)), (after, Fraction(0))
            old, new = (luma(viewer.screen(judged.over_ground([], time_s))).mean() for judged, time_s in ends)
            if abs(new - old) > _LARGEST_LUMA_JUMP:
                message = (
                    f"the background's luma jumps from {old:.2f} to {new:.2f} at {float(before.start_s + end_s):g} s"
                )
                path = (*probe.path, "segments", index, "transition")
                yield advisory("boundary-luminance-jump", path, message, "use a fade, or closer backgrounds")
