"""Reads OpenEXR frames, ours or another program's, into what a canvas holds."""

import contextlib
import logging
import math
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import OpenEXR

from render_farm.core.arrays import F16, F64, Array
from render_farm.core.errors import InputError
from render_farm.core.picture import MAX_SIDE_PX, Size
from render_farm.delivery.exr.layers import ExrLayer, choose_layer
from render_farm.delivery.exr.writer import INTEROP_IDS, PROVENANCE_ATTRIBUTE
from render_farm.exact.primaries import ACES_2065, REC709, Primaries, luminance_weights

_MAX_HALF = 65504.0
_MAX_DATA_SIDE_PX = 2 * MAX_SIDE_PX
_MAX_SAMPLES = 1 << 31  # The library reads every channel of every part.
_BY_INTEROP_ID = {name.removesuffix("_scene"): primaries for primaries, name in INTEROP_IDS.items()}


class ExrHeader(NamedTuple):
    """`size` is the display window's. `colour_id` is set, with no primaries, if it names a space that we lack."""

    size: Size
    primaries: Primaries | None
    colour_id: str | None
    white_nits: float | None
    fps: Fraction | None
    has_alpha: bool
    provenance: str | None


def read_header(path: Path, layer: str | None = None) -> ExrHeader:
    """Of the layer of that name, or else of the finished picture."""
    chosen, header, _ = _survey(path, layer)
    colour_id = _attribute(header, "colorInteropID", str)
    white_nits, fps = _attribute(header, "whiteLuminance", float), _attribute(header, "framesPerSecond", Fraction)
    provenance = _attribute(header, PROVENANCE_ATTRIBUTE, str)
    size, primaries = _window_size(header["displayWindow"]), _primaries(path, header, colour_id)
    return ExrHeader(size, primaries, colour_id, white_nits, fps, chosen.alpha is not None, provenance)


def read_pixels(path: Path, layer: str | None = None) -> F16:
    """The display window as finite RGBA, shape (height, width, 4). Outside the data window it is empty."""
    chosen, header, part_count = _survey(path, layer)
    is_whole = all(channel.xSampling == channel.ySampling == 1 for channel in header["channels"])
    # The library interleaves channels faster than NumPy, but only those of one type and size.
    if part_count == 1 and "".join(chosen.channels) in ("RGB", "RGBA") and is_whole:
        with contextlib.suppress(InputError, KeyError):
            data = _light(path, _open(path).channels()["".join(chosen.channels)].pixels)
            return _placed(_finite_halves(path, data), header)
    file = _open(path, separate_channels=True)
    if len(file.parts) != part_count:
        raise InputError(f"{path} is truncated or damaged")
    size, channels = _window_size(header["dataWindow"]), file.channels(chosen.part)
    planes = [_full_size(_light(path, channels[name].pixels), size) for name in chosen.channels]
    if chosen.colours[-1].endswith("BY"):
        weights = luminance_weights(_primaries(path, header) or REC709)
        with np.errstate(invalid="ignore"):
            planes[:3] = _from_luminance_and_chroma(*planes[:3], weights=weights)
    elif len(chosen.colours) == 1:
        planes[:1] = planes[:1] * 3
    return _placed(_finite_halves(path, np.stack(planes, axis=-1)), header)


def _survey(path: Path, layer: str | None) -> tuple[ExrLayer, dict[str, Any], int]:
    """The layer, its part's header over the first part's, and the number of parts, once within the limits."""
    try:
        headers = [part.header for part in _open(path, header_only=True).parts]
        chosen = choose_layer(path, headers, layer)
    except UnicodeError:
        raise InputError(f"{path} is damaged: a name in it is not UTF-8") from None
    header = headers[0] | headers[chosen.part]
    size, data_size = _window_size(header["displayWindow"]), _window_size(header["dataWindow"])
    if max(size) > MAX_SIDE_PX or max(data_size) > _MAX_DATA_SIDE_PX:
        raise InputError(f"{path} is {max(size, data_size, key=max)}, over the limit of {MAX_SIDE_PX} pixels a side")
    if sum(math.prod(_window_size(part["dataWindow"])) * len(part["channels"]) for part in headers) > _MAX_SAMPLES:
        raise InputError(f"{path} holds over the limit of {_MAX_SAMPLES:,} samples: save the one layer by itself")
    if header.get("type") in (OpenEXR.deepscanline, OpenEXR.deeptile):
        raise InputError(f"{path} is a deep image: flatten it first")
    if not abs(header["pixelAspectRatio"] - 1) <= 1e-3:
        raise InputError(f"{path} has pixels that are not square: resize it first")
    return chosen, header, len(headers)


