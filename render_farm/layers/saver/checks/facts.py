"""What the model says of each layer of a saver scene. Pixels are the scene's logical ones."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from render_farm.checks.perception.motion import SPAN_S, steps_motion
from render_farm.core.arrays import F64
from render_farm.drawing.text.fonts import parse_font
from render_farm.layers.saver.checks.cohesion import cohesion
from render_farm.layers.saver.links import LinkEdges, link_edges
from render_farm.layers.saver.model import sprites
from render_farm.layers.saver.model.spec import Links
from render_farm.layers.saver.painter import LayerPainter
from render_farm.layers.saver.player import ScenePlayer
from render_farm.layers.saver.typesetting import break_lines, reveal_progress


def places(painter: LayerPainter, time_ms: float) -> F64:
    return painter.transform.apply(painter.entities.at(time_ms).centre)


def drawn_links(painter: LayerPainter, links: Links, time_ms: float) -> tuple[LinkEdges, int]:
    """The edges, and how many there would be with no limit on their length."""
    count, (x, y) = painter.entities.count, painter.entities.at(time_ms).centre.T
    edges = link_edges(painter.spec, links, x, y, painter.viewport)
    return edges, len(edges.first) if links.mode == "chain" else min(count * links.k, count * (count - 1) // 2)


def strings_of(painter: LayerPainter, time_ms: float) -> list[str]:
    """What each entity of a text layer says."""
    sprite = painter.spec.sprite
    if isinstance(sprite, sprites.TextBlock):
        return [sprite.text] * painter.entities.count
    assert isinstance(sprite, sprites.Text)
    return [sprite.variants[variant] for variant in painter.entities.variant(time_ms)]


def em_px(painter: LayerPainter) -> float:
    """The size of a text layer's largest type."""
    sprite, viewport, size = painter.spec.sprite, painter.viewport, float(painter.entities.base_size.max())
    if isinstance(sprite, sprites.TextBlock):
        size = sprite.font_size * viewport.short_side
    elif isinstance(sprite, sprites.Text) and (written := parse_font(sprite.font).size_px) is not None:
        size = written if viewport.in_px else written * viewport.short_side / viewport.reference
    return size * painter.transform.stretch


def describe_layers(player: ScenePlayer, local_s: Fraction) -> Iterator[dict[str, Any]]:
    time_ms = float(local_s * 1000)
    (_, _, viewport, painters), later = player.moment(local_s), player.moment(local_s + SPAN_S).painters
    frame = viewport.width, viewport.height
    for painter, successor in zip(painters, later, strict=True):
        here, sprite = places(painter, time_ms), painter.spec.sprite
        there = places(successor, time_ms + float(SPAN_S * 1000))
        count = min(len(here), len(there))  # A key may change it.
        facts = {
            "kind": sprite.kind,
            "count": painter.entities.count,
            "centroid": (here.mean(axis=0) / frame).tolist(),
            "mean_alpha": float(painter.entities.at(time_ms).alpha.mean()) * painter.opacity(time_ms),
            "motion": steps_motion(here[:count], there[:count], frame),
            "form": cohesion(painter, time_ms)._asdict(),
        }
        if isinstance(sprite, sprites.Text | sprites.TextBlock):
            facts["text"] = _text(painter, time_ms)
        if painter.spec.links:
            facts["links"] = _network(*drawn_links(painter, painter.spec.links, time_ms), painter.entities.count)
        yield facts


def _text(painter: LayerPainter, time_ms: float) -> dict[str, Any]:
    sprite, strings = painter.spec.sprite, list(dict.fromkeys(strings_of(painter, time_ms)))
    facts = {"strings": strings, "count": painter.entities.count, "size_px": round(em_px(painter))}
    if isinstance(sprite, sprites.TextBlock) and sprite.reveal:
        lines = break_lines(sprite.text, sprite.font, sprite.max_width / sprite.font_size)
        facts["revealed"] = reveal_progress(sprite.reveal, lines, time_ms)
    return facts


def _network(edges: LinkEdges, expected: int, count: int) -> dict[str, int]:
    component = np.arange(count)
    for first, second in zip(edges.first, edges.second, strict=True):
        component[component == component[second]] = component[first]
    isolated = count - len(np.union1d(edges.first, edges.second))
    return {"drawn": len(edges.first), "expected": expected, "components": len(set(component)), "isolated": isolated}
