"""SVG files that a scene names, and the layer that shows one."""

import functools
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

from render_farm.errors import InputError
from render_farm.scene.assets import Asset, AssetFile
from render_farm.scene.colours import Colour
from render_farm.scene.layout import FittedLayer
from render_farm.scene.readable import readable_by

if TYPE_CHECKING:
    from render_farm.drawing.svg.read import Svg


@functools.lru_cache(maxsize=64)
def svg_of(asset: Asset) -> "Svg":
    from render_farm.drawing.svg.read import read_svg

    svg = read_svg(asset.data, asset.name)
    if not svg.artwork:
        raise InputError(f"{asset.name} shows nothing")
    return svg


SvgFile = Annotated[AssetFile, readable_by(svg_of)]


class SvgLayer(FittedLayer):
    """A logo or an illustration."""

    paint_keys: ClassVar[tuple[str, ...]] = (*FittedLayer.paint_keys, "color")

    kind: Literal["svg"]
    file: SvgFile
    """An SVG file."""
    trim: bool = False
    """Lays out what is drawn, without the empty page around it."""
    on_dark: bool = False
    """Lightens artwork that would be lost against a night sky."""
    color: Colour | None = None
    """Paints every shape in this one colour."""
