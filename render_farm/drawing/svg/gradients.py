"""Linear and radial gradients, in the user space of the shape that they fill."""

import math

from render_farm.drawing.artwork.model import Artwork, Gradient, GradientStop, Shape
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.outlines.rings import Rings
from render_farm.drawing.paint.sources import Spread
from render_farm.drawing.svg.document import Element
from render_farm.drawing.svg.values import Style, parse_transform

_SPREADS: tuple[Spread, ...] = ("pad", "reflect", "repeat")
# A focus on the circle itself would leave half of the plane without a colour.
_FARTHEST_FOCUS = 0.999


def gradient_fill(rings: Rings, gradient: Element, style: Style, to_user: Affine) -> Artwork:
    """`style` is the gradient's own, and `to_user` maps the units that it is written in."""
    stops = _stops(gradient, style)
    if not stops:
        return ()
    focus = None
    if gradient.tag == "linearGradient":
        x, y = style.length("x1", "x"), style.length("y1", "y")
        run, rise = style.length("x2", "x", "100%") - x, style.length("y2", "y") - y
        axes = Affine(run, rise, -rise, run, x, y)
    else:
        x, y, radius = style.length("cx", "x", "50%"), style.length("cy", "y", "50%"), style.length("r", default="50%")
        axes = Affine(radius, 0, 0, radius, x, y)
        if radius:
            focus_x, focus_y = style.length("fx", "x", repr(x)) - x, style.length("fy", "y", repr(y)) - y
            reach = max(radius, math.sqrt(focus_x * focus_x + focus_y * focus_y) / _FARTHEST_FOCUS)
            focus = focus_x / reach, focus_y / reach
            if inner := style.length("fr") / radius:
                if any(focus):
                    raise ValueError("a focal radius (fr) away from the centre cannot be drawn")
                stops = [stop._replace(at=inner + stop.at * (1 - inner)) for stop in stops]
    placement = axes.then(parse_transform(style.get("gradientTransform"))).then(to_user)
    if len(stops) == 1 or not placement.determinant:
        return (Shape(rings, stops[-1].srgb, stops[-1].alpha),)
    return (Shape(rings, Gradient(tuple(stops), placement, focus, style.word("spreadMethod", *_SPREADS))),)


def _stops(gradient: Element, style: Style) -> list[GradientStop]:
    stops: list[GradientStop] = []
    for element in gradient.children:
        if element.tag == "stop":
            with element.blamed():
                own = style.within(element)
                srgb, alpha = own.colour(own.get("stop-color", "black"))
                at = max(own.fraction("offset", "0"), stops[-1].at if stops else 0)
                stops.append(GradientStop(at, srgb, alpha * own.fraction("stop-opacity")))
    return stops
