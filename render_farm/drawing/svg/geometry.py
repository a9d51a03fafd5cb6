"""The little that we must know of where elements lie, to keep resvg exact and quick.

`to_views` gives each element's map to the units of the view box, leaving out what `use` and inner `svg`s add.
"""

import re
from xml.etree.ElementTree import Element

import numpy as np

from render_farm.core.arrays import F64
from render_farm.drawing.outlines.affine import IDENTITY, Affine
from render_farm.drawing.outlines.paths import NUMBER
from render_farm.drawing.outlines.rings import box_ring, lengths

_STEP = re.compile(r"(matrix|scale|translate|rotate)\s*\(([^()]*)\)")
# How a PDF's shading, which has no edge, comes out of Inkscape.
_ENDLESS_PATH = re.compile(r"[Mm][ ,]*-?3276[78](?:[ ,HVLhvlZz]|-?(?:3276[78]|65535)){4,40}")


def parse_transform(text: str) -> Affine:
    """Without any skew, which is rare where this is needed."""
    total = IDENTITY
    for kind, arguments in _STEP.findall(text):
        match kind, list(map(float, re.findall(NUMBER, arguments))):
            case "matrix", [_, _, _, _, _, _] as numbers:
                total = Affine(*numbers).then(total)
            case "scale", [_] | [_, _] as numbers:
                total = Affine.scaling(*numbers).then(total)
            case "translate", [x, *rest]:
                total = Affine.translation(x, [*rest, 0][0]).then(total)
            case "rotate", [degrees, *centre] if abs(degrees) < 1e9:
                x, y = [*centre, 0, 0][:2]
                turn = Affine.translation(-x, -y).then(Affine.rotation_degrees(degrees)).then(Affine.translation(x, y))
                total = turn.then(total)
    return total


def cut_endless_paths(root: Element, to_views: dict[Element, Affine], view: list[float]) -> None:
    """resvg sizes a group's pixels by its content, and would make them 25 times the picture for each of these."""
    x, y, width, height = view
    page = box_ring((x - width / 8, y - height / 8, x + width * 9 / 8, y + height * 9 / 8))
    masked = {element.get("mask", ""): to_view for element, to_view in to_views.items()}
    users: dict[Element, Affine | None] = {}
    for holder in root.iter():
        if holder.tag in ("defs", "symbol", "clipPath", "pattern", "marker", "mask"):
            users |= dict.fromkeys(holder.iter("path"), masked.get(f"url(#{holder.get('id')})"))
    for path in root.iter("path"):
        if _ENDLESS_PATH.fullmatch(path.get("d", "")) and (user := users.get(path, IDENTITY)):
            to_view = to_views[path].then(user)
            if to_view.determinant and abs(corners := to_view.inverse().apply(page)).max() < 32767:
                path.set("d", f"M{' '.join(map(repr, corners.ravel().tolist()))}Z")


def pattern_tile(root: Element, to_views: dict[Element, Affine]) -> F64:
    """The sides of the first pattern that is used and is not in shares of a shape's box. Zeros if there is none."""
    patterns = {f"url(#{pattern.get('id')})": pattern.attrib for pattern in root.iter("pattern")}
    for element, to_view in to_views.items():
        if own := patterns.get(element.get("fill", "")) or patterns.get(element.get("stroke", "")):
            pattern = patterns.get(f"url({own.get('href')})", {}) | own
            sides = [re.fullmatch(f"({NUMBER})(px)?", pattern.get(side, "")) for side in ("width", "height")]
            if pattern.get("patternUnits") == "userSpaceOnUse" and sides[0] and sides[1]:
                axes = np.reshape(parse_transform(pattern.get("patternTransform", "")).then(to_view)[:4], (2, 2))
                return lengths(axes) * (float(sides[0][1]), float(sides[1][1]))
    return np.zeros(2)
