"""Reads OpenEXR frames, ours or another program's, into what a canvas holds."""

import logging
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import OpenEXR

from render_farm.core.arrays import F16, Array
from render_farm.core.errors import InputError
from render_farm.core.picture import MAX_SIDE_PX, Size
from render_farm.delivery.colour.primaries import REC709, Primaries
from render_farm.delivery.exr.writer import INTEROP_IDS, PROVENANCE_ATTRIBUTE

_MAX_HALF = 65504.0
_MAX_DATA_SIDE_PX = 2 * MAX_SIDE_PX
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


def read_header(path: Path) -> ExrHeader:
    header = _open(path, header_only=True).header()
    size, data_size = _window_size(header["displayWindow"]), _window_size(header["dataWindow"])
    if max(size) > MAX_SIDE_PX or max(data_size) > _MAX_DATA_SIDE_PX:
        raise InputError(f"{path} is {max(size, data_size, key=max)}, over the limit of {MAX_SIDE_PX} pixels a side")
    if header.get("type") in (OpenEXR.deepscanline, OpenEXR.deeptile):
        raise InputError(f"{path} is a deep image: flatten it first")
    if abs(header["pixelAspectRatio"] - 1) > 1e-3:
        raise InputError(f"{path} has pixels that are not square: resize it first")
    names = _colour_channels(path, [channel.name for channel in header["channels"]])
    colour_id = _attribute(header, "colorInteropID", str)
    white_nits, fps = _attribute(header, "whiteLuminance", float), _attribute(header, "framesPerSecond", Fraction)
    provenance = _attribute(header, PROVENANCE_ATTRIBUTE, str)
    return ExrHeader(size, _primaries(path, header, colour_id), colour_id, white_nits, fps, len(names) == 4, provenance)


def read_pixels(path: Path) -> F16:
    """The display window as finite RGBA, shape (height, width, 4). Outside the data window it is empty."""
    file = _open(path, header_only=False)
    header, channels = file.header(), file.channels()
    names = _colour_channels(path, [channel.name for channel in header["channels"]])
    layer = names[0].rpartition(".")[0] or "RGBA"[: len(names)]
    is_gathered = layer in channels
    data = channels[layer].pixels if is_gathered else np.stack([channels[name].pixels for name in names], axis=-1)
    if data.dtype.kind != "f":
        raise InputError(f"{path} holds whole numbers, not light")
    return _placed(_finite_halves(path, data), header)


def _open(path: Path, *, header_only: bool) -> Any:
    try:
        with path.open("rb") as stream:
            if stream.read(4) != b"v/1\x01":
                raise InputError(f"{path} is not an OpenEXR file")
        file = OpenEXR.File(str(path), header_only=header_only)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (RuntimeError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {' '.join(str(error).split())}") from None
    if not file.parts:  # The library raises nothing.
        raise InputError(f"{path} is truncated or damaged")
    return file


def _attribute(header: dict[str, Any], name: str, kind: type) -> Any:
    return header[name] if isinstance(header.get(name), kind) else None


def _window_size(window: tuple[Array, Array]) -> Size:
    return Size(*(int(high) - int(low) + 1 for low, high in zip(*window, strict=True)))


def _primaries(path: Path, header: dict[str, Any], colour_id: str | None) -> Primaries | None:
    if named := _BY_INTEROP_ID.get((colour_id or "").removesuffix("_scene").removesuffix("_display")):
        return named
    if "chromaticities" not in header:
        return REC709 if colour_id in (None, "unknown") else None
    values = [round(float(value), 5) for value in header["chromaticities"]]  # Undoes their storage as float32.
    primaries = Primaries(*zip(values[0::2], values[1::2], strict=True))
    (rx, ry), (gx, gy), (bx, by), (_, white_y) = primaries
    if not (np.isfinite(values).all() and white_y > 0 and abs((gx - rx) * (by - ry) - (gy - ry) * (bx - rx)) > 1e-3):
        raise InputError(f"{path} has impossible chromaticities")
    return primaries


def _colour_channels(path: Path, present: list[str]) -> list[str]:
    """R, G, B and A if it is there: the unnamed layer's, else the only layer's, else Blender's combined pass."""
    layers = [name[:-1] for name in present if name.rpartition(".")[2] == "R"]
    layers = [layer for layer in layers if {layer + "G", layer + "B"} <= set(present)]
    if len(layers) > 1:
        layers = [""] if "" in layers else [layer for layer in layers if layer.endswith(".Combined.")]
    if len(layers) == 1:
        return [layers[0] + channel for channel in "RGBA" if layers[0] + channel in present]
    if "Y" in present and "RY" not in present:
        return ["Y", "Y", "Y", *(["A"] if "A" in present else [])]
    raise InputError(f"{path} has no one set of R, G and B channels, but {', '.join(present[:12])}")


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
