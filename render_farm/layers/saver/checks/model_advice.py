"""Advice on a saver scene that needs no pixels."""

from collections.abc import Iterator

import numpy as np

from render_farm.checks.advice.advisory import Advisory, advisory
from render_farm.layers.saver.checks.cohesion import cohesion
from render_farm.layers.saver.checks.facts import drawn_links
from render_farm.layers.saver.checks.judged import JudgedLayer, JudgedScene
from render_farm.layers.saver.model import motions, sprites
from render_farm.layers.saver.sprites import follows_heading
from render_farm.layers.saver.stream import Draws

_MOST_ENTITIES = 500
_FAINTEST_DOT = 0.05  # Radius in pixels, times alpha.
_SEAMED_ENTITIES, _SEAMED_ALPHA = 6, 0.45
_FLOCK_ENTITIES = 20
_ALIKE_ENTITIES, _ALIKE_SPEED = 3, 0.05
_LEAST_LINKS = 0.1
_MOST_TEXT = 0.8

_SEAM_FIXES = {
    "soft": "turn soft off",
    "feather": "set feather to 0",
    "blend": "remove the blend",
    "alpha": "set alpha to [1, 1] and mix the colour instead",
    "pulse": "remove the pulse",
    "colors": "give the layer one colour",
}


def is_still_text(entry: JudgedLayer) -> bool:
    is_text = isinstance(entry.spec.sprite, sprites.Text | sprites.TextBlock)
    return is_text and isinstance(entry.spec.motion, motions.Static)


def model_advice(judged: JudgedScene) -> Iterator[Advisory]:
    entries = judged.entries
    total = sum(entry.painter.entities.count for entry in entries)
    if total > _MOST_ENTITIES and judged.spec.density != "dense":
        message = f"{total} entities, over {_MOST_ENTITIES}, may read as noise"
        yield advisory("dense-scene", (*judged.path, "layers"), message, 'lower the counts, or set density to "dense"')
    is_frozen = all(isinstance(entry.spec.motion, motions.Static) for entry in entries)
    if entries and is_frozen and (texts := sum(map(is_still_text, entries))) >= _MOST_TEXT * len(entries):
        message = f"nothing moves, and {texts} of {len(entries)} layers are text"
        yield advisory("text-heavy", (*judged.path, "layers"), message, "add a moving layer behind the text")
    for entry in entries:
        yield from _looks(judged, entry)
        yield from _moves(entry, judged.painters[entry.index].entities.draws)


def _looks(judged: JudgedScene, entry: JudgedLayer) -> Iterator[Advisory]:
    layer, sprite, count = entry.spec, entry.spec.sprite, entry.painter.entities.count
    alpha = layer.alpha or (1, 1)
    if isinstance(sprite, sprites.Circle):
        radius_px = max(sprite.radius) * judged.viewport.unit
        if radius_px * max(alpha) < _FAINTEST_DOT:
            message = f"its largest dot is {radius_px:.2g} px in radius at alpha {max(alpha):g}, too faint to see"
            yield advisory("invisible-layer", entry.path, message, "raise the radius or the alpha")
    if count >= _SEAMED_ENTITIES and sum(alpha) / 2 >= _SEAMED_ALPHA and not entry.is_additive:
        overlap, cause, reads = cohesion(entry.painter, judged.time_ms)
        if reads == "seamed" and cause:
            message = f"{overlap:.0%} of its outlines lie inside one another, and show as seams ({cause})"
            yield advisory("overlap-seams", entry.path, message, f"{_SEAM_FIXES[cause]}, or spread the shapes out")
    if layer.links and layer.links.mode != "chain":
        edges, expected = drawn_links(entry.painter, layer.links.model_copy(update={"mode": "nearest"}), 0)
        if len(edges.first) < _LEAST_LINKS * expected:
            message = f"only {len(edges.first)} of {expected} links are short enough to be drawn"
            yield advisory("link-starvation", (*entry.path, "links"), message, "raise maxDist, or the count")


def _moves(entry: JudgedLayer, draws: Draws) -> Iterator[Advisory]:
    layer, motion, count = entry.spec, entry.spec.motion, entry.painter.entities.count
    if isinstance(motion, motions.Static):
        if layer.trail:
            fix = "give the layer a motion, or remove the trail"
            yield advisory("trail-on-static", (*entry.path, "trail"), "what stands still leaves no trail", fix)
        if follows_heading(layer.sprite) and not np.any(layer.spin):
            message = f"a {layer.sprite.kind} that points along its motion has none, so all lie the same way"
            yield advisory("streak-on-static", (*entry.path, "sprite"), message, "give the layer a motion or a spin")
    if isinstance(motion, motions.Wander) and motion.coherence == 1 and count >= _FLOCK_ENTITIES:
        message = f"all {count} entities sway in lockstep"
        yield advisory("full-coherence", (*entry.path, "motion", "coherence"), message, "lower it to about 0.7")
    if isinstance(motion, motions.Travel | motions.BounceMotion) and count >= _ALIKE_ENTITIES:
        speeds = draws.between("speed", motion.speed)
        if (mean := speeds.mean()) and np.abs(speeds - mean).max() <= _ALIKE_SPEED * mean:
            message = f"all {count} entities move at the same speed, which looks flat"
            yield advisory("uniform-motion", (*entry.path, "motion", "speed"), message, "widen the range of speeds")
