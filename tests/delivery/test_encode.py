"""`encode`, on our own sequences and on other programs'."""

from fractions import Fraction
from typing import get_args

import numpy as np
import pytest

from render_farm import Clip, Delivery, InputError, Picture, Size, encode, load_scene, render
from render_farm.cli.main import run
from render_farm.delivery.exr.reader import read_pixels
from render_farm.delivery.video.content import Content, ContentMeter
from render_farm.exact.curves import nits_to_pq, pq_to_nits
from render_farm.exact.primaries import ACES_2065
from tests.delivery.support import decoded, decoded_420, ffprobe, patches, write_exr

# Rec.709's red in ACES2065-1, from the ACES project's published matrix.
ACES_RED = (0.4396, 0.0898, 0.0175)


def window(left, top, right, bottom):
    return np.array([left, top], np.int32), np.array([right, bottom], np.int32)


def test_our_frames_encode_to_the_clip_that_render_makes(tmp_path):
    clip = Clip(range(50, 55), Fraction(25))
    render(load_scene("fireworks"), [tmp_path / "a.mp4", tmp_path / "f/####.exr"], Picture(Size(160, 90)), clip)
    assert run(["encode", str(tmp_path / "f/%04d.exr"), "-o", str(tmp_path / "b.mp4")]) == 0
    np.testing.assert_array_equal(*(decoded(tmp_path / name, "yuv420p10le") for name in ("a.mp4", "b.mp4")))
    assert ffprobe(tmp_path / "b.mp4")["streams"][0]["r_frame_rate"] == "25/1"


def moving(kind, count):
    """Ten-bit luma."""
    rng, (rows, columns) = np.random.default_rng(0), np.indices((128, 128))
    for number in range(count):
        specks = (rng.random((128, 128)) < 0.1) * 300
        yield {
            "graphics": 300 + 200 * (np.hypot(rows - 64, columns - 40 - number) < 8),
            "footage": 400 + rng.integers(0, 6, (128, 128)),
            "smoke": 200 + rng.integers(0, 20, (128, 128)) * (rows < 12),
            "glitter": 200 + specks,
            "sparks": 64 + specks,
        }[kind].astype(np.uint16)


@pytest.mark.parametrize("kind", get_args(Content))
def test_each_kind_of_picture_is_known(kind):
    meter = ContentMeter(10)
    assert [meter.add(luma) for luma in moving(kind, 3)] == [None, kind, kind]


def test_settings_follow_the_content_within_a_chunk_and_the_pieces_join(tmp_path):
    lumas = np.array([luma for kind in ("sparks", "footage", "glitter", "graphics") for luma in moving(kind, 10)])
    for number, luma in enumerate(lumas):
        write_exr(tmp_path / f"f/{number}.exr", {"Y": (pq_to_nits((luma - 64) / 876) / 203).astype(np.float32)})
    encode(tmp_path / "f", tmp_path / "a.mp4", Delivery(dither=False), fps=15)
    shown = ffprobe(tmp_path / "a.mp4", "-show_frames")["frames"]
    assert [number for number, frame in enumerate(shown) if frame["key_frame"]] == [0, 13, 23, 30]
    error = np.abs(decoded_420(tmp_path / "a.mp4", "yuv420p10le", (128, 128))[0] - lumas).mean(axis=(1, 2))
    assert error.max() < 12 and error[35] < 1


def test_a_dim_gradient_under_sparks_does_not_band(tmp_path):
    sky = np.linspace(0.002, 0.006, 256)[:, None] * np.ones(256)
    for number, chance in enumerate(np.random.default_rng(1).random((8, 128, 256))):
        sparks = np.pad((chance < 0.03) * 3.0, ((0, 128), (0, 0)))
        write_exr(tmp_path / f"f/{number}.exr", {"Y": (sky * (1 + number / 50) + sparks).astype(np.float32)})
    encode(tmp_path / "f", tmp_path / "a.mp4", fps=30)
    clear = decoded_420(tmp_path / "a.mp4", "yuv420p10le", (256, 256))[0][:, 144:]
    assert np.abs(np.diff(clear, axis=1)).max() <= 2
    assert np.abs(clear[0].mean(axis=1) - (64 + 876 * nits_to_pq(203 * sky[144:, 0]))).max() < 1


