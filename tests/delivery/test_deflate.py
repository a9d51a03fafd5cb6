import zlib

import numpy as np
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


def test_an_exr_does_not_depend_on_where_the_deflater_lies_in_memory():
    pixels = next(frames(load_scene("fireworks"), Picture(Size(1280, 720)), Clip(range(36, 37)))).pixels
    ballast, files = [], set()
    for _ in range(300):  # Without the lead, a few differ.
        ballast.append(isal_zlib.compressobj(1))  # Takes the place that the last deflater left.
        files.add(zip_exr(b"", pixels))
    assert len(files) == 1
