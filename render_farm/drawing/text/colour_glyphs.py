"""Glyphs with colours of their own: bitmaps (CBDT, sbix) and layered outlines (COLR 0 and 1)."""

import functools
import logging
import math
from collections.abc import Callable
from typing import Any

import uharfbuzz as hb

from render_farm.drawing.artwork.model import (
    Artwork,
    Gradient,
    GradientStop,
    OpacityGroup,
    Paint,
    Shape,
    clipped,
    faded,
    picture,
    shapes,
    silhouette,
)
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.outlines.rings import Rings, box_ring, intersect, mapped
from render_farm.drawing.paint.sources import Spread
from render_farm.drawing.text.typeface import TO_EMS, UNITS_PER_EM, Typeface, glyph_rings
from render_farm.exact.colour import Rgb

_SPREADS: tuple[Spread, ...] = ("pad", "repeat", "reflect")
_CALLBACKS = (
    *("push_transform", "pop_transform", "push_group", "pop_group"),
    *("push_clip_glyph", "push_clip_rectangle", "pop_clip"),
    *("color", "linear_gradient", "radial_gradient", "sweep_gradient"),
)


@functools.lru_cache(maxsize=1024)
def glyph_artwork(source: Typeface, glyph: int, tolerance_em: float) -> Artwork | None:
    """In ems, with y down. None for a plain glyph."""
    font = source.font
    # Bitmaps are fetched by hand, since uharfbuzz 0.57 crashes when it paints one.
    if font.face.has_color_png and len(png := font.get_glyph_color_png(glyph)):
        from render_farm.drawing.artwork.bitmaps import decode_image

        x, y, width, height = font.get_glyph_extents(glyph)
        placement = Affine.onto((x, y, x + width, y + height)).then(TO_EMS)
        return picture(decode_image(png.data, f"a glyph of {source.face.file.name}").plain(), placement)
    if not font.face.glyph_has_color_paint(glyph) and not font.face.get_glyph_color_layers(glyph):
        return None
    painter, callbacks = _ColrPainter(source, tolerance_em), hb.PaintFuncs()
    for name in _CALLBACKS:
        getattr(callbacks, f"set_{name}_func")(_without_state(getattr(painter, name)))
    font.paint_glyph(glyph, callbacks)
    return tuple(painter.groups[0])


def _without_state(method: Callable[..., None]) -> Callable[..., None]:
    return lambda *arguments: method(*arguments[:-1])


def _srgb(colour: Any) -> Rgb:
    return colour.red / 255, colour.green / 255, colour.blue / 255


def _snapped(value: float) -> float:
    """To 16 significant bits, which drops what HarfBuzz's sines may differ by between machines."""
    mantissa, exponent = math.frexp(value if abs(value) > 1e-6 else 0.0)
    return math.ldexp(round(mantissa * 65536), exponent - 16)


@functools.cache
def _warn_once(font_name: str, feature: str) -> None:
    logging.getLogger(__name__).warning("%s uses %s, which is drawn as a plainer paint", font_name, feature)


