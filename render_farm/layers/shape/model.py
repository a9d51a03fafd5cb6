"""A layer that is one rectangle, ellipse or path."""

import functools
import re
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema, model_validator

from render_farm.drawing.outlines.flatten import Flattened, flatten
from render_farm.drawing.outlines.paths import parse_path
from render_farm.drawing.outlines.rings import Box, bounds, check_crossings
from render_farm.drawing.outlines.strokes import Cap, Join
from render_farm.scene.colours import parse_colour
from render_farm.scene.faults import fault_at
from render_farm.scene.fields import Point, Unit
from render_farm.scene.layout import Area, LaidOutLayer

Rgba = tuple[float, float, float, float]

MAX_COLOURS = 16
_PATH_TOLERANCE = 2e-5  # Of its longer side.


def _rgba(written: Any) -> Rgba:
    if written == "transparent":
        return 0.0, 0.0, 0.0, 0.0
    if isinstance(written, str) and re.fullmatch(r"#[0-9a-fA-F]{8}", written):
        return *parse_colour(written[:7]), int(written[7:], 16) / 255
    return *parse_colour(written), 1.0


def _colours(written: Any) -> list[Rgba]:
    listed = written if isinstance(written, list) else [written]
    if not 1 <= len(listed) <= MAX_COLOURS:
        raise ValueError(f"should be a colour, or a list of up to {MAX_COLOURS}")
    return list(map(_rgba, listed))


_COLOUR = {"type": "string", "format": "colour"}
# Written as a colour, which may be "#rrggbbaa" or "transparent", or as a list of them. Held as linear RGBA.
Colours = Annotated[
    tuple[Rgba, ...],
    BeforeValidator(_colours),
    WithJsonSchema({"anyOf": [_COLOUR, {"type": "array", "items": _COLOUR, "maxItems": MAX_COLOURS}]}),
]


@functools.lru_cache(maxsize=64)
def read_path(data: str) -> tuple[Flattened, Box]:
    """Its lines, and the box round them."""
    path = parse_path(data)
    left, top, right, bottom = bounds([line.points for line in flatten(path, 1e30).lines])
    if (side := max(right - left, bottom - top)) < 1e-9 and not flatten(path, 1e-3).rings:
        raise ValueError("has no length")
    flat = flatten(path, max(side, 1e-3) * _PATH_TOLERANCE)
    check_crossings(points := [line.points for line in flat.lines], "it")
    return flat, bounds(points)


def _checked_path(data: str) -> str:
    read_path(data)
    return data


class ShapeLayer(LaidOutLayer):
    """A rectangle, an ellipse or a path. With only a `fill` it is a background."""

    paint_keys: ClassVar[tuple[str, ...]] = (
        *LaidOutLayer.paint_keys,
        *("radius", "fill", "stroke", "stroke_width", "stroke_start", "stroke_end", "angle", "center"),
    )

    kind: Literal["shape"]
    area: Area = "frame"
    """A safe area, or insets from the left, top, right and bottom as shares of the frame."""
    shape: Literal["rectangle", "ellipse"] = "rectangle"
    """What it is, unless it has a `path`."""
    path: Annotated[str, Field(max_length=20_000), AfterValidator(_checked_path)] | None = None
    """SVG path data, at any scale."""
    aspect: Annotated[float, Field(ge=0.001, le=1000, strict=True)] | None = None
    """Its width over its height, so 1 makes a square or a circle. By default it fills its room, or is the path's."""
    radius: Unit = 0.0
    """Of a rectangle's corners, as a share of the frame's short side."""
    fill: Colours | None = None
    """A colour, or those of a gradient. By default white, or none if there is a stroke."""
    stroke: Colours | None = None
    """The same, for a line along its edge."""
    stroke_width: Unit = 0.006
    """As a share of the frame's short side."""
    stroke_start: Unit = 0.0
    """Where the stroke starts, as a share of the way round."""
    stroke_end: Unit = 1.0
    """Where it ends. Key it from 0 to 1 to draw the stroke on."""
    cap: Cap = "round"
    """The stroke's ends."""
    join: Join = "miter"
    """Its corners."""
    gradient: Literal["linear", "radial"] = "linear"
    """How a list of colours is spread."""
    stops: Annotated[tuple[Unit, ...], Field(max_length=MAX_COLOURS)] = ()
    """Where each colour lies along the gradient. By default they are evenly spaced."""
    angle: Annotated[float, Field(ge=-1e6, le=1e6, strict=True)] = 90.0
    """The way that a linear gradient runs, in degrees clockwise from the right. The default is downwards."""
    center: Point = (0.5, 0.5)
    """Of a radial gradient, in the shape's box. It reaches the farthest corner."""

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        lengths = {len(colours) for colours in (self.fill, self.stroke) if colours and len(colours) > 1}
        needs = [
            (("shape",), self.path is None, "no path"),
            (("radius",), self.path is None and self.shape == "rectangle", "a rectangle"),
            (("stroke_width", "stroke_start", "stroke_end", "cap", "join"), bool(self.stroke), "a stroke"),
            (("gradient", "stops"), bool(lengths), "a list of colours"),
            (("angle",), bool(lengths) and self.gradient == "linear", "a linear gradient"),
            (("center",), self.gradient == "radial", "a radial gradient"),
        ]
        given = self.model_fields_set.union(*(key.set for key in self.keys))
        for names, holds, what in needs:
            if not holds and (idle := [name for name in names if name in given]):
                raise ValueError(f"{idle[0]} needs {what}")
        if self.stops and (lengths != {len(self.stops)} or list(self.stops) != sorted(self.stops)):
            raise fault_at(("stops",), "should be one for each colour, in rising order")
        for index, key in enumerate(self.keys):
            for name in ("fill", "stroke"):
                if name in key.set and len(key.set[name]) != len(getattr(self, name) or ()):
                    raise fault_at(("keys", index, "set", name), f"should have as many colours as the layer's {name}")
        return self
