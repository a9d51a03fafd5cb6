"""Rules between a scene's fields. They read the document less its faulty values, so any member may be missing."""

from collections.abc import Iterator
from typing import Any

from render_farm.layers.saver.model.findings import Diagnostic, under
from render_farm.layers.saver.model.spec import DEFAULT_REFERENCE_PX, MAX_LINKED_ENTITIES, MAX_SCENE_ENTITIES
from render_farm.layers.saver.model.values import Json

_MAX_GROUPS = 16  # Not a limit of the field, since a morph joins the groups of two scenes.
_MAX_SPEED_PX = 4000
_MAX_SPREAD_PX = 500
_MAX_OFFSET, _MAX_OFFSET_PX = 2, 17280
_MIN_CLOCKED_PERIOD_MS = 1000
_SHAPED_KINDS = ("circle", "ring", "streak", "rect", "bar", "polygon", "stroke")


def entity_total(scene: Json) -> int:
    return sum(int(layer.get("count", 0)) for layer in scene.get("layers", []))


def check_rules(scene: Json) -> Iterator[Diagnostic]:
    layers, in_px = scene.get("layers", []), scene.get("units") == "px"
    if (total := entity_total(scene)) > MAX_SCENE_ENTITIES:
        yield Diagnostic(("layers",), f"the counts add up to {total}, and the limit is {MAX_SCENE_ENTITIES}")
    sprites = [layer.get("sprite", {}) for layer in layers]
    if in_px and any(sprite.get("kind") == "textBlock" for sprite in sprites):
        yield Diagnostic(("units",), 'must be "viewport" in a scene with a textBlock')
    if len(scene.get("groups", {})) > _MAX_GROUPS:
        yield Diagnostic(("groups",), f"must have at most {_MAX_GROUPS} entries")
    for name, group in scene.get("groups", {}).items():
        transform = group.get("transform", {})
        yield from under(("groups", name, "transform"), _offsets(transform, ("x", "y"), in_px))
        if transform.get("origin") == "anchor":
            yield Diagnostic(("groups", name, "transform", "origin"), 'must be "viewport": a group has no anchor')
    for index, layer in enumerate(layers):
        yield from under(("layers", index), [*_layer(layer, scene), *_timing(layer), *_links(layer), *_advice(layer)])
        yield from under(("layers", index, "motion"), _motion(layer.get("motion", {}), scene))
        yield from under(("layers", index, "sprite"), _palette(sprites[index]))
    if any(sprite.get("kind") == "polygon" for sprite in sprites):
        from render_farm.layers.saver.model.polygon_rules import check_polygons

        yield from check_polygons(layers)


def _offsets(holder: Json, names: tuple[str, str], in_px: bool) -> Iterator[Diagnostic]:
    limit = _MAX_OFFSET_PX if in_px else _MAX_OFFSET
    for name in names:
        if abs(holder.get(name, 0)) > limit:
            yield Diagnostic((name,), f"must be from -{limit} to {limit}")


def _layer(layer: Json, scene: Json) -> Iterator[Diagnostic]:
    in_px = scene.get("units") == "px"
    yield from under(("position",), _offsets(layer.get("position", {}), ("dx", "dy"), in_px))
    yield from under(("transform",), _offsets(layer.get("transform", {}), ("x", "y"), in_px))
    if "position" in layer and layer.get("count", 1) != 1 and not _is_ordered(layer):
        yield Diagnostic(("position",), "needs a count of 1, or a list or table layout")
    if "group" in layer and layer["group"] not in scene.get("groups", {}):
        yield Diagnostic(("group",), f'names {layer["group"]!r}, which is not in "groups"')


def _is_ordered(layer: Json) -> bool:
    return layer.get("layout", {}).get("type") in ("list", "table")


def _timing(layer: Json) -> Iterator[Diagnostic]:
    life, emit = layer.get("life", {}), layer.get("emit", {})
    if {"enter", "exit"} <= life.keys() and life["exit"] <= life["enter"]:
        yield Diagnostic(("life", "exit"), "must be later than life.enter")
    if {"every", "life"} <= emit.keys() and emit["life"] > emit["every"]:
        yield Diagnostic(("emit", "life"), "must be at most emit.every")
    if "clock" in layer:
        shortest = _MIN_CLOCKED_PERIOD_MS * layer["clock"].get("rate", 1)
        clocked = {("pulse",): layer, ("grow",): layer, ("sprite", "cycle"): layer.get("sprite", {})}
        for path, holder in clocked.items():
            if holder.get(path[-1], {}).get("period", shortest) < shortest:
                yield Diagnostic((*path, "period"), f"must be at least {shortest:g} under this clock, for flash safety")


