import io
import itertools
import os
import shutil
import struct
import subprocess
import sys
import zlib

import colour
import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms, ImageOps

from render_farm.core.errors import InputError
from render_farm.drawing.artwork import bitmaps
from render_farm.drawing.artwork.bitmaps import decode_image
from render_farm.exact.hashes import digest

RGBA = np.array([[[255, 0, 0, 255], [0, 0, 255, 0]]], np.uint8)
# The primaries adapted to D50, as the ICC's own sRGB and Display P3 profiles list them.
SRGB = (0.43607, 0.22249, 0.01392), (0.38515, 0.71687, 0.09708), (0.14307, 0.06061, 0.71410)
DISPLAY_P3 = (0.51512, 0.24120, -0.00105), (0.29198, 0.69225, 0.04189), (0.15710, 0.06657, 0.78407)
D50 = 0.9642, 1.0, 0.8249
P3_RED = [1.2249, -0.0421, -0.0196]
PQ_OF_203_NITS, PQ_OF_1000_NITS = 0.58069, 0.75183

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not on the PATH")


def saved(image, kind="png", **options):
    image = image if isinstance(image, Image.Image) else Image.fromarray(np.array(image, np.uint8))
    if kind == "heic":
        heif = pillow_heif.from_pillow(image)
        heif.info.update(options)  # An orientation there becomes the file's own turn, as a phone writes it.
        heif.save(file := io.BytesIO(), **options)
    else:
        image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def png(samples, **chunks):
    """Of 16 bits, from (rows, columns, channels)."""
    samples = np.array(samples, ">u2")
    header = struct.pack(">IIBB3x", *samples.shape[1::-1], 16, (0, 4, 2, 6)[samples.shape[2] - 1])
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in samples))
    parts = [name.encode() + data for name, data in {"IHDR": header, **chunks, "IDAT": rows, "IEND": b""}.items()]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(part) - 4) + part + struct.pack(">I", zlib.crc32(part)) for part in parts
    )


def tiff(strips, bits, photometric, more=()):
    """Of 2 by 1 pixels, with a strip for each plane."""
    starts = [200 + sum(map(len, strips[:number])) for number in range(len(strips))]
    tags = {256: [2], 257: [1], 258: bits, 262: [photometric], 273: starts, 277: [len(bits)], 278: [1]}
    tags |= {279: list(map(len, strips)), 284: [1 + (len(strips) > 1)], **dict(more)}
    table, extra = b"", b""
    for tag, values in sorted(tags.items()):
        packed = struct.pack(f"<{len(values)}H", *values)
        if len(packed) > 4:
            packed, extra = struct.pack("<I", 160 + len(extra)), extra + packed
        table += struct.pack("<HHI4s", tag, 3, len(values), packed)
    return (
        (b"II*\0\x08\0\0\0" + struct.pack("<H", len(tags)) + table).ljust(160, b"\0")
        + extra.ljust(40, b"\0")
        + b"".join(strips)
    )


def fixed(*numbers):
    return b"".join(struct.pack(">i", round(number * 65536)) for number in numbers)


SRGB_CURVE = b"para" + struct.pack(">IHH", 0, 3, 0) + fixed(2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)


def icc_profile(name, primaries, curve=SRGB_CURVE):
    tags = {b"desc": b"desc" + struct.pack(">II", 0, len(name) + 1) + name.encode() + bytes(80)}
    for channel, primary in zip((b"r", b"g", b"b"), primaries, strict=True):
        tags[channel + b"XYZ"], tags[channel + b"TRC"] = b"XYZ " + bytes(4) + fixed(*primary), curve
    start, table, body = 132 + 12 * len(tags), b"", b""
    for signature, tag in tags.items():
        table += signature + struct.pack(">II", start + len(body), len(tag))
        body += tag + bytes(-len(tag) % 4)
    header = struct.pack(">I4xI12s12x4s28x", start + len(body), 4 << 24, b"mntrRGB XYZ ", b"acsp") + fixed(*D50)
    return header.ljust(128, b"\0") + struct.pack(">I", len(tags)) + table + body


def light(data):
    """Rows, columns and linear Rec.709."""
    pixels = decode_image(data, "a")
    return np.moveaxis(pixels.space.linear(pixels.rgba), 0, -1)


