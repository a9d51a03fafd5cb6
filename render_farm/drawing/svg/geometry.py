"""The path of each basic shape, and the region that its stroke covers."""

import itertools
import re

from render_farm.drawing.outlines.flatten import Line
from render_farm.drawing.outlines.paths import Path, Subpath, parse_path
from render_farm.drawing.outlines.rings import Rings
from render_farm.drawing.outlines.strokes import Cap, Join, dashed, stroke_rings
from render_farm.drawing.svg.values import Style, length, numbers

SHAPES = {"path", "rect", "circle", "ellipse", "line", "polyline", "polygon"}

MAX_DASHES = 20_000

_JOINS: tuple[Join, ...] = ("miter", "round", "bevel")
_CAPS: tuple[Cap, ...] = ("butt", "round", "square")


def shape_path(tag: str, style: Style) -> Path:
    if tag == "path":
        data = re.sub(r"^none$|^path\(\s*[\"'](.*)[\"']\s*\)$", r"\1", style.get("d"), flags=re.DOTALL)
        return tuple(subpath._replace(has_move=True) for subpath in parse_path.__wrapped__(data))
    if tag == "line":
        start, end = ((style.length(f"x{n}", "x"), style.length(f"y{n}", "y")) for n in "12")
        return (Subpath(start, ((end,),)),)
    if tag in ("polyline", "polygon"):
        values = numbers(style.get("points"))
        points = list(zip(values[::2], values[1::2], strict=False))
        return (Subpath(points[0], tuple((point,) for point in points[1:]), tag == "polygon"),) if points else ()
    if tag == "circle":
        rx = ry = style.length("r")
    else:  # Either radius stands in for a missing other.
        rx, ry = style.length("rx", "x", style.get("ry", "0")), style.length("ry", "y", style.get("rx", "0"))
    return _rectangle(style, rx, ry) if tag == "rect" else _ellipse(style, rx, ry)


def _ellipse(style: Style, rx: float, ry: float) -> Path:
    x, y, arc = style.length("cx", "x"), style.length("cy", "y"), f"A{rx} {ry} 0 0 1"
    return parse_path(f"M{x + rx} {y}{arc} {x - rx} {y}{arc} {x + rx} {y}Z") if min(rx, ry) > 0 else ()


def _rectangle(style: Style, rx: float, ry: float) -> Path:
    left, top, right, bottom = style.box(size="0")
    if right <= left or bottom <= top:
        return ()
    if min(rx, ry) <= 0:
        return parse_path(f"M{left} {top}H{right}V{bottom}H{left}Z")
    rx, ry = min(rx, (right - left) / 2), min(ry, (bottom - top) / 2)
    arc = f"A{rx} {ry} 0 0 1"
    return parse_path(
        f"M{left + rx} {top}H{right - rx}{arc} {right} {top + ry}V{bottom - ry}{arc} {right - rx} {bottom}"
        f"H{left + rx}{arc} {left} {bottom - ry}V{top + ry}{arc} {left + rx} {top}Z"
    )


def dashes(lines: tuple[Line, ...], style: Style) -> tuple[Line, ...]:
    written = style.get("stroke-dasharray")
    pattern = (
        [] if written == "none" else [length(part, style.whole("both")) for part in written.replace(",", " ").split()]
    )
    if not any(pattern) or min(pattern) < 0:
        return lines
    style.word("pathLength", "none")
    offset = style.length("stroke-dashoffset")
    found = tuple(itertools.islice((dash for line in lines for dash in dashed(line, pattern, offset)), MAX_DASHES + 1))
    if len(found) > MAX_DASHES:
        raise ValueError(f"its stroke has more than {MAX_DASHES:,} dashes")
    return found


def stroked(lines: tuple[Line, ...], style: Style, tolerance: float) -> Rings:
    style.word("vector-effect", "none")
    join, cap = style.word("stroke-linejoin", *_JOINS), style.word("stroke-linecap", *_CAPS)
    width, miter_limit = style.length("stroke-width", default="1"), style.length("stroke-miterlimit", default="4")
    return stroke_rings(lines, width, join, cap, miter_limit, tolerance)
