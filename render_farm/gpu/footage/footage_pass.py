"""Draws `Footage`: uploads a frame's planes as they are, and filters and converts them on the device."""

from typing import Any

import numpy as np

from render_farm.core.arrays import Array
from render_farm.core.picture import REFERENCE_WHITE_NITS, Size
from render_farm.drawing.footage import Coding, Footage, Planes
from render_farm.drawing.layer import Drawing
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.paint.shapes import BLENDS
from render_farm.gpu.buffers import Uniform
from render_farm.gpu.canvas import TILE_PX, Canvas
from render_farm.gpu.commands import Commands
from render_farm.gpu.device import Device
from render_farm.gpu.kernel import Kernel
from render_farm.gpu.paint.laying import Footprint, mixing_constants, mixing_kernels, pixel_spans
from render_farm.gpu.settings import packed
from render_farm.gpu.textures import Texture

_PLANE_NAMES = ("first_plane", "second_plane", "third_plane", "alpha_plane")
# Keeps a row of eight pixels within the loop turns that a software adapter runs.
_MAX_FOOTPRINT = 48.0
_MIN_AREA_PX = 1e-6
_UNIT_ROWS = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


class FootagePass:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._settings = Uniform(device)
        self._textures = {name: Texture(device, "r32uint") for name in _PLANE_NAMES}
        shared = ("paint/rows", "footage/planes", "footage/light")
        self._ways = {way: mixing_kernels(device, *shared, f"footage/{way}") for way in ("aligned", "sampled")}
        self._uploaded: Planes | None = None
        self._planned: object = None
        self._size: Size | None = None

    sample_hash = "54bc1145531654dcbc571324af3e702d"

    @staticmethod
    def sample(size: Size) -> Drawing:
        codes = (np.arange(3 * 16 * 16).reshape(3, 16, 16) * 37 % 900 + 64).astype(np.uint16)
        rows = ((1e-3, 0.0, 1e-4, -0.1), (1e-3, -1e-4, -1e-4, 0.0), (1e-3, 1e-4, 0.0, -0.1))
        planes, window = Planes(tuple(codes), (16, 16), Coding(rows, "hlg", chroma_shift=(1, 1))), (1.0, 1.0, *size)
        return [Footage(planes, Affine.scaling(*size), window, min(size) / 4, has_knee=True, opacity=0.9)]

    def encode(self, commands: Commands, layer: Footage, canvas: Canvas) -> None:
        left, top, right, bottom = layer.window
        if layer.opacity <= 0 or abs(layer.view.determinant) * (right - left) * (bottom - top) < _MIN_AREA_PX:
            return
        if canvas.size != self._size:
            self._size, self._footprint = canvas.size, Footprint(self._device, canvas, classes=2)
        self._upload(layer.planes)
        if (planned := _all_but_samples(layer, canvas)) != self._planned:
            self._plan(layer, canvas)
            self._planned = planned
        self._footprint.set(canvas, layer, *self._tiles)
        self._footprint.encode(commands, canvas, self._kernels, uploaded=self._settings, **self._textures)

    def _upload(self, planes: Planes) -> None:
        if planes is self._uploaded:
            return
        self._uploaded = planes
        for texture, samples in zip(self._textures.values(), planes.samples, strict=False):
            texture.resize(*(words := samples.view(np.uint32)).shape[::-1])
            texture.write_rows(words)

    def _plan(self, layer: Footage, canvas: Canvas) -> None:
        planes, coding = layer.planes, layer.planes.coding
        to_frame = layer.placement.then(layer.view).inverse().then(Affine.scaling(*planes.size))
        settings = packed(_geometry(layer, to_frame) | _colour(layer))
        self._settings.write(settings)
        shows, is_inside = _tiles(layer, canvas.size)
        is_opaque, footprint = len(planes.samples) == 3, settings["footprint"]
        hides = is_inside & (is_opaque and layer.opacity == 1 and layer.blend == "source-over")
        self._tiles = hides, shows & ~hides
        is_aligned = (
            np.abs(np.subtract(to_frame, Affine())).max() < 1e-9
            and (coding.chroma_shift[0], coding.chroma_centre_px[0]) == (1, 0.5)
            and canvas.size.width % TILE_PX == 0
        )

        def kernel(hides: bool) -> Kernel:
            return self._ways["aligned" if hides and is_aligned else "sampled"](
                Settings=settings.dtype,
                WHITE_NITS=float(REFERENCE_WHITE_NITS),
                SAMPLE_BITS=8 * planes.samples[0].itemsize,
                IS_FLOAT=planes.samples[0].dtype == np.float16,
                HAS_ALPHA=not is_opaque,
                IS_PREMULTIPLIED_SOURCE=coding.is_premultiplied,
                HAS_PRIMARIES=coding.to_rec709 is not None,
                HAS_KNEE=layer.has_knee,
                HIDES=hides,
                FIRST_IS_BILINEAR=bool(is_opaque and (footprint <= 1).all()),
                CHROMA_IS_BILINEAR=bool(is_opaque and (footprint <= 1 << np.array(coding.chroma_shift)).all()),
                **{f"IS_{name.upper()}": coding.transfer == name for name in ("srgb", "pq", "hlg")},
                **mixing_constants(canvas, layer.blend),
            )

        self._kernels = kernel(True), kernel(False)


