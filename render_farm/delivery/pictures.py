"""JPEG stills, and animated WebP and GIF, through imageio."""

import contextlib
import io
import itertools
import struct
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import imageio.v3 as iio
import numpy as np
from PIL import ExifTags, Image, ImageSequence

from render_farm.core.arrays import Array
from render_farm.core.errors import InputError
from render_farm.core.picture import MAX_SIDE_PX
from render_farm.delivery.codecs import AnimationCodec, Encoding
from render_farm.delivery.colour.mastering import Mastering
from render_farm.delivery.colour.signal import Signal
from render_farm.gpu.convert.converter import Coded

_EXIF_SRGB = 1
_FULL_CHROMA = 0


def encode_jpeg(
    coded: Coded, signal: Signal, provenance: str, mastering: Mastering | None, encoding: Encoding
) -> bytes:
    options = {"quality": int(encoding.number("quality")), "subsampling": _FULL_CHROMA, "optimize": True}
    return _written([_interleaved(coded.planes)], ".jpg", exif=_exif(provenance), **options)


def encode_animation(
    frames: Iterable[Sequence[Array]],
    count: int,
    fps: Fraction,
    codec: AnimationCodec,
    encoding: Encoding,
    provenance: str,
) -> bytes:
    """Each frame starts on the tick nearest to its time, so the length is kept whatever the rate."""
    step, options = codec.frame_step(fps), codec.options(encoding)
    starts = [round(1000 * number / fps / codec.tick_ms) for number in (*range(0, count, step), count)]
    durations_ms = [max(1, end - start) * codec.tick_ms for start, end in itertools.pairwise(starts)]
    pictures: Iterable[Array] = map(_interleaved, itertools.islice(frames, 0, None, step))
    if colours := options.pop("colours", None):
        pictures = (_dithered(picture, colours) for picture in pictures)
    # Each format keeps the one that it has a place for.
    records = {"exif": _exif(provenance), "comment": provenance}
    duration = durations_ms if len(durations_ms) > 1 else durations_ms[0]
    return _written(pictures, f".{codec.name}", duration=duration, loop=0, **records, **options)


@contextlib.contextmanager
def open_picture(path: Path) -> Iterator[Image.Image]:
    """A failure to decode it inside the block is an `InputError` too."""
    try:
        with path.open("rb") as file:
            file.seek(-1, io.SEEK_END)
            last_byte = file.read()
            with Image.open(file, formats=("JPEG", "GIF", "WEBP")) as image:
                if image.format == "GIF" and last_byte != b";":  # Cut between two frames, it would decode.
                    raise EOFError
                if max(image.size) > MAX_SIDE_PX:
                    raise InputError(f"{path} is over the limit of {MAX_SIDE_PX} pixels a side")
                yield image
    except (OSError, EOFError, ValueError, LookupError, SyntaxError, struct.error, Image.DecompressionBombError):
        raise InputError(f"{path} is truncated or damaged") from None


def decoded_frames(image: Image.Image) -> Iterator[tuple[Image.Image, Fraction]]:
    """Each as RGBA, with how many seconds it lasts."""
    for frame in ImageSequence.Iterator(image):
        rgba = frame.convert("RGBA")
        yield rgba, Fraction(int(frame.info.get("duration", 0)), 1000)


def provenance_in(image: Image.Image) -> str | bytes | None:
    text = image.getexif().get(ExifTags.Base.ImageDescription) or image.info.get("comment")
    return text if isinstance(text, str | bytes) else None


def _written(pictures: Iterable[Array], extension: str, **options: Any) -> bytes:
    with iio.imopen(file := io.BytesIO(), "w", plugin="pillow", extension=extension) as writer:
        for picture in pictures:
            writer.write(picture, **options)
    return file.getvalue()


def _interleaved(planes: Sequence[Array]) -> Array:
    return np.stack(planes, axis=-1, dtype=np.uint8, casting="unsafe")


def _dithered(rgb: Array, colours: int) -> Array:
    """Pillow would choose the colours itself, but would not dither, and glows would band."""
    image = Image.fromarray(rgb)
    palette = image.quantize(colours, Image.Quantize.FASTOCTREE, kmeans=0)
    return np.asarray(image.quantize(palette=palette, dither=Image.Dither.FLOYDSTEINBERG).convert("RGB"))


def _exif(provenance: str) -> bytes:
    exif = Image.Exif()
    exif[ExifTags.Base.ImageDescription] = provenance
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.ColorSpace] = _EXIF_SRGB
    return exif.tobytes()
