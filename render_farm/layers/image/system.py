"""Image layers."""

from render_farm.drawing.artwork.model import Artwork, picture
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.outlines.rings import Box
from render_farm.layers.image.model import ImageLayer, pixels_of
from render_farm.layers.pictures import PictureSystem


class ImageSystem(PictureSystem[ImageLayer]):
    def _read_page(self) -> tuple[Artwork, Box]:
        pixels = pixels_of(self.layer.file)
        rows, columns, _ = pixels.rgba.shape
        return picture(pixels, Affine.scaling(columns, rows)), (0, 0, columns, rows)
