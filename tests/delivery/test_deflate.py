import io
import struct
import zlib

import isal
import numpy as np
import OpenEXR
import pytest
from isal import isal_zlib

from render_farm import frames, load_scene
from render_farm.core.clip import Clip
from render_farm.core.picture import Picture, Size
from render_farm.delivery.deflate import deflate
from render_farm.delivery.exr.zip_blocks import zip_exr


@pytest.mark.parametrize("sizes", [[1], [8], [9], [3, 1000], [70_000, 5, 70_000]])
def test_zlib_reads_back_the_parts(sizes):
    parts = [np.random.default_rng(size).integers(0, 9, size, np.uint8) for size in sizes]
    assert zlib.decompress(deflate(parts)) == b"".join(parts)


def test_the_library_still_writes_the_one_pixel_file_that_zip_exr_cuts_up():
    pixel = np.arange(4, dtype=np.float16).reshape(1, 1, 4)
    OpenEXR.File({"compression": OpenEXR.ZIP_COMPRESSION}, {"RGBA": pixel}).write(stream := io.BytesIO())
    file = stream.getvalue()
    assert file[-24:] == struct.pack("<Q2i", len(file) - 16, 0, 8) + pixel[..., ::-1].tobytes()
    assert file.count(b"Window\0box2i\0" + struct.pack("<i", 16) + bytes(16)) == 2
    assert zip_exr(file, pixel) == file


def test_isal_is_the_one_whose_loop_was_studied():
    """If not, find out whether `_LEAD_BYTES` still keeps its fast loop from starting a stream."""
    data = (np.arange(100_000, dtype=np.uint64) ** 2 // 977 % 23).astype(np.uint8)
    stream = deflate([data])
    assert stream.index(b"\0\0\xff\xff") < 150  # The flush that ends the lead.
    assert (isal.ISAL_MAJOR_VERSION, isal.ISAL_MINOR_VERSION) == (2, 32)
    assert {deflate([np.concatenate([data[:shift], data])[shift:]]) for shift in range(16)} == {stream}


def test_an_exr_does_not_depend_on_where_the_deflater_lies_in_memory():
    pixels = next(frames(load_scene("fireworks"), Picture(Size(1280, 720)), Clip(range(36, 37)))).pixels
    ballast, files = [], set()
    for _ in range(300):  # Without the lead, a few differ.
        ballast.append(isal_zlib.compressobj(1))  # Takes the place that the last deflater left.
        files.add(zip_exr(b"", pixels))
    assert len(files) == 1
