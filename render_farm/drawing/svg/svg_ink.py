"""An SVG document as ink, drawn by resvg at whatever size is asked for."""

import importlib.util
import io
import math
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from render_farm.core.arrays import Array
from render_farm.core.errors import InputError
from render_farm.drawing.artwork.ink import Ink
from render_farm.drawing.outlines.rings import Box
from render_farm.drawing.svg.document import IN_PIXELS, SvgDocument
from render_farm.drawing.svg.parse import SVG_NAMESPACE
from render_farm.drawing.text.fonts import Fonts
from render_farm.drawing.text.web_fonts import opentype_data

MAX_DRAWING_BYTES = 4 << 30
# Of CPU time for one raster: this much, and as much again for each million texels.
MAX_DRAWING_S = 20
# A group with a clip, a mask, a filter or an opacity gets a raster of its own, however little of it is in view.
MAX_GROUP_TEXELS = 1 << 26

_LENGTH_IN_PIXELS = re.compile(f'{IN_PIXELS}([^ "]+)')
_SEARCHED_PAGE = -4096.0, -4096.0, 4096.0, 4096.0
_PATTERN_FINENESS = 1.5
_PAGE_PX = 512  # Its longer side, for strokes that do not scale, where nothing says how large it is shown.


class SvgInk(Ink):
    """Its units are CSS pixels. `fonts` are those that the document's texts need."""

    def __init__(self, document: SvgDocument, name: str, fonts: Fonts) -> None:
        self._name, self._fonts = name, [opentype_data(file) for file in (*fonts.own, *fonts.pinned)]
        if document.texts:
            from render_farm.drawing.text.fallback import clusters, font_chain

            for text, style, element in document.texts:
                families = dict.fromkeys(font_chain(style, fonts).choose(part).face.family for part in clusters(text))
                element.set("font-family", ",".join(f'"{family}"' for family in families))
        self._markup, self._tile_px = document.markup(), document.tile_px
        self.has_gradients = "Gradient" in self._markup or "<feGaussianBlur" in self._markup
        self._has_groups = bool(re.search(' (clip-path|mask|filter|opacity|style)="', self._markup))
        self.page = (0.0, 0.0, *document.size) if document.size else _SEARCHED_PAGE
        if not document.size and any(self.box):
            self.page = self.box
            del self.overview, self.extent

    def pixels(self, window: Box, width: int, height: int, px_per_unit: float | None = None) -> Array:
        left, top, right, bottom = window
        page_width, page_height = self.page[2] - self.page[0], self.page[3] - self.page[1]
        px_per_unit = px_per_unit or _PAGE_PX / max(page_width, page_height)
        if not self._has_groups or self.page is _SEARCHED_PAGE:
            return self._raster(window, width, height, px_per_unit)
        across, down = (right - left) / width, (bottom - top) / height
        if (
            excess := math.sqrt(page_width / across * page_height / down / MAX_GROUP_TEXELS)
        ) > 1 and width * height > 1:
            coarse = self.pixels(window, max(1, int(width / excess)), max(1, int(height / excess)), px_per_unit)
            return np.asarray(Image.fromarray(coarse).resize((width, height), Image.Resampling.BICUBIC))
        # resvg loses nested groups that start more than two rasters before the one that it draws.
        columns = max(0, math.ceil((right - self.page[0]) / across / 2.9) - width) * (excess <= 1)
        rows = max(0, math.ceil((bottom - self.page[1]) / down / 2.9) - height) * (excess <= 1)
        wider = left - columns * across, top - rows * down, right, bottom
        return np.ascontiguousarray(self._raster(wider, width + columns, height + rows, px_per_unit)[rows:, columns:])

    def _raster(self, window: Box, width: int, height: int, px_per_unit: float) -> Array:
        """resvg rounds a pattern's tile to whole texels, which shifts it. So that is drawn at a scale where it fits."""
        sides = np.subtract(window[2:], window[:2])
        tile_texels = self._tile_px * (width, height) / sides
        if not ((tile_texels > 1) & (tile_texels < max(width, height))).all():
            return self._plain_raster(window, width, height, px_per_unit)
        texels_per_unit = np.ceil(tile_texels * _PATTERN_FINENESS) / self._tile_px
        wanted = sides * texels_per_unit
        columns, rows = np.ceil(wanted).astype(int).tolist()
        right, bottom = (window[:2] + np.ceil(wanted) / texels_per_unit).tolist()
        fine = Image.fromarray(self._plain_raster((*window[:2], right, bottom), columns, rows, px_per_unit))
        return np.asarray(fine.resize((width, height), Image.Resampling.BICUBIC, (0, 0, wanted[0], wanted[1])))

    def _plain_raster(self, window: Box, width: int, height: int, px_per_unit: float) -> Array:
        left, top, right, bottom = window
        content = _LENGTH_IN_PIXELS.sub(lambda length: repr(float(length[1]) / px_per_unit), self._markup)
        markup = (
            f'<svg xmlns="{SVG_NAMESPACE}" width="{width}" height="{height}" preserveAspectRatio="none" '
            f'viewBox="{left} {top} {right - left} {bottom - top}">{content}</svg>'
        )
        png = self._drawn(markup, MAX_DRAWING_S * (1 + width * height // 1_000_000))
        return np.asarray(Image.open(io.BytesIO(png), formats=["PNG"]))

    def _drawn(self, markup: str, seconds: int) -> bytes:
        library = importlib.util.find_spec("resvg_py")
        assert library and library.origin
        with tempfile.TemporaryDirectory() as folder:
            fonts = [Path(folder, f"{number}.ttf") for number in range(len(self._fonts))]
            for path, data in zip(fonts, self._fonts, strict=True):
                path.write_bytes(data)
            script = [sys.executable, "-I", "-S", Path(__file__).with_name("resvg_process.py")]
            command = [*script, Path(library.origin).parents[1], seconds, MAX_DRAWING_BYTES, *fonts]
            too_much = (
                f"it needs more than {seconds} s or {MAX_DRAWING_BYTES >> 30} GiB: simplify its filters and dashes"
            )
            try:
                # The wait is for Windows, which cannot limit CPU time. A busy machine must not reach it.
                done = subprocess.run(
                    list(map(str, command)), input=markup.encode(), capture_output=True, timeout=30 * seconds
                )
            except subprocess.TimeoutExpired:
                raise InputError(f"{self._name} cannot be drawn: {too_much}") from None
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip().splitlines()
            raise InputError(f"{self._name} cannot be drawn: {said[-1] if done.returncode == 1 and said else too_much}")
        return done.stdout
