"""Which of a polygon's fields go together, and the point budgets of path drawings."""

from collections.abc import Generator, Iterator

from render_farm.drawing.outlines.flatten import flatten
from render_farm.drawing.outlines.paths import parse_path
from render_farm.layers.saver.fills import fill_point_count, line_point_count
from render_farm.layers.saver.model.findings import Diagnostic, under
from render_farm.layers.saver.model.values import Json
from render_farm.scene.keyframes import ValuePath

MAX_PATH_POINTS = 4096
MAX_SCENE_POINTS = 16384

_UNIT_BOX_REACH = 1.0001


def check_polygons(layers: list[Json]) -> Iterator[Diagnostic]:
    total = 0
    for index, layer in enumerate(layers):
        sprite, place = layer.get("sprite", {}), ("layers", index, "sprite")
        if sprite.get("kind") != "polygon":
            continue
        yield from under(place, _forms(sprite))
        parts: dict[ValuePath, Json] = {
            (*place, "parts", number): part for number, part in enumerate(sprite.get("parts", []))
        }
        for path, part in (parts or {place: sprite}).items():
            if "path" in part and total <= MAX_SCENE_POINTS:
                total += layer.get("count", 1) * (yield from _part(part, path))
    if total > MAX_SCENE_POINTS:
        message = f"path drawings flatten to {total:g} points or more, times count; the limit is {MAX_SCENE_POINTS}"
        yield Diagnostic(("layers",), message)


def _forms(sprite: Json) -> Iterator[Diagnostic]:
    forms = [name for name in ("parts", "path", "points", "sides") if name in sprite]
    for extra in forms[1:]:
        yield Diagnostic((extra,), f'cannot go with "{forms[0]}"')
    if "parts" in sprite:
        for name in ("gradient", "stroke", "fill", "fillRule"):
            if name in sprite:
                yield Diagnostic((name,), 'cannot go with "parts": put it on a part')
    elif "path" not in sprite:
        for name in ("gradient", "stroke", "fill", "span", "origin"):
            if name in sprite:
                yield Diagnostic(("span" if name == "origin" else name,), f'{name} needs "path" or "parts"')
        if "fillRule" in sprite:
            yield Diagnostic(("fillRule",), 'is ignored without "path" or "parts"', "unknown-property")


def _part(part: Json, place: ValuePath) -> Generator[Diagnostic, None, int]:
    """Returns the points that the part counts against the scene's budget."""
    is_filled = part.get("fill", True)
    if not is_filled and "stroke" not in part:
        yield Diagnostic((*place, "fill"), "is false, which needs a stroke")
    latest = 0.0
    for number, stop in enumerate(part.get("gradient", {}).get("stops", [])):
        if stop.get("at", latest) < latest:
            yield Diagnostic((*place, "gradient", "stops", number, "at"), "must not be below the stop before")
        latest = stop.get("at", latest)
    points, fault = _measure(part, is_filled)
    if fault:
        yield Diagnostic((*place, "path"), fault)
    return points


def _measure(part: Json, is_filled: bool) -> tuple[int, str | None]:
    """A faulty path counts too, so that a scene far over the budget is refused before all of it is flattened."""
    try:
        path = parse_path(part["path"])
    except ValueError as error:
        return 0, str(error)
    rings, lines = flatten(path)
    if not (rings if is_filled else lines):
        return 0, "needs at least 3 points to be filled" if is_filled else "has no line to stroke"
    points = line_point_count(path)
    fill_points = fill_point_count(path, part.get("fillRule", "auto")) if is_filled and points <= MAX_PATH_POINTS else 0
    if (most := max(points, fill_points)) > MAX_PATH_POINTS:
        return most, f"flattens to {most} points, and the limit is {MAX_PATH_POINTS}"
    reach = max(abs(line.points).max() for line in lines)
    fault = f"must stay within -1 to 1, but reaches {reach:.5g}" if reach > _UNIT_BOX_REACH else None
    return fill_points + (points if "stroke" in part else 0), fault