def test_float_aces_frames_from_1001_with_a_data_window(tmp_path):
    for number in (1001, 1002):
        write_exr(
            tmp_path / "shot" / f"sh010_v2.{number}.exr",
            np.tile(np.float32(ACES_RED), (48, 48, 1)),
            chromaticities=tuple(value for point in ACES_2065 for value in point),
            displayWindow=window(10, 10, 73, 41),
            dataWindow=window(42, 0, 89, 47),
        )
    (result,) = encode(tmp_path / "shot", tmp_path / "a.mp4", fps=24)
    luma, cb, cr = decoded_420(result.path, "yuv420p10le", (64, 32))
    assert len(luma) == 2
    assert np.abs(np.array([luma[0, 16, 48], cb[0, 8, 24], cr[0, 8, 24]]) - (392, 438, 608)).max() <= 1
    assert luma[0, 16, 16] == 64


def test_layers_grey_and_values_that_half_cannot_hold(tmp_path, caplog):
    values = np.float32([[np.nan, np.inf, 1e9, -np.inf, 0.5]])
    names = [f"View.{kind}.{channel}" for kind in ("Combined", "Diffuse") for channel in "RGB"]
    write_exr(tmp_path / "layers.exr", {name: values * ("Combined" in name or 0.5) for name in names})
    write_exr(tmp_path / "grey.exr", {"Y": values})
    for name in ("layers.exr", "grey.exr"):
        pixels = read_pixels(tmp_path / name)[0]
        assert pixels[:, 1].tolist() == [0, 65504, 65504, -65504, 0.5]
        assert (pixels[:, 3] == 1).all()
    assert "1 pixels with NaN" in caplog.text


def test_sdr_is_tone_mapped_not_clipped(tmp_path):
    write_exr(tmp_path / "f/1.exr", patches([(level,) * 3 for level in (0.18, 1, 2, 4, 100)] + [(8, 2, 0)], side=2))
    encode(tmp_path / "f", tmp_path / "a.png", fps=24)
    *greys, orange = decoded(tmp_path / "a.png", "rgb24").reshape(2, 12, 3)[0, ::2]
    levels = [grey[0] for grey in greys]
    assert (levels[0], levels[-1]) == (118, 255)
    assert (np.diff(levels) > 0).all()
    assert abs(orange[1] - 137) <= 1  # Still a quarter of the red.


def cut_in_half(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "is missing"),
        (cut_in_half, "is truncated"),
        (lambda path: path.write_bytes(path.read_bytes()[:40]), ""),
        (lambda path: path.write_bytes(b""), "is not an OpenEXR file"),
        (lambda path: write_exr(path, patches([(1, 1, 1)], 34)), "is 34x34"),
        (lambda path: write_exr(path, {"Z": np.ones((32, 32), np.float32)}), "has no one set of R, G and B"),
    ],
)
def test_a_bad_frame_is_named_and_nothing_is_made(tmp_path, spoil, message):
    for number in (1001, 1002, 1003):
        write_exr(tmp_path / f"f/{number}.exr", np.random.default_rng(0).random((32, 32, 4)).astype(np.float16))
    spoil(tmp_path / "f/1002.exr")
    with pytest.raises(InputError, match=f"1002.exr {message}"):
        encode(tmp_path / "f/####.exr", tmp_path / "a.mp4", fps=24)
    assert not (tmp_path / "a.mp4").exists()


def test_an_odd_size_and_an_unclear_folder_are_refused(tmp_path):
    write_exr(tmp_path / "f/a.1.exr", patches([(1, 1, 1)], 33))
    with pytest.raises(InputError, match=r"a\.1\.exr.*even width"):
        encode(tmp_path / "f", tmp_path / "a.mp4", fps=24)
    write_exr(tmp_path / "f/b.1.exr", patches([(1, 1, 1)]))
    with pytest.raises(InputError, match="several sequences"):
        encode(tmp_path / "f", tmp_path / "a.mp4", fps=24)