def _all_but_samples(layer: Footage, canvas: Canvas) -> object:
    planes = layer.planes
    form = planes.size, planes.coding, planes.samples[0].dtype, len(planes.samples)
    return vars(layer) | {"planes": form}, canvas.size, canvas.transparent


def _floats(*numbers: float) -> tuple[float, ...]:
    return tuple(map(float, numbers))


def _to_window(layer: Footage) -> tuple[Affine, Array]:
    """From the canvas's pixels to the layer's about the window's centre, and half the window's size."""
    left, top, right, bottom = layer.window
    to_centre = Affine.translation(-(left + right) / 2, -(top + bottom) / 2)
    return layer.view.inverse().then(to_centre), np.array([right - left, bottom - top]) / 2


def _geometry(layer: Footage, to_frame: Affine) -> dict[str, Any]:
    (to_window, half), size, coding = _to_window(layer), np.array(layer.planes.size), layer.planes.coding
    return {
        "to_frame": _floats(*to_frame[:4]),
        "frame_origin": _floats(*to_frame[4:]),
        # Rounding must not cost footage that is shown at its own size a third tap.
        "footprint": _floats(*(pixel_spans(to_frame) - 1e-6).clip(1, _MAX_FOOTPRINT)),
        "last": _floats(*size - 1),
        "last_chroma": _floats(*(size - 1) >> coding.chroma_shift),
        "chroma_shift": coding.chroma_shift,
        "chroma_scale": _floats(*(1 / (1 << shift) for shift in coding.chroma_shift)),
        "chroma_centre": _floats(*coding.chroma_centre_px),
        "to_window": _floats(*to_window[:4]),
        "window_origin": _floats(*to_window[4:]),
        "half_window": _floats(*half),
        "px_per_unit": _floats(*1 / pixel_spans(to_window)),
        "radius": float(min(layer.radius_px, *half)),
    }


def _colour(layer: Footage) -> dict[str, Any]:
    coding = layer.planes.coding
    names = ("from_first", "from_second", "from_third", "from_one")
    columns = zip(names, zip(*coding.to_signal, strict=True), strict=True)
    rows = zip(("to_red", "to_green", "to_blue"), coding.to_rec709 or _UNIT_ROWS, strict=True)
    laying = {"gain": float(layer.gain), "opacity": float(layer.opacity), "mode": BLENDS.index(layer.blend)}
    return {name: _floats(*numbers) for name, numbers in (*columns, *rows)} | laying | {"alpha_step": coding.alpha_step}


def _tiles(layer: Footage, size: Size) -> tuple[Array, Array]:
    """Flags the tiles that the window may touch, and those that lie wholly inside it."""
    to_window, half = _to_window(layer)
    radius = min(layer.radius_px, *half)
    edges_x, edges_y = (np.append(np.arange(0, side, TILE_PX), side) for side in size)
    x, y, half_x, half_y = edges_x[:-1], edges_y[:-1, None], np.diff(edges_x) / 2, np.diff(edges_y)[:, None] / 2
    shows, beyond_squared = np.ones((len(y), len(x)), bool), np.zeros(())
    for axis, span in enumerate(pixel_spans(to_window)):
        per_x, per_y, origin = to_window[axis::2]
        centres = np.abs((x + half_x) * per_x + ((y + half_y) * per_y + origin))
        spreads = half_x * abs(per_x) + half_y * abs(per_y)
        shows &= centres - spreads < half[axis] + span
        beyond = np.maximum(centres + spreads - (half[axis] - radius), 0)
        beyond_squared = beyond_squared + beyond * beyond
    return shows, beyond_squared <= radius * radius + 1e-12
