"""A layer that shows a logo or an illustration."""

from typing import ClassVar, Literal

from render_farm.scene.colours import Colour
from render_farm.scene.fields import Unit
from render_farm.scene.layout import FittedLayer
from render_farm.scene.logos import LogoFile


class SvgLayer(FittedLayer):
    """A logo or an illustration."""

    paint_keys: ClassVar[tuple[str, ...]] = (*FittedLayer.paint_keys, "color", "radius")

    kind: Literal["svg"]
    file: LogoFile
    """An SVG file, or a logo in any format of an image layer. One of those loses a plain white ground."""
    trim: bool = False
    """Lays out what is drawn, without the empty page around it."""
    on_dark: bool = False
    """Lightens what would be lost against a night sky, and takes away a plain white ground."""
    color: Colour | None = None
    """Paints all of it in this one colour."""
    radius: Unit = 0.0
    """Rounds its corners, as a share of the frame's short side."""