def plain(data):
    return decode_image(data, "a").plain().rgba


@pytest.mark.parametrize("kind", ["png", "webp", "tiff"])
def test_alpha_is_kept(kind):
    assert (plain(saved(RGBA, kind, lossless=True, exact=True)) == RGBA).all()


def test_a_palette_with_a_clear_entry():
    image = Image.fromarray(np.array([[0, 1]], np.uint8))
    image.putpalette([255, 0, 0, 0, 0, 255])
    assert (plain(saved(image, transparency=1)) == RGBA).all()


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_all_16_bits_are_kept(channels):
    samples = np.random.default_rng(1).integers(0, 65536, (3, 5, channels))
    rgba = decode_image(png(samples), "a").rgba
    assert (rgba[..., :3] == samples[..., : 3 if channels > 2 else 1]).all()
    assert (rgba[..., 3] == (65535 if channels % 2 else samples[..., -1])).all()


def test_a_deep_grey_can_be_the_clear_one():
    assert plain(png([[[0x8080], [0x8081]]], tRNS=b"\x80\x80"))[0, :, 3].tolist() == [0, 255]


def test_deep_tiffs():
    assert plain(tiff([b"\xff\xf0\x00"], [12], 1))[0, :, 0].tolist() == [255, 0]
    planes = [struct.pack("<2H", 257 * code, 0) for code in (223, 128, 32)]
    assert plain(tiff(planes, [16] * 3, 2))[0, 0].tolist() == [223, 128, 32, 255]
    assert plain(tiff([struct.pack("<2H", 0, 65535)], [16], 0))[0, :, 0].tolist() == [255, 0]
    premultiplied = tiff([struct.pack("<4H", 0x8080, 0, 0, 0x8080) * 2], [16] * 4, 2, {338: [1]})
    assert plain(premultiplied)[0, 0].tolist() == [255, 0, 0, 128]


def test_pngs_colour_chunks_in_their_order():
    grey, red = [[[55 * 257] * 3]], [[[65535, 0, 0]]]
    linear, usual = struct.pack(">I", 100_000), struct.pack(">I", 45455)
    assert plain(png(grey, gAMA=linear))[0, 0, 0] == 128
    assert plain(png(grey, gAMA=usual))[0, 0, 0] == plain(png(grey, gAMA=linear, sRGB=b"\0"))[0, 0, 0] == 55
    p3 = struct.pack(">8I", 31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000)
    assert light(png(red, gAMA=usual, cHRM=p3))[0, 0] == pytest.approx(P3_RED, abs=1e-3)
    assert light(png(red, cICP=bytes([12, 13, 0, 1]), sRGB=b"\0"))[0, 0] == pytest.approx(P3_RED, abs=1e-3)
    assert plain(png([[[16 << 8], [235 << 8]]], cICP=bytes([1, 13, 0, 0])))[0, :, 0].tolist() == [0, 255]


def test_pq_and_hlg_put_white_at_203_nits_and_keep_highlights():
    pq = png([[[round(65535 * signal)] for signal in (PQ_OF_203_NITS, PQ_OF_1000_NITS)]], cICP=bytes([9, 16, 0, 1]))
    assert light(pq)[0, :, 1] * 203 == pytest.approx([203, 1000], rel=1e-3)
    codes = np.array([[[49151] * 3, [60000, 30000, 9000]]])
    nits = colour.models.eotf_BT2100_HLG(codes / 65535)
    expected = colour.RGB_to_RGB(nits, "ITU-R BT.2020", "ITU-R BT.709") / 203
    assert light(png(codes, cICP=bytes([9, 18, 0, 1]))) == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("kind", ["png", "jpeg", "webp", "tiff", "avif", "heic"])
def test_display_p3_keeps_its_gamut_whatever_its_profile_is_called(kind):
    data = saved(
        Image.new("RGB", (64, 64), "red"), kind, icc_profile=icc_profile("sRGB EOTF, P3", DISPLAY_P3), quality=95
    )
    assert light(data)[9, 9] == pytest.approx(P3_RED, abs=0.025)


