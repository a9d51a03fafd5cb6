"""Turns a canvas into planes of integer codes on the device, and measures its light on the way."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, NamedTuple

import numpy as np

from render_farm.core.arrays import F16, F64, Array
from render_farm.core.picture import Size
from render_farm.exact.colour import Rgb
from render_farm.gpu.buffers import Buffer, ReadableBuffer, Uniform, part
from render_farm.gpu.canvas import TILE_PX, Band, Canvas, Laid
from render_farm.gpu.commands import Commands
from render_farm.gpu.convert.probes import GOLDEN_TURN, PROBE_COUNT, tap_step_px
from render_farm.gpu.device import Device
from render_farm.gpu.kernel import Kernel, sparse_kernel
from render_farm.gpu.textures import TextureCopy, look_up_table

Matrix = tuple[Rgb, Rgb, Rgb]
Siting = Literal["left", "topleft"]

LEVEL_STEPS_PER_NIT = 256
# Full-size chroma keeps this many bits, so that 16 weighted samples of it still fit 16 bits.
CHROMA_BITS = 12

# Curves are tables from 2^-38, where PQ is under one 16-bit code, to past the largest float16.
_LIGHT_LIMIT = 262144.0
_CURVE_FIRST, _CURVE_LAST = (127 - 38) << 10, (127 + 18) << 10

_SETTINGS = np.dtype(
    [(name, "u4") for name in ("plane_codes", "row_codes", "dither_phase", "tap_step_px", "has_paint")]
)
_LIGHT_SHADERS = ("quad", "convert/tiles", "convert/light")
_SUMS_ACROSS = TILE_PX // 2 + 1
_TILE_LEVELS_BYTES = 8
_LEVELS_BYTES = 256
_CODES_START = _LEVELS_BYTES + 3 * PROBE_COUNT * 2
_COUNTED_TILES = 7  # One in so many is counted, to tell how busy a frame was.
_BUSY_SHARE, _LEAST_COPIED_PIXELS = 0.3, 400_000
_PLANE_STEP_PX = 64  # Keeps every band's offset a multiple of 256 bytes.


def curve_inputs() -> F64:
    """The light that each entry of a curve stands for. The first also stands for all below it, and is 0."""
    inputs = (np.arange(_CURVE_FIRST, _CURVE_LAST + 1, dtype=np.uint32) << 13).view(np.float32).astype(np.float64)
    inputs[0] = 0
    return inputs


@dataclass(frozen=True)
class Conversion:
    """The steps from a canvas to codes, in order. LightLevels is scaled so that 1 is the top of the signal."""

    to_light: Matrix
    # Rows over `curve_inputs`: the transfer curve, a gain by max(R, G, B), and a gain by luminance.
    # With none, the light stays linear and premultiplied, and the codes are the bits of float16 RGBA.
    curves: Callable[[], Array] | None = None
    rolls_off: bool = False
    peak: float = 1.0
    full_scale_nits: float = 0.0
    luminance: Rgb | None = None
    has_alpha: bool = True
    bits: int = 16
    to_codes: Matrix = ((0.0, 0.0, 0.0),) * 3
    zero_codes: tuple[int, int, int] = (0, 0, 0)
    chroma_420: Siting | None = None
    dither_phase: int | None = None

    @property
    def brightest_paint(self) -> float:
        """The top of the signal or 1,000 nits, with room for rounding. A straight colour above it is light."""
        return 1.004 * 1000 / max(self.full_scale_nits, 1000)


class LightLevels(NamedTuple):
    """CTA-861.3 levels of max(R, G, B), exactly: the brightest pixel, and the mean of the brightest frame."""

    peak_nits: Fraction = Fraction(0)
    mean_nits: Fraction = Fraction(0)

    @property
    def whole_nits(self) -> tuple[int, int]:
        """MaxCLL and MaxFALL: rounded up, and never 0, which would mean unknown."""
        return max(1, math.ceil(self.peak_nits)), max(1, math.ceil(self.mean_nits))

    def merged(self, other: "LightLevels") -> "LightLevels":
        return LightLevels(max(self.peak_nits, other.peak_nits), max(self.mean_nits, other.mean_nits))


class Coded(NamedTuple):
    """One frame as uint16 planes with padded rows: Y', Cb, Cr or R, G, B, then alpha if there is any."""

    planes: tuple[Array, ...]
    light: LightLevels
    probes: F16 | None = None  # The light as delivered, in nits, as (3, probes).


