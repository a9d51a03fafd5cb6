"""Advice on the still text of a saver scene."""

from collections.abc import Iterator

import numpy as np

from render_farm.checks.advice import captions
from render_farm.checks.advice.advisory import Advisory
from render_farm.checks.advice.captions import Caption
from render_farm.checks.perception.viewer import Viewer
from render_farm.layers.saver.checks.facts import em_px, strings_of
from render_farm.layers.saver.checks.judged import JudgedLayer, JudgedScene
from render_farm.layers.saver.checks.model_advice import is_still_text
from render_farm.layers.saver.model import motions, sprites
from render_farm.layers.saver.model.spec import Ordered
from render_farm.layers.saver.stamps import encoded

# Glows are followed for this long, to find when they pass the text.
_WATCHED_MS, _WATCH_STEP_MS, _WATCHED_ENTITIES = 60_000, 250, 16
_MOST_PASSINGS = 4


def text_advice(judged: JudgedScene, viewer: Viewer) -> Iterator[Advisory]:
    texts = [
        (entry, caption) for entry in judged.entries if is_still_text(entry) for caption in _captions(judged, entry)
    ]
    yield from captions.placement_advice([caption for _, caption in texts])
    for entry, caption in texts:
        if isinstance(entry.spec.layout, Ordered):
            yield from captions.cell_advice(caption, judged.viewport.unit * entry.painter.transform.stretch)
        if caption.is_read:
            yield from captions.legibility_advice(caption, _contrasts(judged, entry, caption, viewer))


def _captions(judged: JudgedScene, entry: JudgedLayer) -> Iterator[Caption]:
    """None for a layer with no ink. Where strings take turns, a box holds all of them."""
    sprite, painter = entry.spec.sprite, entry.painter
    assert isinstance(sprite, sprites.Text | sprites.TextBlock)
    times_ms = [0.0]
    if isinstance(sprite, sprites.Text) and sprite.cycle:
        turn_ms = sprite.cycle.period / (entry.spec.clock.rate if entry.spec.clock else 1)
        times_ms = [turn_ms * (turn + 0.5) for turn in range(len(sprite.variants))]
    turns = np.array([painter.bounds(time_ms) for time_ms in times_ms])
    boxes = np.hstack([np.fmin.reduce(turns[..., :2]), np.fmax.reduce(turns[..., 2:])])
    if (inked := np.flatnonzero(np.isfinite(boxes).all(axis=1))).size:
        strings, frame = strings_of(painter, 0), (judged.viewport.width, judged.viewport.height)
        size_px, is_read = em_px(painter), sprite.role == "read"
        yield Caption(entry.path, [strings[i] for i in inked], boxes[inked], size_px, frame, entry.shown_s, is_read)


def _contrasts(
    judged: JudgedScene, entry: JudgedLayer, caption: Caption, viewer: Viewer
) -> Iterator[tuple[float, int, float]]:
    layer, sprite = entry.spec, entry.spec.sprite
    assert isinstance(sprite, sprites.Text | sprites.TextBlock)
    alpha = max(0, min(layer.alpha or (1,)) - (layer.pulse.amp if layer.pulse else 0))
    alpha *= entry.painter.opacity(0) * getattr(sprite, "opacity", 1)
    ink = np.array(encoded(sprite.color))
    behind = [
        other
        for other in judged.entries
        if not is_still_text(other)
        and other.shown_s & entry.shown_s
        and (other.index < entry.index or other.is_additive)
    ]
    passings = [passing for other in behind for passing in _passing(judged, other, caption)]
    for time_ms in {judged.time_ms, *(time_ms for _, time_ms in sorted(passings, reverse=True)[:_MOST_PASSINGS])}:
        batches = [other.painter.shapes(time_ms) for other in behind]
        # Keys stay as they are at the judged time, while entities move on.
        for index, ground in captions.grounds_behind(
            caption, viewer.screen(judged.over_ground(batches, judged.time_s))
        ):
            blends = {"lighter": ground + ink, "screen": ground + ink - ground * ink, "multiply": ground * ink}
            shown = ground + alpha * (blends.get(layer.blend or "", ink) - ground)
            yield float(captions.contrast_ratio(shown, ground).min()), index, time_ms / 1000


def _passing(judged: JudgedScene, glow: JudgedLayer, caption: Caption) -> Iterator[tuple[float, float]]:
    """If an additive layer has entities as large as a glyph: how bright they are, and when one is nearest the text."""
    entities, transform = glow.painter.entities, glow.painter.transform
    largest = np.argsort(-entities.base_size)[:_WATCHED_ENTITIES]
    largest = largest[entities.base_size[largest] * transform.stretch >= caption.em_px]
    if not glow.is_additive or isinstance(glow.spec.motion, motions.Static) or not len(largest):
        return
    watched_ms = min(_WATCHED_MS, 1000 * float(judged.duration_s or _WATCHED_MS))
    times_ms = np.repeat(np.arange(0, watched_ms, _WATCH_STEP_MS), len(largest))
    centres = transform.apply(np.stack(entities.position(times_ms, np.resize(largest, len(times_ms))), axis=1))
    low, high = caption.boxes[:, :2].min(axis=0), caption.boxes[:, 2:].max(axis=0)
    distances = np.hypot(*(centres - np.clip(centres, low, high)).T)
    yield max(glow.spec.alpha or (1,)) * glow.painter.opacity(0), float(times_ms[distances.argmin()])
