"""Draws a `Group`. Each step keeps its result, and runs again only when what it reads has changed."""

from pathlib import Path
from typing import Any

import numpy as np

from render_farm.core.arrays import Array
from render_farm.core.picture import Size
from render_farm.drawing.group import Filter, Group, MatteMode
from render_farm.drawing.layer import Drawing, is_same
from render_farm.drawing.paint import builders
from render_farm.drawing.paint.painting import DrawList, Painting
from render_farm.drawing.paint.shapes import BLENDS
from render_farm.gpu.buffers import Uniform
from render_farm.gpu.canvas import TILE_PX, Band, Canvas
from render_farm.gpu.commands import Commands
from render_farm.gpu.device import Device
from render_farm.gpu.group.blur import Blur
from render_farm.gpu.group.image import SparseImage, reached, tile_starts_px
from render_farm.gpu.paint.laying import Footprint, mixing_constants, mixing_kernels, pixel_spans
from render_farm.gpu.renderer import Renderer
from render_farm.gpu.still_layers import FRAMES_BEFORE_SURVEY

_LAYING = np.dtype([("window", "i4", 4), ("gain", "f4"), ("opacity", "f4"), ("mode", "u4")])
_MATTE_SHADER = Path(__file__).with_name("matte.wgsl")
_MIN_AREA_SCALE = 1e-12


class GroupPass:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._settings = Uniform(device)
        self._lay = mixing_kernels(device, "group/texel", "paint/rows", "group/lay", Settings=_LAYING)
        self._size: Size | None = None
        self._shown: object = None
        self._still_frames = 0

    sample_hash = "30764d18d25705694b60caaa94ae3a04"

    @staticmethod
    def sample(size: Size) -> Drawing:
        shapes = builders.discs([(0, 0), size], min(size) * 0.7, [(1, 0.6, 0.2), (0.1, 0.4, 1)], 0.8)
        source, matte = ([Painting(DrawList(None, [shapes]), gain=gain)] for gain in (3, 1))
        blur = Filter(Path(__file__).parents[2] / "effects" / "blur.wgsl", sigmas_px=(min(size) / 8,))
        return [*matte, Group(source, (blur,), matte, "luma-inverted", opacity=0.9)]

    def encode(self, commands: Commands, layer: Group, canvas: Canvas) -> None:
        if layer.opacity <= 0 or any(abs(each.space.determinant) < _MIN_AREA_SCALE for each in layer.filters):
            return
        if canvas.size != self._size:
            self._size, self._footprint = canvas.size, Footprint(self._device, canvas)
            self._source, self._matte = _Offscreen(self._device), _Offscreen(self._device)
            self._stages: list[_FilterStage] = []
        image = self._filtered(commands, layer, canvas)
        settings = np.array((image.window, layer.gain, layer.opacity, BLENDS.index(layer.blend)), _LAYING)
        self._still_frames = self._still_frames + 1 if image.content is self._shown else 0
        if self._still_frames in (0, FRAMES_BEFORE_SURVEY):
            self._shown = image.content
            self._shows = image.surveyed(canvas.bands[0]) if self._still_frames else image.lit
        content = image.content, settings.tobytes(), self._still_frames >= FRAMES_BEFORE_SURVEY
        self._footprint.set(canvas, content, self._shows)
        self._settings.write(settings)
        fades = layer.opacity < 1 and layer.blend != "lighter"
        lay = self._lay(HAS_GAIN=layer.gain != 1, FADES=fades, **mixing_constants(canvas, layer.blend))
        self._footprint.encode(commands, canvas, [lay], uploaded=self._settings, image=image.texture)

    def _filtered(self, commands: Commands, layer: Group, canvas: Canvas) -> SparseImage:
        band, image = canvas.bands[0], self._source.draw(commands, layer.source, canvas)
        self._stages += [_FilterStage(self._device) for _ in range(len(layer.filters) + 1 - len(self._stages))]
        for stage, each in zip(self._stages, layer.filters, strict=False):
            image = stage.filter(commands, band, image, each)
        if layer.matte is not None:
            matte = self._matte.draw(commands, layer.matte, canvas)
            image = self._stages[len(layer.filters)].cut(commands, band, image, matte, layer.matte_mode)
        return image


