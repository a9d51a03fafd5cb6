"""SVG layers."""

import functools

from render_farm.drawing.artwork.model import Artwork, artwork_bounds, shapes, silhouette
from render_farm.drawing.artwork.on_dark import for_dark_ground
from render_farm.drawing.layer import Drawing
from render_farm.drawing.outlines.rings import Box
from render_farm.drawing.paint import builders
from render_farm.drawing.paint.painting import Coat, Painting
from render_farm.drawing.paint.sources import Outline
from render_farm.layers.pictures import PictureSystem
from render_farm.layers.svg.model import SvgLayer, svg_of
from render_farm.scene.assets import Asset


class SvgSystem(PictureSystem[SvgLayer]):
    def _read_page(self) -> tuple[Artwork, Box]:
        return _svg_page(self.layer.file, self.layer.trim, self.layer.on_dark)

    def _compose(self) -> Drawing:
        if self.layer.color is None:
            return super()._compose()
        artwork, placement = self._shown()
        return [
            Painting(Coat(None, [builders.fills(placement, _silhouette(artwork), self.layer.color)]), is_linear=True)
        ]


@functools.lru_cache(maxsize=64)
def _svg_page(file: Asset, trim: bool, on_dark: bool) -> tuple[Artwork, Box]:
    artwork, page = svg_of(file)
    if on_dark:
        artwork = for_dark_ground(artwork)
    return artwork, artwork_bounds(artwork) if trim else page


@functools.lru_cache(maxsize=16)
def _silhouette(artwork: Artwork) -> Outline:
    return Outline.of(silhouette(shapes(artwork)))