@pytest.mark.parametrize(
    "curve",
    [
        b"curv" + struct.pack(">IIH", 0, 1, 461),
        b"curv" + struct.pack(">II5H", 0, 5, 0, 9000, 20000, 45000, 65535),
        b"para" + struct.pack(">IHH", 0, 2, 0) + fixed(2, 1, -0.05, 0.05),
        b"para" + struct.pack(">IHH", 0, 4, 0) + fixed(2, 0.9, 0.05, 0.2, 0.1, 0.02, 0.02),
    ],
)
def test_profiles_curves_agree_with_littlecms(curve):
    profile, rgb = icc_profile("a", DISPLAY_P3, curve), [list(itertools.product(range(60, 200, 20), repeat=3))]
    image = Image.fromarray(np.array(rgb, np.uint8))
    theirs = ImageCms.profileToProfile(
        image,
        io.BytesIO(profile),
        ImageCms.createProfile("sRGB"),
        ImageCms.Intent.RELATIVE_COLORIMETRIC,
        flags=ImageCms.Flags.NOOPTIMIZE,
    )
    assert np.abs(plain(saved(image, icc_profile=profile))[..., :3] - np.asarray(theirs, int)).max() <= 2


def test_an_srgb_profile_changes_nothing_whatever_it_is_called():
    assert decode_image(saved(RGBA, icc_profile=icc_profile("c2", SRGB)), "a").is_plain


def deep_heic(rgb, **options):
    file = pillow_heif.from_bytes("RGB;16", rgb.shape[1::-1], rgb.astype("<u2").tobytes())
    file.save(data := io.BytesIO(), quality=95, **options)
    return data.getvalue()


def deep_avif(rgb, folder):
    tags = "-color_primaries bt2020 -color_trc smpte2084 -colorspace bt2020nc -color_range tv"
    options = f"-vf scale=out_color_matrix=bt2020 -pix_fmt yuv420p10le {tags} -crf 2 -cpu-used 8 -y"
    subprocess.run(
        ["ffmpeg", "-v", "error", "-i", "-", *options.split(), folder / "a.avif"], input=png(rgb), check=True
    )
    return (folder / "a.avif").read_bytes()


@needs_ffmpeg
def test_heic_and_avif_in_hdr(tmp_path):
    rgb = np.tile(np.rint(np.array([PQ_OF_1000_NITS, PQ_OF_203_NITS, 0.4]) * 65535), (64, 64, 1))
    expected = colour.RGB_to_RGB(colour.models.eotf_ST2084(rgb[0, 0] / 65535), "ITU-R BT.2020", "ITU-R BT.709") / 203
    for data in (
        deep_avif(rgb, tmp_path),
        deep_heic(rgb, color_primaries=9, transfer_characteristics=16, matrix_coefficients=9),
    ):
        assert light(data)[30, 30] == pytest.approx(expected, rel=0.03, abs=0.03)


@pytest.mark.parametrize("kind", ["jpeg", "png", "tiff", "avif", "heic"])
def test_a_photograph_is_turned_upright(kind):
    image = Image.fromarray(np.kron([[0, 50, 100], [150, 200, 250]], np.ones((32, 32))).astype(np.uint8)).convert("RGB")
    for orientation in range(1, 9):
        image.getexif()[0x0112] = orientation
        ours = plain(saved(np.asarray(image), kind, exif=image.getexif().tobytes()))
        assert ours[16::32, 16::32, 0].astype(int) == pytest.approx(
            np.asarray(ImageOps.exif_transpose(image), int)[16::32, 16::32, 0], abs=4
        )


def test_large_or_broken_metadata_is_passed_over():
    data = png([[[257]]], zTXt=b"XMP\0\0" + zlib.compress(bytes(9 << 20)), tEXt=b"a\0b")
    assert plain(data.replace(b"a\0b", b"a\0c")).tolist() == [[[1, 1, 1, 255]]]


def test_a_picture_of_several_bands_comes_back_whole():
    grey = np.random.default_rng(1).integers(0, 256, (1100, 1000), np.uint8)
    assert (plain(saved(grey, "bmp"))[..., 1] == grey).all()


@pytest.mark.parametrize("kind", ["jpeg", "png", "heic"])
def test_a_huge_photograph_is_halved(kind, monkeypatch):
    monkeypatch.setattr(bitmaps, "MAX_HELD_PIXELS", 10_000)
    rgba = plain(saved(Image.linear_gradient("L").crop((0, 0, 128, 256)).convert("RGB"), kind))
    assert rgba.shape == (128, 64, 4)
    assert rgba[:, 9, 0] == pytest.approx(np.arange(0.5, 256, 2), abs=4)


