"""Walks an SVG document and turns what it shows into artwork. Clips and masks are cut out of the shapes."""

import base64
import math
from dataclasses import replace
from typing import NamedTuple

from render_farm.core.errors import InputError
from render_farm.drawing.artwork.bitmaps import Pixels, decode_image
from render_farm.drawing.artwork.model import (
    Artwork,
    Shape,
    artwork_bounds,
    clipped,
    faded,
    picture,
    placed,
    rings_of,
    shapes,
    silhouette,
)
from render_farm.drawing.outlines.affine import IDENTITY, Affine
from render_farm.drawing.outlines.flatten import MAX_POINTS, flatten
from render_farm.drawing.outlines.paths import MAX_COORDINATE
from render_farm.drawing.outlines.rings import (
    Box,
    Rings,
    WindingRule,
    bounds,
    box_ring,
    check_crossings,
    mapped,
    subtract,
    union,
)
from render_farm.drawing.svg.document import DEFINITIONS, MAX_ELEMENTS, Document, Element, SvgError, split_url
from render_farm.drawing.svg.geometry import SHAPES, dashes, shape_path, stroked
from render_farm.drawing.svg.gradients import gradient_fill
from render_farm.drawing.svg.values import Style, parse_transform

MAX_PATTERN_TILES = 1024

# Curves are true to this share of the picture's longer side: a third of a pixel across a 4K frame.
_TOLERANCE = 1 / 12_000
# What other work costs, counted as points.
_POINTS_PER_DASH = 50
_CLIP_POINTS_PER_POINT = 16
_UNSEEN = {*DEFINITIONS, "title", "desc", "metadata", "style", "script", "view", "font", "font-face", "color-profile"}
_RULES: tuple[WindingRule, ...] = ("nonzero", "evenodd")
_ADVICE = {
    "text": "convert text to outlines when you export",
    "flowRoot": "convert text to outlines when you export",
    "filter": "remove blurs and shadows, or export a PNG",
    "marker": "convert the stroke to a path",
}
_DEFAULT_VIEWPORT = (300.0, 150.0)


class Svg(NamedTuple):
    artwork: Artwork
    box: Box  # The page, in the artwork's units.


def read_svg(data: bytes, name: str) -> Svg:
    try:
        return _Reader(Document(data)).page()
    except (SvgError, InputError) as error:
        raise InputError(f"{name}: {error}") from None
    except RecursionError:
        raise InputError(f"{name}: its styles or references nest too deeply") from None


class _Context(NamedTuple):
    style: Style
    tolerance: float  # In the current user units.
    is_clip: bool = False  # Inside a clip path only geometry counts.

    def under(self, affine: Affine) -> "_Context":
        if not 1 / MAX_COORDINATE < self.tolerance / affine.stretch < MAX_COORDINATE:
            raise ValueError("it is scaled too far")
        return self._replace(tolerance=self.tolerance / affine.stretch)