class _ColrPainter:
    """Follows HarfBuzz's walk of a COLR glyph. Each paint fills the current clip."""

    def __init__(self, source: Typeface, tolerance_em: float) -> None:
        self.source, self.tolerance_em = source, tolerance_em
        self.transforms = [TO_EMS]
        self.clips: list[Rings] = []
        self.groups: list[list[Shape | OpacityGroup]] = [[]]

    def push_transform(self, *matrix: float) -> None:
        self.transforms.append(Affine(*map(_snapped, matrix)).then(self.transforms[-1]))

    def pop_transform(self) -> None:
        self.transforms.pop()

    def push_clip_glyph(self, glyph: int) -> None:
        from_ems = Affine.scaling(UNITS_PER_EM, -UNITS_PER_EM).then(self.transforms[-1])
        self._push_clip(mapped(glyph_rings(self.source, glyph, self.tolerance_em), from_ems))

    def push_clip_rectangle(self, x_min: float, y_min: float, x_max: float, y_max: float) -> None:
        box = _snapped(x_min), _snapped(y_min), _snapped(x_max), _snapped(y_max)
        self._push_clip(mapped([box_ring(box)], self.transforms[-1]))

    def _push_clip(self, region: Rings) -> None:
        self.clips.append(intersect(region, self.clips[-1]) if self.clips else region)

    def pop_clip(self) -> None:
        self.clips.pop()

    def push_group(self) -> None:
        self.groups.append([])

    def pop_group(self, mode: Any) -> None:
        upper, lower, modes = tuple(self.groups.pop()), tuple(self.groups.pop()), hb.PaintCompositeMode
        if mode in (modes.DEST_OVER, modes.DEST_IN):
            upper, lower = lower, upper
        if mode in (modes.SRC_OVER, modes.DEST_OVER):
            lower += upper
        elif mode in (modes.SRC_IN, modes.DEST_IN):
            masks = list(shapes(lower))
            region = silhouette(masks)
            lower = faded(clipped(upper, region), max((mask.opacity for mask in masks), default=0))
        else:
            _warn_once(self.source.face.file.name, "blend modes")
        self.groups.append(list(lower))

    def _fill(self, paint: Paint, opacity: float = 1.0) -> None:
        if self.clips and self.clips[-1]:
            self.groups[-1].append(Shape(self.clips[-1], paint, opacity))

    def color(self, colour: Any, is_foreground: bool) -> None:
        self._fill(None if is_foreground else _srgb(colour), colour.alpha / 255)

    def linear_gradient(self, line: Any, *points: float) -> None:
        x0, y0, x1, y1, x2, y2 = map(_snapped, points)
        stops = _stops(line)
        first, span = stops[0].at, max(stops[-1].at - stops[0].at, 1e-6)
        # The third point gives the direction along which the colour does not change.
        axes = Affine(a=span, e=first).then(Affine(x1 - x0, y1 - y0, x2 - x0, y2 - y0, x0, y0))
        self._fill_gradient(line, [stop._replace(at=(stop.at - first) / span) for stop in stops], axes, None)

    def radial_gradient(self, line: Any, *circles: float) -> None:
        x0, y0, r0, x1, y1, r1 = map(_snapped, circles)
        if r0 == r1:
            return self.sweep_gradient(line)
        # The circles shrink to a point, the focus; stops are measured from there out to the widest of them.
        stops = sorted((stop._replace(at=r0 + stop.at * (r1 - r0)) for stop in _stops(line)), key=lambda stop: stop.at)
        radius, drift_x, drift_y = max(stops[-1].at, 1e-6), (x1 - x0) / (r1 - r0), (y1 - y0) / (r1 - r0)
        axes = Affine(radius, 0, 0, radius, x0 + drift_x * (radius - r0), y0 + drift_y * (radius - r0))
        self._fill_gradient(
            line, [stop._replace(at=max(0, stop.at / radius)) for stop in stops], axes, (-drift_x, -drift_y)
        )

    def sweep_gradient(self, line: Any, *_: float) -> None:
        _warn_once(self.source.face.file.name, "a sweep or tube gradient")
        stops = _stops(line)
        self._fill(stops[len(stops) // 2].srgb, stops[len(stops) // 2].alpha)

    def _fill_gradient(
        self, line: Any, stops: list[GradientStop], axes: Affine, focus: tuple[float, float] | None
    ) -> None:
        placement = axes.then(self.transforms[-1])
        if placement.determinant:
            self._fill(Gradient(tuple(stops), placement, focus, _SPREADS[line.extend]))


def _stops(line: Any) -> list[GradientStop]:
    stops = [
        GradientStop(_snapped(stop.offset), _srgb(stop.color), stop.color.alpha / 255) for stop in line.color_stops
    ]
    return sorted(stops, key=lambda stop: stop.at) or [GradientStop(0.0, (0.0, 0.0, 0.0), 0.0)]