class _Offscreen:
    """Draws layers on a canvas of its own."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._renderer, self._image = Renderer(device), SparseImage(device)
        self._canvas: Canvas | None = None
        self._drawn: Drawing | None = None

    def draw(self, commands: Commands, drawing: Drawing, like: Canvas) -> SparseImage:
        if self._drawn is not None and is_same(drawing, self._drawn):
            return self._image
        canvas = self._canvas = self._canvas or Canvas(
            self._device, like.size, transparent=True, is_matted=True, band_px=like.bands[0].height_px
        )
        self._renderer.draw(drawing, canvas)
        canvas.check()
        self._image.write(commands, canvas.bands, canvas.size, self._lit_tiles(canvas), ("group/split",), {})
        self._drawn = tuple(drawing)
        return self._image

    def _lit_tiles(self, canvas: Canvas) -> Array:
        """Waits for the device, which alone knows where particles fell."""
        canvas.queued.submit()
        stamps = [band.stamps.read(band.tile_count) for band in canvas.bands]
        return np.asarray(np.concatenate(stamps).reshape(-1, canvas.bands[0].tiles_across) != 0)


class _FilterStage:
    def __init__(self, device: Device) -> None:
        self._image, self._blurs = SparseImage(device), (Blur(device), Blur(device))
        self._made: tuple[object, ...] = ()
        self._reached: tuple[object, ...] = ()

    def filter(self, commands: Commands, band: Band, source: SparseImage, each: Filter) -> SparseImage:
        if self._made == (source.content, each):
            return self._image
        self._made = source.content, each
        (a, b, c, d, _, _), (x, y), back = each.space, each.shift_px, each.space.inverse()
        shift_px = float(a * x + c * y), float(b * x + d * y)
        inputs, reach_px = [(source, (1.0, 1.0))] * 2, [0.0, 0.0]
        for index, (blur, sigma_px) in enumerate(zip(self._blurs, each.sigmas_px, strict=False)):
            blur.encode(commands, band, source, (sigma_px * pixel_spans(each.space)).tolist())
            inputs[index] = blur.image, blur.scale
            reach_px = [*map(max, reach_px, blur.reach_px)]
        if self._reached != (reached_from := (source.content, reach_px, shift_px)):
            self._reached = reached_from
            self._lit = source.lit | _spread(source, reach_px, shift_px) if each.sigmas_px else source.lit
        place = {"to_layer": tuple(map(float, back[:4])), "layer_origin": tuple(map(float, back[4:]))}
        scales = {"first_scale": inputs[0][1], "second_scale": inputs[1][1], "shift": shift_px}
        values = {**each.values, **place, **scales}
        self._write(commands, band, self._lit, each.shader, values, source, inputs[0][0], inputs[1][0])
        return self._image

    def cut(
        self, commands: Commands, band: Band, source: SparseImage, matte: SparseImage, mode: MatteMode
    ) -> SparseImage:
        if self._made != (source.content, matte.content, mode):
            self._made, is_inverted = (source.content, matte.content, mode), mode.endswith("inverted")
            place = {"to_layer": (0.0,) * 4, "layer_origin": (0.0, 0.0)}
            values = {"by_luma": mode.startswith("luma"), "is_inverted": is_inverted, **place}
            self._write(
                commands, band, source.lit & (matte.lit | is_inverted), _MATTE_SHADER, values, source, matte, matte
            )
        return self._image

    def _write(
        self, commands: Commands, band: Band, lit: Array, shader: Path, values: dict[str, Any], *images: SparseImage
    ) -> None:
        named = dict(zip(("source", "first", "second"), images, strict=True))
        values |= {name: image.window for name, image in named.items()}
        bound = {f"{name}_image": image.texture for name, image in named.items()}
        self._image.write(commands, [band], images[0].size, lit, ("group/filter", shader), values, **bound)


def _spread(source: SparseImage, reach_px: list[float], shift_px: tuple[float, float]) -> Array:
    """The tiles within reach of the source's, once those are shifted."""
    lit = source.lit
    for axis, (length, reach, shift) in enumerate(zip(source.size, reach_px, shift_px, strict=True)):
        starts = (tile_starts_px(length) - shift).clip(-TILE_PX, length)
        lit = reached(lit, 1 - axis, starts - reach, starts + TILE_PX + reach, length)
    return lit
