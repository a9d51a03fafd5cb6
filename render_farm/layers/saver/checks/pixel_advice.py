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
from render_farm.layers.saver.checks.samples import Act, Role
from render_farm.layers.saver.model import motions
from render_farm.layers.saver.model.sequence import Schedule
from render_farm.layers.saver.model.spec import Fade

_LEAST_INK = 0.0005
_MOST_SPARSE_INK = 0.02
_MOST_ADDITIVE_INK = 1.0
# Alpha stops at 1, so shapes are thinned by this much before they are added up.
_INK_THINNING = 32
_SAMPLES_PER_LIFE, _MOST_SAMPLES = 4, 24
_CENTRED_ENTITIES, _CENTRED = 8, 0.2
_STRIP_WIDTH, _STRIP_GAP = 0.6, 0.02
_LARGEST_LUMA_JUMP = 0.5


def pixel_advice(act: Act, viewer: Viewer) -> Iterator[Advisory]:
    batches = [role.artist.shapes(act.time_ms) for role in act.roles]
    yield from _ink_advice(act, viewer)
    yield from _balance_advice(act, viewer, batches)
    for position, role in enumerate(act.roles):
        if role.spec.sprite.kind != "emoji":
            beneath = [
                shapes
                for other, shapes in zip(act.roles[:position], batches, strict=False)
                if other.shown_s & role.shown_s
            ]
            alone = viewer.light(act.alone([batches[position].styled(blend="source-over")]), transparent=True)
            ground = functools.partial(viewer.screen, act.staged(beneath, act.time_s))
            yield from contrast_advice(role.path, alone, ground, role.spec.blend)


def _ink(act: Act, viewer: Viewer, roles: Sequence[Role]) -> float:
    """Area times alpha, summed over shapes, as a share of the frame. What is emitted is averaged over its cycle."""
    batches = []
    for role in roles:
        emit = role.spec.emit
        count = min(math.ceil(_SAMPLES_PER_LIFE * emit.every / emit.life), _MOST_SAMPLES) if emit else 1
        for sample in range(count):
            shapes = role.artist.shapes(act.time_ms + (emit.every * sample / count if emit else 0))
            batches.append(shapes.styled(opacity=1 / (_INK_THINNING * count), blend="lighter"))
    return float(viewer.light(act.alone(batches), transparent=True)[..., 3].mean(dtype=np.float64)) * _INK_THINNING


def _ink_advice(act: Act, viewer: Viewer) -> Iterator[Advisory]:
    ink, density, layers = _ink(act, viewer, act.roles), act.spec.density, (*act.path, "layers")
    if ink < _LEAST_INK and density != "sparse" and act.path[-1:] != ("bed",):  # A bed may be all background.
        message = f"shapes cover {ink:.3%} of the frame, under {_LEAST_INK:.2%}"
        yield advisory("sparse-scene", layers, message, 'raise counts, sizes or alphas, or set density to "sparse"')
    if (density == "sparse" and ink > _MOST_SPARSE_INK) or (density == "dense" and ink < _LEAST_INK):
        message = f"it says {density}, but shapes cover {ink:.2%} of the frame"
        yield advisory("density-mismatch", (*act.path, "density"), message, "remove it, or change the layers to match")
    additive = [role for role in act.roles if role.is_additive]
    if additive and ink > _MOST_ADDITIVE_INK and (added := _ink(act, viewer, additive)) > _MOST_ADDITIVE_INK:
        frame = viewer.screen(act.staged([role.artist.shapes(act.time_ms) for role in act.roles], act.time_s))
        clipped = (frame.max(axis=-1) >= 0.995).mean()
        message = f"additive layers cover the frame {added:.1f} times over, and {clipped:.0%} of its pixels clip"
        yield advisory("additive-saturation", layers, message, "lower their alphas, sizes or counts")


def _roams(role: Role) -> bool:
    """Whether its entities leave the places where they start, which then say nothing of the picture's balance."""
    motion = role.spec.motion
    is_moon = isinstance(motion, motions.Orbit) and isinstance(motion.center, motions.Parent)
    return is_moon or isinstance(motion, motions.Bounce | motions.Warp | motions.Route)


def _is_in_strip(role: Role, axis: int) -> bool:
    low, high = (role.spec.region.x, role.spec.region.y)[axis]
    return high - low <= _STRIP_WIDTH + 1e-9 and min(low, 1 - high) <= _STRIP_GAP + 1e-9


def _balance_advice(act: Act, viewer: Viewer, batches: Sequence[Shapes]) -> Iterator[Advisory]:
    roles = [role for role in act.roles if not _roams(role)]
    if (total := sum(role.artist.entities.count for role in roles)) < _CENTRED_ENTITIES:
        return
    mean = np.concatenate([places(role.artist, 0) for role in roles]).mean(axis=0) / act.viewport[:2]
    if not (is_off := np.abs(mean - 0.5) > _CENTRED).any():
        return
    frame, ground = (viewer.screen(act.staged(shown, act.time_s)) for shown in (batches, []))
    centroid = LumaGrid.of(frame, ground).centroid
    if centroid is None or not (axes := np.flatnonzero(is_off & (np.abs(np.subtract(centroid, 0.5)) > _CENTRED))).size:
        return
    # A horizon or a margin is off-centre on purpose.
    if len(axes) == 1 and 2 * sum(role.artist.entities.count for role in roles if _is_in_strip(role, axes[0])) >= total:
        return
    message = f"the picture's weight lies at ({centroid[0]:.2f}, {centroid[1]:.2f})"
    yield advisory("off-center", (*act.path, "layers"), message, "move or widen the regions, or add a counterweight")


def boundary_advice(acts: Sequence[Act], viewer: Viewer) -> Iterator[Advisory]:
    """For a sequence's acts. A bed hides the backgrounds that could jump."""
    if len(acts) < 2 or acts[-1].bed:
        return
    probe = acts[0].probe
    segments = Schedule(probe.layer.scene).spec.segments
    for index, (before, after) in enumerate(itertools.pairwise(acts)):
        if not isinstance(segments[index].transition, Fade):
            ends = (before, before.duration_s or Fraction(0)), (after, Fraction(0))
            old, new = (luma(viewer.screen(act.staged([], time_s))).mean() for act, time_s in ends)
            if abs(new - old) > _LARGEST_LUMA_JUMP:
                message = f"the background's luma jumps from {old:.2f} to {new:.2f} at {float(after.start_s):g} s"
                path = (*probe.path, "segments", index, "transition")
                yield advisory("boundary-luminance-jump", path, message, "use a fade, or closer backgrounds")