class _Reader:
    """Each method gives artwork in the user space of the context that it is handed."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._points = self._visits = 0
        self._pictures: dict[Element, Pixels] = {}
        self._clip_regions: dict[tuple[Element, Affine, float, tuple[float, float]], Rings] = {}

    def page(self) -> Svg:
        root = self._document.root
        with root.blamed():
            style = Style({}, _DEFAULT_VIEWPORT).within(root)
            style.word("transform", "none")
            view = style.view_box()
            is_sized = all(
                style.get(side, "%")[-1] != "%" and style.get(side) != "auto" for side in ("width", "height")
            )
            if is_sized:
                width, height = style.length("width"), style.length("height")
            else:
                width, height = (view[2] - view[0], view[3] - view[1]) if view else _DEFAULT_VIEWPORT
            if min(width, height) <= 0:
                raise ValueError("its width and height must be above 0")
            page = 0.0, 0.0, width, height
            context = _Context(style._replace(viewport=(width, height)), max(width, height) * _TOLERANCE)
            artwork = self._with_effects(self._viewport(root, context, page, clips=is_sized or bool(view)), context)
        return Svg(artwork, page if is_sized or view or not artwork else artwork_bounds(artwork))

    def _children(self, parent: Element, context: _Context, affine: Affine = IDENTITY) -> Artwork:
        if not affine.determinant:
            return ()
        inner = context.under(affine)
        return placed(tuple(item for child in parent.children for item in self._element(child, inner)), affine)

    def _element(self, element: Element, context: _Context) -> Artwork:
        if element.tag in _UNSEEN:
            return ()
        with element.blamed():
            self._spend(visits=1)
            style = context.style.within(element)
            affine = parse_transform(style.get("transform"))
            if style.get("display", "inline") == "none" or not affine.determinant:
                return ()
            if affine != IDENTITY:
                style.word("transform-origin", "0 0", "0", "0px 0px", "0% 0%")
                style.word("transform-box", "view-box")
            inner = context._replace(style=style).under(affine)
            return placed(self._with_effects(self._content(element, inner), inner), affine)

    def _spend(self, *, visits: int = 0, points: int = 0) -> None:
        self._visits, self._points = self._visits + visits, self._points + points
        if self._visits > MAX_ELEMENTS or self._points > MAX_POINTS:
            raise ValueError(f"the drawing has more than {MAX_ELEMENTS:,} elements or {MAX_POINTS:,} points to draw")

    def _clipped(self, artwork: Artwork, region: Rings) -> Artwork:
        """Each shape is cut by all of the region."""
        self._spend(points=sum(1 for _ in shapes(artwork)) * sum(map(len, region)) // _CLIP_POINTS_PER_POINT)
        return clipped(artwork, region)

    def _content(self, element: Element, context: _Context) -> Artwork:
        style = context.style
        if element.tag in SHAPES or element.tag == "image":
            for child in element.children:  # An animation among them is refused.
                self._element(child, context)
            if style.get("visibility") in ("hidden", "collapse"):
                return ()
            return self._image(element, style) if element.tag == "image" else self._shape(element, context)
        match element.tag:
            case "g" | "a":
                return self._children(element, context)
            case "switch":
                usable = [
                    child
                    for child in element.children
                    if child.tag not in _UNSEEN and "requiredExtensions" not in child.properties
                ]
                return self._children(replace(element, children=usable[:1]), context)
            case "svg":
                return self._viewport(element, context, style.box(), clips=style.get("overflow") != "visible")
            case "use":
                return self._use(context)
        raise ValueError(f"this element cannot be drawn: {_ADVICE.get(element.tag, 'remove it, or export a PNG')}")

    def _viewport(self, element: Element, context: _Context, box: Box, *, clips: bool) -> Artwork:
        view = context.style.view_box()
        left, top, right, bottom = view or box
        inner = context._replace(style=context.style._replace(viewport=(right - left, bottom - top)))
        artwork = self._children(
            element, inner, context.style.fitted(view, box) if view else Affine.translation(left, top)
        )
        return clipped(artwork, (box_ring(box),)) if clips else artwork

    def _use(self, context: _Context) -> Artwork:
        style = context.style
        target = self._find(style.get("href", "#"))
        shift = Affine.translation(style.length("x", "x"), style.length("y", "y"))
        size = {side: style.get(side) for side in ("width", "height") if side in style.properties}
        if target.tag in ("symbol", "svg"):
            target = replace(target, tag="svg", properties=target.properties | size)
        return placed(self._element(target, context), shift)

    def _find(self, address: str, *tags: str) -> Element:
        found = self._document.find(address)
        if found is None or (tags and found.tag not in tags):
            raise ValueError(
                f"it refers to {address[:60]!r}, but the file has no such {' or '.join(tags) or 'element'}"
            )
        return found

    def _definition(self, element: Element, context: _Context) -> _Context:
        """A definition inherits from where it is written, not from where it is used."""
        outer = self._definition(element.parent, context).style if element.parent else Style({}, context.style.viewport)
        return context._replace(style=outer.within(element))

    def _shape(self, element: Element, context: _Context) -> Artwork:
        style = context.style
        self._spend(points=len(style.get("d")) // 32)  # A huge path is refused before it is read.
        rings, lines = flatten.__wrapped__(shape_path(element.tag, style), context.tolerance)
        self._spend(points=sum(len(line.points) for line in lines))
        check_crossings([line.points for line in lines], "its outline")
        if context.is_clip:
            return (Shape(union(rings, style.word("clip-rule", *_RULES)), None),)
        if any(name.startswith("marker") and split_url(value)[0] for name, value in style.properties.items()):
            raise ValueError(f"its markers cannot be drawn: {_ADVICE['marker']}")
        box = bounds([line.points for line in lines])
        fill: Artwork = ()
        stroke: Artwork = ()
        if style.get("fill", "black") != "none":
            fill = self._painted(union(rings, style.word("fill-rule", *_RULES)), "fill", box, context)
        if style.get("stroke") != "none":
            drawn = dashes(lines, style)
            self._spend(points=_POINTS_PER_DASH * max(len(drawn) - len(lines), 0))
            stroke = self._painted(stroked(drawn, style, context.tolerance), "stroke", box, context)
        is_stroke_first = style.get("paint-order").replace("markers", "").split()[:1] == ["stroke"]
        return stroke + fill if is_stroke_first else fill + stroke

    def _painted(self, rings: Rings, role: str, box: Box, context: _Context) -> Artwork:
        style = context.style
        address, colour = split_url(style.get(role, "black"))
        opacity = style.fraction(f"{role}-opacity")
        if not rings:
            return ()
        if address is not None and (not colour or self._document.find(address)):
            server = self._with_template(self._find(address, "linearGradient", "radialGradient", "pattern"))
            with server.blamed():
                inner = self._definition(server, context)
                if server.tag == "pattern":
                    return faded(self._clipped(self._tiles(server, inner, box, rings), rings), opacity)
                own, to_user = _units(inner.style, "gradientUnits", box, relative=True)
                return faded(gradient_fill(rings, server, own, to_user), opacity) if to_user.determinant else ()
        srgb, alpha = style.colour("transparent" if colour == "none" else colour)
        return faded((Shape(rings, srgb),), alpha * opacity)

    def _with_template(self, server: Element) -> Element:
        """A gradient or pattern takes what it leaves unsaid from the one that its `href` names."""
        if "href" not in server.properties:
            return server
        template = self._with_template(self._find(server.properties["href"]))
        return replace(
            server, properties=template.properties | server.properties, children=server.children or template.children
        )

    def _tiles(self, pattern: Element, context: _Context, box: Box, region: Rings) -> Artwork:
        style, to_user = _units(context.style, "patternUnits", box, relative=True)
        left, top, right, bottom = bounds([to_user.apply(box_ring(style.box(size="0")))])
        width, height, affine = right - left, bottom - top, parse_transform(style.get("patternTransform"))
        if not width * height * affine.determinant:
            return ()
        x0, y0, x1, y1 = bounds(mapped(region, affine.inverse()))
        columns = range(math.floor((x0 - left) / width + 1e-6), math.ceil((x1 - left) / width - 1e-6))
        rows = range(math.floor((y0 - top) / height + 1e-6), math.ceil((y1 - top) / height - 1e-6))
        if (columns.stop - columns.start) * (rows.stop - rows.start) > MAX_PATTERN_TILES:
            raise ValueError(f"it repeats more than {MAX_PATTERN_TILES} times: expand the pattern when you export")
        cell, view = (0.0, 0.0, width, height), style.view_box()
        content = _units(style, "patternContentUnits", box, relative=False)[1]._replace(e=0, f=0)
        tile = self._children(pattern, context.under(affine), style.fitted(view, cell) if view else content)
        tile = clipped(tile, (box_ring(cell),))
        shifts = [Affine.translation(left + column * width, top + row * height) for row in rows for column in columns]
        self._spend(
            visits=len(shifts) * len(tile),
            points=len(shifts) * sum(map(len, rings_of(shapes(tile)))),
        )
        return tuple(item for shift in shifts for item in placed(tile, shift.then(affine)))

    def _image(self, element: Element, style: Style) -> Artwork:
        if element not in self._pictures:
            header, _, payload = style.get("href", "").partition(",")
            if not (header.startswith("data:") and header.endswith(";base64")):
                raise ValueError(
                    f"it refers to {header[:60]!r}, but an SVG may not read another file: embed it as base64"
                )
            self._pictures[element] = decode_image(base64.b64decode(payload), f"{element}: its picture")
            self._spend(points=self._pictures[element].rgba.size // 256)
        pixels = self._pictures[element]
        rows, columns, _ = pixels.rgba.shape
        left, top = style.length("x", "x"), style.length("y", "y")
        width = style.length("width", "x", repr(style.length("height", "y", str(rows)) * columns / rows))
        box = left, top, left + width, top + style.length("height", "y", repr(width * rows / columns))
        placement = Affine.scaling(columns, rows).then(style.fitted((0, 0, columns, rows), box))
        return clipped(picture(pixels, placement), (box_ring(box),))

    def _with_effects(self, artwork: Artwork, context: _Context) -> Artwork:
        style = context.style
        if not artwork:
            return ()
        if style.get("filter") != "none":
            raise ValueError(f"its <filter> cannot be drawn: {_ADVICE['filter']}")
        style.word("mix-blend-mode", "normal")
        box = artwork_bounds(artwork) if {"clip-path", "mask"} & style.properties.keys() else (0.0, 0.0, 0.0, 0.0)
        for name, tag, region_of in ("clip-path", "clipPath", self._clip_region), ("mask", "mask", self._mask_region):
            if style.get(name) != "none":
                source = self._find(split_url(style.get(name))[0] or style.word(name, "none", "url(#id)"), tag)
                with source.blamed():
                    artwork = self._clipped(artwork, region_of(source, self._definition(source, context), box))
        return artwork if context.is_clip else faded(artwork, style.fraction("opacity"))

    def _clip_region(self, clip: Element, context: _Context, box: Box) -> Rings:
        context = context._replace(is_clip=True)
        affine = _units(context.style, "clipPathUnits", box, relative=False)[1].then(
            parse_transform(context.style.get("transform"))
        )
        # Plotting tools put the same clip on every element.
        key = clip, affine, context.tolerance, context.style.viewport
        if key not in self._clip_regions:
            artwork = self._with_effects(self._children(clip, context, affine), context)
            check_crossings(rings_of(shapes(artwork)), "its outline")
            self._clip_regions[key] = silhouette(shapes(artwork))
        return self._clip_regions[key]

    def _mask_region(self, mask: Element, context: _Context, box: Box) -> Rings:
        """Design tools write clips and inside strokes as masks, whose shapes either keep or remove."""
        style, to_user = _units(context.style, "maskUnits", box, relative=True)
        artwork = self._children(
            mask, context._replace(is_clip=False), _units(style, "maskContentUnits", box, relative=False)[1]
        )
        is_alpha = style.word("mask-type", "luminance", "alpha") == "alpha"
        artwork = clipped(artwork, mapped([box_ring(style.box("-10%", "120%"))], to_user))
        check_crossings(rings_of(shapes(artwork)), "its outline")
        coats = []
        for shape in shapes(artwork):
            keeps = isinstance(shape.paint, tuple) if is_alpha else shape.paint == (1, 1, 1)
            if shape.opacity < 1 or not (keeps or shape.paint == (0, 0, 0)):
                raise ValueError(
                    "a mask with partial opacity cannot be drawn: use opaque white and black, or export a PNG"
                )
            coats.append((shape.rings, keeps))
        return _kept(coats) if coats else ()


def _kept(coats: list[tuple[Rings, bool]]) -> Rings:
    """Where the last coat that covers a place is one that keeps. By halves, so that no coat meets all of the others."""
    if len({keeps for _, keeps in coats}) == 1:
        return union([ring for rings, keeps in coats if keeps for ring in rings])
    lower, upper = coats[: len(coats) // 2], coats[len(coats) // 2 :]
    return union(subtract(_kept(lower), [ring for rings, keeps in upper if not keeps for ring in rings]) + _kept(upper))


def _units(style: Style, name: str, box: Box, *, relative: bool) -> tuple[Style, Affine]:
    """The style to read lengths with, and their map to user space. `relative` says which units are the default."""
    words = ("objectBoundingBox", "userSpaceOnUse")
    if style.word(name, *words[:: 1 if relative else -1]) == words[0]:
        return style._replace(viewport=(1, 1)), Affine.onto(box)
    return style, IDENTITY
