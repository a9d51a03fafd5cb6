"""SVG files that a scene names, and the layer that shows one."""

import functools
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, Self

from pydantic import model_validator

from render_farm.core.errors import InputError
from render_farm.drawing.outlines.rings import check_crossings
from render_farm.scene.assets import Asset, AssetFile, readable_by
from render_farm.scene.colours import Colour
from render_farm.scene.layout import FittedLayer

if TYPE_CHECKING:
    from render_farm.drawing.svg.read import Svg


@functools.lru_cache(maxsize=64)
def svg_of(asset: Asset) -> "Svg":
    from render_farm.drawing.svg.read import read_svg

    svg = read_svg(asset.data, asset.name)
    if not svg.artwork:
        raise InputError(f"{asset.name} shows nothing")
    return svg


@functools.lru_cache(maxsize=64)
def check_joinable(asset: Asset) -> None:
    """Shapes that are cheap to paint one by one can be far too costly to join into one outline."""
    from render_farm.drawing.artwork.model import rings_of, shapes

    check_crossings(rings_of(shapes(svg_of(asset).artwork)), f"{asset.name}, with its shapes joined into one,")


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

    @model_validator(mode="after")
    def _check_joinable(self) -> Self:
        if self.on_dark or self.color or any("color" in key.set for key in self.keys):
            check_joinable(self.file)
        return self
