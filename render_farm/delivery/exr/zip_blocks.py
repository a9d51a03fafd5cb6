"""OpenEXR's ZIP scanline blocks, deflated by ISA-L.

The library's own writer spends most of a frame's time here, and offers no faster level from Python.
"""

import functools
import itertools
import struct

import numpy as np

from render_farm.core.arrays import F16, Array
from render_farm.delivery.deflate import deflate

_BLOCK_ROWS = 16
_ONE_PIXEL_TAIL_BYTES = 24  # The offset, row and size of its only block, then the pixel.


def zip_exr(one_pixel_file: bytes, pixels: F16) -> bytes:
    """The file of RGBA `pixels`, under the header of a ZIP file that holds one pixel."""
    height, width, _ = pixels.shape
    header = one_pixel_file[:-_ONE_PIXEL_TAIL_BYTES]
    for window in (b"dataWindow", b"displayWindow"):
        attribute = window + b"\0box2i\0" + struct.pack("<3i", 16, 0, 0)
        header = header.replace(attribute + bytes(8), attribute + struct.pack("<2i", width - 1, height - 1), 1)
    words, blocks = pixels.view(np.uint64), []
    for top in range(0, height, _BLOCK_ROWS):
        rows = words[top : top + _BLOCK_ROWS]
        is_flat = (rows == rows.flat[0]).all()
        data = _flat_block(int(rows.flat[0]), rows.shape) if is_flat else _block(rows)
        blocks.append(struct.pack("<2i", top, len(data)) + data)
    offsets = itertools.accumulate(map(len, blocks[:-1]), initial=len(header) + 8 * len(blocks))
    return b"".join([header, struct.pack(f"<{len(blocks)}Q", *offsets), *blocks])


@functools.lru_cache(maxsize=8)
def _flat_block(word: int, shape: tuple[int, ...]) -> bytes:
    return _block(np.full(shape, word, np.uint64))


def _block(rows: Array) -> bytes:
    # Each row holds its channels in alphabetical order. All low bytes come first, and each is stored as a step.
    by_channel = rows.view(np.uint16).reshape(len(rows), -1, 4)[..., ::-1].transpose(0, 2, 1).ravel()
    split = np.concatenate([by_channel, by_channel >> 8], dtype=np.uint8, casting="unsafe")
    steps = np.empty_like(split)
    np.subtract(split[1:], split[:-1], out=steps[1:])
    steps ^= 128
    steps[0] = split[0]
    deflated = deflate([steps])
    # Readers take a block that is no smaller than its pixels to be the pixels.
    return deflated if len(deflated) < rows.nbytes else by_channel.tobytes()