def test_what_cannot_be_read_is_refused_with_its_cause():
    good = saved(Image.effect_noise((32, 32), 50))
    header = b"IHDR" + struct.pack(">II", 19000, 19000) + good[24:29]
    causes = {
        "over the limit": good[:12] + header + struct.pack(">I", zlib.crc32(header)) + good[33:],
        "is damaged": good[:200],
        "not a picture": b"<svg/>",
        "Photoshop format": b"8BPS\0\1",
        "floating-point": saved(Image.new("F", (2, 2)), "tiff"),
        "transfer curve 17": png([[[0]]], cICP=bytes([10, 17, 0, 1])),
    }
    for cause, data in causes.items():
        with pytest.raises(InputError, match=f"^a.png .*{cause}"):
            decode_image(data, "a.png")


PLAIN_CPU = {
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-AVX2",
    "JSIMD_FORCENONE": "1",
}
PRINT_DIGESTS = """
import pathlib, sys
from render_farm.drawing.artwork.bitmaps import decode_image
from render_farm.exact.hashes import digest
pictures = [decode_image(pathlib.Path(name).read_bytes(), name) for name in sys.argv[1:]]
print(*(digest([pixels.space.linear(pixels.rgba)]) for pixels in pictures))
"""


@needs_ffmpeg
def test_pictures_decode_alike_with_the_cpus_features_off(tmp_path):
    rgb = np.random.default_rng(1).integers(0, 256, (95, 97, 3))
    files = [
        saved(rgb, kind, icc_profile=icc_profile("P3", DISPLAY_P3)) for kind in ("png", "jpeg", "webp", "avif", "heic")
    ]
    files += [deep_avif(rgb * 257, tmp_path), deep_heic(rgb * 257), png(rgb * 257, cICP=bytes([9, 18, 0, 1]))]
    paths = [tmp_path / str(number) for number in range(len(files))]
    for path, data in zip(paths, files, strict=True):
        path.write_bytes(data)
    printed = subprocess.check_output(
        [sys.executable, "-c", PRINT_DIGESTS, *paths], env=os.environ | PLAIN_CPU, text=True
    )
    assert printed.split() == [digest([np.ascontiguousarray(np.moveaxis(light(data), -1, 0))]) for data in files]


def with_gain_map(label, exif=b""):
    """A white photograph, whose gain map is full on its right half."""
    gains = Image.fromarray(np.repeat([[0] * 8 + [255] * 8], 8, axis=0).astype(np.uint8))
    return saved(Image.new("RGB", (64, 32), "white"), "jpeg", exif=exif) + saved(
        gains, "jpeg", comment=label, quality=100
    )


ADOBE_LABEL = b'hdrgm:GainMapMax="2" hdrgm:OffsetSDR="0" hdrgm:OffsetHDR="0"'
ISO_LABEL = b"urn:iso:std:iso:ts:21496:-1\0" + struct.pack(">4xB14i", 0x40, 0, 1, 2, 1, 0, 1, 4, 2, 1, 1, 0, 1, 0, 1)
# Tags 33 and 48 are 1.5 and 1, of which Apple's table makes 2 stops.
APPLE_NOTE = b"Apple iOS\0\0\1MM" + struct.pack(">H HHII HHII 4i", 2, 33, 10, 1, 40, 48, 10, 1, 48, 3, 2, 1, 1)


@pytest.mark.parametrize("label", [ADOBE_LABEL, ISO_LABEL, b"urn:com:apple:photo:2020:aux:hdrgainmap"])
def test_a_gain_map_gives_the_highlights(label):
    exif = Image.Exif()
    exif[0x927C], exif[0x0112] = APPLE_NOTE, 3
    pixels = decode_image(with_gain_map(label, exif), "a")
    assert pixels.space.linear(pixels.rgba, pixels.gain_map.enlarged(32, 64))[1, 9, [5, 59]] == pytest.approx(
        [4, 1], rel=1e-3
    )
    assert decode_image(with_gain_map(label, exif)[:-30], "a").gain_map is None
