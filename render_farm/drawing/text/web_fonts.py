"""WOFF and WOFF2 files, unpacked."""

import functools
import io

from render_farm.core.errors import InputError
from render_farm.drawing.text.fonts import FontFile

MAX_UNPACKED_BYTES = 128 << 20


@functools.lru_cache(maxsize=32)
def opentype_data(file: FontFile) -> bytes:
    """The TrueType or OpenType file that a web font holds. Any other font's own bytes."""
    if not file.data.startswith((b"wOFF", b"wOF2")):
        return file.data
    if int.from_bytes(file.data[16:20]) > MAX_UNPACKED_BYTES:
        raise InputError(f"the font {file.name} unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MiB")
    if file.data[4:8] == b"ttcf":
        raise InputError(f"the font {file.name} is a WOFF2 collection: give it as TTC, or give one font of it")
    from fontTools.ttLib import TTFont

    try:
        font = TTFont(io.BytesIO(file.data), recalcBBoxes=False, recalcTimestamp=False)
        font.flavor = None
        font.save(unpacked := io.BytesIO())
    except Exception as error:  # fontTools checks with assertions, and passes on what its decompressors raise.
        raise InputError(f"the font {file.name} is damaged: {str(error) or type(error).__name__}") from None
    return unpacked.getvalue()
