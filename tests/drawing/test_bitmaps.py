import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from render_farm.core.errors import InputError
from render_farm.drawing.artwork.bitmaps import decode_image

RGBA = np.array([[[255, 0, 0, 255], [0, 0, 255, 0]]], np.uint8)


def saved(image, kind="png", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["png", "webp", "tiff"])
def test_alpha_is_kept(kind):
    assert (decode_image(saved(Image.fromarray(RGBA), kind, lossless=True, exact=True), "a").rgba == RGBA).all()


def test_a_palette_with_a_clear_entry():
    image = Image.fromarray(np.array([[0, 1]], np.uint8))
    image.putpalette([255, 0, 0, 0, 0, 255])
    assert (decode_image(saved(image, transparency=1), "a").rgba == RGBA).all()


def test_deep_grey_is_scaled():
    assert decode_image(saved(Image.fromarray(np.array([[0x8080]], np.uint16))), "a").rgba.tolist() == [
        [[128, 128, 128, 255]]
    ]


def test_a_photograph_is_turned_upright():
    exif = Image.Exif()
    exif[0x0112] = 6
    wide = Image.fromarray(np.repeat([[0] * 8 + [255] * 8], 8, axis=0).astype(np.uint8))
    rgba = decode_image(saved(wide, "jpeg", exif=exif), "a").rgba
    assert rgba.shape == (16, 8, 4)
    assert rgba[0, 0, 0] < 9 < 246 < rgba[-1, 0, 0]


def test_a_picture_of_several_bands_comes_back_whole():
    grey = np.random.default_rng(1).integers(0, 256, (1100, 1000), np.uint8)
    assert (decode_image(saved(Image.fromarray(grey), "bmp"), "a").rgba[..., 1] == grey).all()


def test_bad_pictures_are_refused():
    good = saved(Image.effect_noise((32, 32), 50))
    header = b"IHDR" + struct.pack(">II", 9000, 9000) + good[24:29]
    huge = good[:12] + header + struct.pack(">I", zlib.crc32(header)) + good[33:]
    for data, cause in (huge, "over the limit"), (good[:200], "damaged"), (b"<svg/>", "not a picture"):
        with pytest.raises(InputError, match=f"a.png is {cause}"):
            decode_image(data, "a.png")