def _light(path: Path, samples: Array) -> Array:
    if samples.dtype.kind != "f":
        raise InputError(f"{path} holds whole numbers, not light")
    return samples


def _full_size(plane: Array, size: Size) -> Array:
    """Interpolates a subsampled channel, whose samples lie on the first pixel of each block."""
    for axis, length in enumerate(size[::-1]):
        if (step := length // plane.shape[axis]) > 1:
            before, along = np.divmod(np.arange(length), step)
            low, high = (plane.take(at, axis, mode="clip").astype(np.float32) for at in (before, before + 1))
            plane = low + (high - low) * np.expand_dims(along / step, 1 - axis)
    return plane


def _from_luminance_and_chroma(luminance: Array, red_ratio: Array, blue_ratio: Array, *, weights: F64) -> list[Array]:
    y = luminance.astype(np.float64)
    red, blue = y + y * red_ratio, y + y * blue_ratio
    return [red, (y - red * weights[0] - blue * weights[2]) / weights[1], blue]


def _open(path: Path, **options: bool) -> Any:
    try:
        with path.open("rb") as stream:
            if stream.read(4) != b"v/1\x01":
                raise InputError(f"{path} is not an OpenEXR file")
        file = OpenEXR.File(str(path), **options)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (RuntimeError, ValueError, MemoryError, ArithmeticError) as error:
        raise InputError(f"{path} cannot be read: {' '.join(str(error).split())}") from None
    if not file.parts:  # The library raises nothing.
        raise InputError(f"{path} is truncated or damaged")
    return file


def _attribute(header: dict[str, Any], name: str, kind: type) -> Any:
    return header[name] if isinstance(header.get(name), kind) else None


def _window_size(window: tuple[Array, Array]) -> Size:
    return Size(*(int(high) - int(low) + 1 for low, high in zip(*window, strict=True)))


def _primaries(path: Path, header: dict[str, Any], colour_id: str | None = None) -> Primaries | None:
    """By the ACES container's flag, else the colour space's name, else the chromaticities."""
    if _attribute(header, "acesImageContainerFlag", int) == 1:
        return ACES_2065
    name = (colour_id or "unknown").rpartition(":")[2].removesuffix("_scene").removesuffix("_display")
    if name in _BY_INTEROP_ID:
        return _BY_INTEROP_ID[name]
    stated = OpenEXR.colorInteropIDToChromaticities(f"{name}_scene") or _attribute(header, "chromaticities", tuple)
    if name == "unknown" and not stated:
        return REC709
    # Chromaticities do not make linear what its name says is not.
    if not (stated and len(stated) == 8 and name.startswith(("unknown", "lin_"))):
        return None
    values = [round(float(value), 5) for value in stated]  # Undoes their storage as float32.
    primaries = Primaries(*zip(values[0::2], values[1::2], strict=True))
    (rx, ry), (gx, gy), (bx, by), (_, white_y) = primaries
    if not (np.isfinite(values).all() and white_y > 0 and abs((gx - rx) * (by - ry) - (gy - ry) * (bx - rx)) > 1e-3):
        raise InputError(f"{path} has impossible chromaticities")
    return primaries


def _finite_halves(path: Path, data: Array) -> F16:
    if data.dtype != np.float16:
        data = np.clip(data, -_MAX_HALF, _MAX_HALF).astype(np.float16)
    # Infinities and NaNs are the largest bit patterns of each sign, and integers are far quicker to search.
    if data.view(np.int16).max() >= 0x7C00 or data.view(np.uint16).max() >= 0xFC00:
        if count := np.isnan(data).any(axis=-1).sum():
            logging.getLogger(__name__).warning("%s has %d pixels with NaN, which is taken as 0", path, count)
        data = np.nan_to_num(data)
    return data


def _placed(data: F16, header: dict[str, Any]) -> F16:
    size = _window_size(header["displayWindow"])
    left, top = (header["dataWindow"][0].astype(np.int64) - header["displayWindow"][0]).tolist()
    if (left, top, data.shape) == (0, 0, (size.height, size.width, 4)):
        return data
    pixels = np.zeros((size.height, size.width, 4), np.float16)
    if data.shape[2] == 3:
        pixels[..., 3] = 1
    shown = data[max(0, -top) : max(0, size.height - top), max(0, -left) : max(0, size.width - left)]
    place = pixels[max(0, top) :, max(0, left) :][: shown.shape[0], : shown.shape[1]]
    for channel in range(data.shape[2]):  # NumPy is several times slower over a last axis this short.
        place[..., channel] = shown[..., channel]
    return pixels