class Converter:
    """Converts canvases of one size. It visits only tiles that may differ from the frame that it last converted.

    Each row of its buffer holds that row of every plane; in 4:2:0, even rows end with Cb and odd rows with Cr.
    """

    def __init__(self, device: Device, size: Size, conversion: Conversion, *, probes: bool = False) -> None:
        self._device, self._size, self._conversion = device, size, conversion
        self._plane_codes = -(-size.width // _PLANE_STEP_PX) * _PLANE_STEP_PX
        self._row_codes = self._plane_codes * (3 if conversion.chroma_420 else 6 + 2 * conversion.has_alpha) // 2
        tiles_across, tiles_down = -(-size.width // TILE_PX), -(-size.height // TILE_PX)
        tile_count = tiles_across * tiles_down
        self._layout = self._plane_codes, self._row_codes, conversion.dither_phase or 0, tap_step_px(size)
        with device.lock:
            self._output = ReadableBuffer(device, _CODES_START + tiles_down * TILE_PX * self._row_codes * 2)
            self._settings, self._copy = Uniform(device), TextureCopy(device)
            self._history, self._repainted = Buffer(device, "converted tiles"), Buffer(device, "repainted tiles")
            self._history.write(np.ones(tile_count, np.uint32))  # Stale, so every tile is written once.
            sums_bytes = tile_count * _SUMS_ACROSS * _SUMS_ACROSS * 4 if conversion.chroma_420 else 0
            self._bound = {
                "settings": self._settings,
                "curves": look_up_table(device, _by_exponent(conversion.curves)),
                "canvas_copy": self._copy,
                "levels": part(self._output.wgpu, 0, _LEVELS_BYTES),
                "probes": part(self._output.wgpu, _LEVELS_BYTES, _CODES_START - _LEVELS_BYTES),
                "history": self._history,
                "tile_levels": Buffer(device, "levels of tiles", tile_count * _TILE_LEVELS_BYTES),
                "repainted": self._repainted,
                "chroma_sums": Buffer(device, "chroma sums", sums_bytes),
            }
        self._convert, *self._finishing = _kernels(device, conversion)
        self._count_kept = sparse_kernel(device, "convert/tiles", "convert/kept", Settings=_SETTINGS)
        self._probing = _probe_kernel(device, conversion) if probes else None
        self._laid: list[Laid] = []
        # A software adapter loads from a texture far faster than from a buffer, which pays for a copy of a busy frame.
        can_copy = device.is_software and size.width % TILE_PX == 0 and math.prod(size) >= _LEAST_COPIED_PIXELS
        self._busy_tiles = tile_count * _BUSY_SHARE if can_copy else math.inf
        self._busy_frames = 0

    def convert(self, canvas: Canvas) -> Coded:
        """Waits for the device. The planes are valid while this converter lives, until its next call."""
        canvas.check()
        with self._device.lock:
            canvas.pixels.release()  # Another output may have read it.
            self._output.release()
            if canvas.laid:
                self._repainted.write(_repainted_bits(self._laid, canvas.laid))
            self._laid = canvas.laid
            # A frame of particles alone has no paint: its smoke is coded as light. An uploaded one may have.
            self._settings.write(np.array((*self._layout, bool(canvas.laid) or canvas.is_blank), _SETTINGS))
            commands = Commands(self._device)
            commands.encoder.clear_buffer(self._output.wgpu, 0, _LEVELS_BYTES)
            if reads_copy := self._busy_frames > 1:  # The first frame is always converted whole.
                self._copy.update(commands, part(canvas.pixels.wgpu, 0, canvas.pixels.wgpu.size))
            kernels = [self._convert(READS_COPY=reads_copy), *self._finishing]
            for kernel in [*kernels, self._count_kept] if canvas.laid else kernels:
                for band in canvas.bands:
                    kernel.dispatch(commands, band, band.tile_count, codes=self._codes(band), **self._bound)
            for band in canvas.bands:
                if self._probing:
                    self._probing.dispatch(commands, band, PROBE_COUNT // 4, **self._bound)
            canvas.queued.add(commands)
            self._output.fetch(canvas.queued.take())
        output = self._output.read()
        peak, total_low, total_high, converted_tiles = output[:16].view(np.uint32).tolist()
        self._busy_frames = self._busy_frames + 1 if converted_tiles > self._busy_tiles else 0
        mean = Fraction(total_high << 32 | total_low, self._size.width * self._size.height)
        light = LightLevels(Fraction(peak, LEVEL_STEPS_PER_NIT), mean / LEVEL_STEPS_PER_NIT)
        planes = self._planes(output[_CODES_START:].view(np.uint16).reshape(-1, self._row_codes))
        probes = output[_LEVELS_BYTES:_CODES_START].view(np.float16).reshape(3, -1).copy() if self._probing else None
        return Coded(planes, light, probes)

    def _codes(self, band: Band) -> dict[str, Any]:
        row_bytes = self._row_codes * 2
        return part(self._output.wgpu, _CODES_START + band.top_px * row_bytes, band.tiles_down * TILE_PX * row_bytes)

    def _planes(self, rows: Array) -> tuple[Array, ...]:
        (width, height), step = self._size, self._plane_codes
        if self._conversion.chroma_420:
            chroma = rows[: height + height % 2, step : step + (width + 1) // 2]
            return rows[:height, :width], chroma[0::2], chroma[1::2]
        return tuple(rows[:height, start : start + width] for start in range(0, self._row_codes, step))


def _repainted_bits(before: list[Laid], now: list[Laid]) -> Array:
    """A bit for each tile, in whole words, set where cached layers may differ. A changed key sets them all."""
    is_repainted = np.full(now[0].tile_versions.shape, [laid.key for laid in before] != [laid.key for laid in now])
    for old, new in zip(before, now, strict=False):
        if old.tile_versions is not new.tile_versions:
            is_repainted |= old.tile_versions != new.tile_versions
    bits = np.packbits(is_repainted, bitorder="little")
    return np.append(bits, np.zeros(-len(bits) % 4, np.uint8))


@functools.cache
def _by_exponent(curves: Callable[[], Array] | None) -> Callable[[], Array]:
    """A maker of the curves as a texture, a row for each exponent. It is cached, since it keys the device's copy."""
    if curves is None:
        return lambda: np.zeros((1, 1), np.float32)
    return lambda: np.pad(curves(), ((0, 0), (0, 1023))).reshape(-1, 1024)


def _light_constants(conversion: Conversion) -> dict[str, Any]:
    curves = {"CURVE_FIRST": _CURVE_FIRST, "CURVE_LAST": _CURVE_LAST, "LIGHT_LIMIT": _LIGHT_LIMIT}
    primaries = {"TO_LIGHT": conversion.to_light, "KEEPS_PRIMARIES": np.array_equal(conversion.to_light, np.eye(3))}
    return curves | primaries | {"ROLLS_OFF": conversion.rolls_off, "PEAK": conversion.peak}


def _probe_kernel(device: Device, conversion: Conversion) -> Kernel:
    own = {"PROBE_COUNT": PROBE_COUNT, "GOLDEN_TURN": GOLDEN_TURN, "FULL_SCALE_NITS": conversion.full_scale_nits}
    return Kernel(device, *_LIGHT_SHADERS, "convert/probes", Settings=_SETTINGS, **_light_constants(conversion), **own)


def _kernels(device: Device, conversion: Conversion) -> list[Kernel]:
    shared: dict[str, Any] = {"Settings": _SETTINGS, "SUMS_ACROSS": _SUMS_ACROSS}
    to_codes: tuple[tuple[float, ...], ...] = conversion.to_codes
    zero_codes = conversion.zero_codes
    finishing = []
    if conversion.chroma_420:
        extra_bits = CHROMA_BITS - conversion.bits
        to_codes = (to_codes[0], *(tuple(weight * (1 << extra_bits) for weight in row) for row in to_codes[1:]))
        chroma = {"SUM_SHIFT": extra_bits + 4, "NEUTRAL_CODE": zero_codes[1]}
        finishing.append(sparse_kernel(device, "convert/tiles", "convert/chroma", **shared, **chroma))
        zero_codes = (zero_codes[0], 0, 0)
    convert = sparse_kernel(
        device,
        *_LIGHT_SHADERS,
        "convert/convert",
        **shared,
        **_light_constants(conversion),
        COUNTED_TILES=_COUNTED_TILES,
        STAYS_LINEAR=conversion.curves is None,
        BRIGHTEST_PAINT=conversion.brightest_paint,
        LEVEL_SCALE=conversion.full_scale_nits * LEVEL_STEPS_PER_NIT,
        HAS_LUMINANCE_GAIN=conversion.luminance is not None,
        LUMINANCE=conversion.luminance or (0.0, 0.0, 0.0),
        HAS_ALPHA=conversion.has_alpha,
        ALPHA_CODE=float((1 << conversion.bits) - 1),
        TO_CODES=to_codes,
        ZERO_CODES=zero_codes,
        DITHERS=conversion.dither_phase is not None,
        SUBSAMPLES=conversion.chroma_420 is not None,
        CHROMA_ON_TOP=conversion.chroma_420 == "topleft",
    )
    return [convert, *finishing]
