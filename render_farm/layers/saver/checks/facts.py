"""What the model says of each layer of a saver scene. Pixels are the scene's logical ones."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from render_farm.checks.perception.motion import SPAN_S, steps_motion
from render_farm.core.arrays import F64
from render_farm.drawing.text.fonts import parse_font
from render_farm.layers.saver.artist import Artist
from render_farm.layers.saver.checks.cohesion import cohesion
from render_farm.layers.saver.links import Edges, link_edges
from render_farm.layers.saver.model import sprites
from render_farm.layers.saver.model.spec import Links
from render_farm.layers.saver.performance import Performance
from render_farm.layers.saver.typesetting import break_lines, reveal_progress
from render_farm.layers.saver.viewport import Viewport


def places(artist: Artist, time_ms: float) -> F64:
    return artist.transform.apply(artist.entities.at(time_ms).centre)


def drawn_links(artist: Artist, links: Links, viewport: Viewport, time_ms: float) -> tuple[Edges, int]:
    """The edges, and how many there would be with no limit on their length."""
    count, (x, y) = artist.entities.count, artist.entities.at(time_ms).centre.T
    edges = link_edges(artist.spec, links, x, y, viewport)
    return edges, len(edges.first) if links.mode == "chain" else min(count * links.k, count * (count - 1) // 2)


def strings_of(artist: Artist, time_ms: float) -> list[str]:
    """What each entity of a text layer says."""
    sprite = artist.spec.sprite
    if isinstance(sprite, sprites.TextBlock):
        return [sprite.text] * artist.entities.count
    assert isinstance(sprite, sprites.Text)
    return [sprite.variants[variant] for variant in artist.entities.variant(time_ms)]


def em_px(artist: Artist, viewport: Viewport) -> float:
    """The size of a text layer's largest type."""
    sprite, size = artist.spec.sprite, float(artist.entities.base_size.max())
    if isinstance(sprite, sprites.TextBlock):
        size = sprite.font_size * viewport.short_side
    elif isinstance(sprite, sprites.Text) and (written := parse_font(sprite.font).size_px) is not None:
        size = written if viewport.in_px else written * viewport.short_side / viewport.reference
    return size * artist.transform.stretch


def describe_layers(performance: Performance, local_s: Fraction) -> Iterator[dict[str, Any]]:
    time_ms = float(local_s * 1000)
    (_, _, viewport, artists), later = performance.moment(local_s), performance.moment(local_s + SPAN_S).artists
    frame = viewport.width, viewport.height
    for artist, successor in zip(artists, later, strict=True):
        here, sprite = places(artist, time_ms), artist.spec.sprite
        there = places(successor, time_ms + float(SPAN_S * 1000))
        count = min(len(here), len(there))  # A key may change it.
        facts = {
            "kind": sprite.kind,
            "count": artist.entities.count,
            "centroid": (here.mean(axis=0) / frame).tolist(),
            "mean_alpha": float(artist.entities.at(time_ms).alpha.mean()) * artist.opacity(time_ms),
            "motion": steps_motion(here[:count], there[:count], frame),
            "form": cohesion(artist, time_ms)._asdict(),
        }
        if isinstance(sprite, sprites.Text | sprites.TextBlock):
            facts["text"] = _text(artist, viewport, time_ms)
        if artist.spec.links:
            facts["links"] = _network(*drawn_links(artist, artist.spec.links, viewport, time_ms), artist.entities.count)
        yield facts


def _text(artist: Artist, viewport: Viewport, time_ms: float) -> dict[str, Any]:
    sprite, strings = artist.spec.sprite, list(dict.fromkeys(strings_of(artist, time_ms)))
    facts = {"strings": strings, "count": artist.entities.count, "size_px": round(em_px(artist, viewport))}
    if isinstance(sprite, sprites.TextBlock) and sprite.reveal:
        lines = break_lines(sprite.text, sprite.font, sprite.max_width / sprite.font_size)
        facts["revealed"] = reveal_progress(sprite.reveal, lines, time_ms)
    return facts


def _network(edges: Edges, expected: int, count: int) -> dict[str, int]:
    component = np.arange(count)
    for first, second in zip(edges.first, edges.second, strict=True):
        component[component == component[second]] = component[first]
    isolated = count - len(np.union1d(edges.first, edges.second))
    return {"drawn": len(edges.first), "expected": expected, "components": len(set(component)), "isolated": isolated}