def _links(layer: Json) -> Iterator[Diagnostic]:
    if (links := layer.get("links")) is None:
        return
    if layer.get("count", 0) > MAX_LINKED_ENTITIES:
        yield Diagnostic(("links",), f"needs a count of at most {MAX_LINKED_ENTITIES}")
    if links.get("mode") != "chain":
        for name in ("k", "maxDist"):
            if name not in links:
                yield Diagnostic(("links", name), 'is required, except in mode "chain"')
    elif links.get("falloff") and "maxDist" not in links:
        yield Diagnostic(("links", "maxDist"), "is required with falloff: it is where a link has faded out")


def _motion(motion: Json, scene: Json) -> Iterator[Diagnostic]:
    in_px, kind = scene.get("units") == "px", motion.get("type")
    unit_px = 1 if in_px else scene.get("referenceViewport", DEFAULT_REFERENCE_PX)
    speed = motion.get("speed")
    if speed and kind in ("drift", "rise", "bounce", "wander") and speed[1] > _MAX_SPEED_PX / unit_px:
        yield Diagnostic(("speed",), f"must be at most {_MAX_SPEED_PX / unit_px:.4g}, which is {_MAX_SPEED_PX} px/s")
    for name in ("meander", "scatter"):
        if motion.get(name, 0) > _MAX_SPREAD_PX / unit_px:
            yield Diagnostic((name,), f"must be at most {_MAX_SPREAD_PX / unit_px:.4g}, which is {_MAX_SPREAD_PX} px")
    if speed and max(map(abs, speed)) < 1 and (kind == "orbit" or (in_px and kind in ("drift", "rise", "bounce"))):
        units = "degrees" if kind == "orbit" else "pixels"
        yield Diagnostic(("speed",), f"is in {units} a second, so the layer will hardly move", "near-zero-speed")
    if (key := _parent_key(motion)) is not None:
        parent = next((layer for layer in scene["layers"] if layer.get("key") == key), None)
        if parent is None:
            yield Diagnostic(("center", "layer"), f"no layer has the key {key!r}")
        elif parent.get("count", 1) != 1:
            yield Diagnostic(("center", "layer"), f"the layer {key!r} must have a count of 1")
        elif _parent_key(parent.get("motion", {})) is not None:
            yield Diagnostic(("center", "layer"), f"the layer {key!r} must not itself orbit a layer")


def _parent_key(motion: Json) -> Any:
    return motion.get("center", {}).get("layer")


def _palette(sprite: Json) -> Iterator[Diagnostic]:
    if sprite.get("kind") in _SHAPED_KINDS and "color" not in sprite:
        yield Diagnostic(("color",), "is required")
    if "colorWeights" in sprite and len(sprite["colorWeights"]) != len(sprite.get("colors", [])):
        yield Diagnostic(("colorWeights",), 'needs "colors" with as many entries')


def _advice(layer: Json) -> Iterator[Diagnostic]:
    count, sprite, emit = layer.get("count"), layer.get("sprite", {}), layer.get("emit", {})
    if "position" in layer and layer.get("layout", {}).get("type") == "grid":
        yield Diagnostic(("layout",), "has no effect on a layer that position pins", "layout-with-position")
    for name in ("strings", "glyphs", "values"):
        if count and name in sprite and _is_ordered(layer) and len(sprite[name]) != count:
            yield Diagnostic(
                ("count",), f"is {count}, but there are {len(sprite[name])} {name}", "list-length-mismatch"
            )
    if count and count > 1 and emit.get("jitter") == 0 and "every" in emit:
        turn_ms = emit["every"] / count
        if emit.get("life", 0) > turn_ms:
            yield Diagnostic(
                ("emit", "life"), f"is over every / count = {turn_ms:g}, so events overlap", "emit-overlap"
            )
