"""SVG layers."""

import copy
import functools

from render_farm.drawing.artwork.ink import Ink
from render_farm.drawing.artwork.ink_painting import PlacedInk, ink_paintings
from render_farm.drawing.layer import Drawing
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.outlines.rings import Box
from render_farm.layers.pictures import PictureSystem
from render_farm.layers.svg.model import SvgLayer
from render_farm.scene.logos import logo_of


class SvgSystem(PictureSystem[SvgLayer]):
    @functools.cached_property
    def _ink(self) -> Ink:
        return logo_of(self.layer.file, self.layer.on_dark)

    def _page(self) -> Box:
        return self._ink.box if self.layer.trim else self._ink.page

    def _compose(self) -> Drawing:
        layer, (box, placement) = self.layer, self._lay_out()
        # A shadow too faint to count in the trimmed box still shows beyond it.
        crop = box if layer.fit == "cover" or layer.radius else self._ink.page
        placed = PlacedInk(
            self._ink, crop, layer.radius * min(self.size), placement, layer.color, self._has_fixed_layout
        )
        return ink_paintings(placed, self.size)

    def ink(self) -> tuple[Ink, Affine]:
        """With its map to pixels. The layer's `color` stands in for all of its own."""
        (ink := copy.copy(self._ink)).has_colours = self.layer.color is None
        return ink, self._lay_out()[1]
