"""Finished files, read back by ffmpeg, ffprobe and mediainfo."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import OpenEXR
import pytest

from render_farm import Clip, Delivery, InputError, Picture, Size, encode, frames, load_scene, render
from render_farm.checks.verify.file import verify
from render_farm.delivery.exr.writer import encode_exr
from render_farm.delivery.formats import parse_output
from render_farm.delivery.png import _STRIP_ROWS, encode_png, png_chunks
from render_farm.exact.colour import REC709_TO_REC2020, srgb_to_linear
from render_farm.gpu.convert.converter import Coded, LightLevels
from tests.delivery.support import decoded, decoded_420, ffprobe, outside, patches, read_exr, write_exr

FILM = Fraction(24000, 1001)
SMALL = Picture(Size(160, 90))
BURST = Clip.select(10, at=2)
FULL_CHROMA = ("-sws_flags", "accurate_rnd+full_chroma_int")


@pytest.fixture(scope="module")
def show():
    return load_scene("fireworks")


def encode_still(folder, pixels, *names, delivery=None, range="hdr"):
    """Sends a picture of our own making through `encode`."""
    drawn_for = json.dumps({"renderer": "render-farm test", "range": range, "transparent": False})
    write_exr(folder / "in" / "0001.exr", pixels, renderFarm=drawn_for)
    named = (name.rpartition(":") for name in names)
    return encode(folder / "in", [f"{format}{colon}{folder / name}" for format, colon, name in named], delivery, fps=30)


@pytest.mark.parametrize("count", [1, 2, 49])
def test_hdr10_states_every_tag_and_its_exact_length(tmp_path, show, count):
    path = tmp_path / "clip.mp4"
    (result,) = render(show, path, SMALL, Clip(range(40, 40 + count), FILM))
    max_cll, max_fall = result.light.whole_nits
    probed = ffprobe(path)
    (video,) = probed["streams"]
    expected = {
        "profile": "Main 10",
        "codec_tag_string": "hvc1",
        "color_range": "tv",
        "color_space": "bt2020nc",
        "color_transfer": "smpte2084",
        "color_primaries": "bt2020",
        "chroma_location": "topleft",
        "r_frame_rate": "24000/1001",
        "start_pts": 0,
        "nb_read_frames": str(count),
        "duration_ts": 1001 * count,
    }
    assert {name: video[name] for name in expected} == expected
    assert probed["format"]["duration"] == f"{float(count / FILM):.6f}"
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")

    bare = tmp_path / "bare.hevc"
    outside("ffmpeg", "-v", "error", "-i", path, "-c", "copy", bare)
    in_sei = ffprobe(bare, "-show_frames")["frames"][0]["side_data_list"]
    for side_data in (video["side_data_list"], in_sei):
        stated = {name: value for entry in side_data for name, value in entry.items()}
        assert (stated["max_content"], stated["max_average"]) == (max_cll, max_fall)
        assert (stated["max_luminance"], stated["red_x"]) == ("10000000/10000", "34000/50000")

    track = json.loads(outside("mediainfo", "--Output=JSON", path))["media"]["track"][1]
    assert (track["HDR_Format_Compatibility"], track["MasteringDisplay_ColorPrimaries"]) == ("HDR10", "Display P3")
    assert (track["MaxCLL"].split()[0], track["FrameCount"]) == (str(max_cll), str(count))
    assert verify(path).faults == []


def test_the_show_is_truly_hdr(tmp_path, show):
    size = Size(640, 360)
    render(show, tmp_path / "clip.mp4", Picture(size), Clip(range(30), Fraction(5)))
    luma, cb, cr = decoded_420(tmp_path / "clip.mp4", "yuv420p10le", size)
    assert np.median(luma) == 64
    assert np.median(cb) == np.median(cr) == 512
    assert (luma > 573).mean(axis=(1, 2)).max() < 0.02
    assert verify(tmp_path / "clip.mp4").facts["measured_max_cll"] > 800


def test_flat_patches_have_the_published_codes(tmp_path):
    pixels = patches([(0, 0, 0), (1, 1, 1), (1, 0, 0), (100 / 203,) * 3, (9999,) * 3])
    result, _ = encode_still(tmp_path, pixels, "pq.mp4", "hlg:hlg.mp4")
    pq, hlg = (decoded_420(tmp_path / name, "yuv420p10le", (160, 32)) for name in ("pq.mp4", "hlg.mp4"))
    codes = np.transpose([pq[0][0, 16, 16::32], pq[1][0, 8, 8::16], pq[2][0, 8, 8::16]])
    published = [(64, 512, 512), (573, 512, 512), (392, 438, 608), (509, 512, 512), (723, 512, 512)]
    assert np.abs(codes - published).max() <= 1
    assert np.abs(hlg[0][0, 16, [16, 48, 144]] - [64, 721, 940]).max() <= 1
    assert result.light.whole_nits == (1000, 287)  # The mean of 0, 203, 127.4, 100 and 1000.
    video = ffprobe(tmp_path / "hlg.mp4")["streams"][0]
    assert (video["color_transfer"], "side_data_list" in video) == ("arib-std-b67", False)


def test_peak_white_and_display_reach_the_pixels_and_the_tags(tmp_path):
    delivery = Delivery(peak_nits=4000, white_nits=100, display="rec2020")
    encode_still(tmp_path, patches([(1, 1, 1), (9999,) * 3]), "pq.mp4", delivery=delivery)
    luma, _, _ = decoded_420(tmp_path / "pq.mp4", "yuv420p10le", (64, 32))
    assert np.abs(luma[0, 16, 16::32] - [509, 855]).max() <= 1
    display, levels = ffprobe(tmp_path / "pq.mp4")["streams"][0]["side_data_list"]
    assert (display["max_luminance"], display["red_x"], levels["max_content"]) == (
        "40000000/10000",
        "35400/50000",
        4000,
    )


def test_brand_colours_come_back_from_every_sdr_format(tmp_path):
    authored = np.array([(255, 255, 255), (0, 0, 0), (255, 0, 0), (29, 161, 242), (255, 153, 0), (18, 52, 86)])
    pixels = patches(srgb_to_linear(authored / 255))
    encode_still(tmp_path, pixels, "sdr:a.mp4", "a.mov", "a.png", range="sdr")
    for name, codes_off in (("a.mp4", 2), ("a.mov", 1), ("a.png", 0)):
        rgb = decoded(tmp_path / name, "rgb24", *FULL_CHROMA).reshape(32, -1, 3)
        assert np.abs(rgb[16, 16::32] - authored).max() <= codes_off, name
    for name, transfer in (("a.mp4", "iec61966-2-1"), ("a.mov", "bt709")):  # ProRes has no code for sRGB.
        video = ffprobe(tmp_path / name)["streams"][0]
        tags = [video[f"color_{tag}"] for tag in ("primaries", "transfer", "space", "range")]
        assert tags == ["bt709", transfer, "bt709", "tv"]
    assert (movie := (tmp_path / "a.mov").read_bytes())[movie.index(b"icpf") + 18 :][:3] == bytes([1, 1, 1])
    assert (decoded(tmp_path / "a.png", "rgb24").reshape(32, 6, 32, 3).std(axis=(0, 2)) == 0).all()  # No dither.


@pytest.mark.parametrize(("quality", "most_error"), [("standard", 8), ("high", 4)])
def test_prores_holds_even_noise_with_alpha(tmp_path, quality, most_error):
    is_white = np.random.default_rng(1).random((270, 480)) > 0.5
    pixels = np.repeat(is_white[..., None], 4, axis=2).astype(np.float16)
    write_exr(tmp_path / "in" / "0.exr", pixels, framesPerSecond=Fraction(60))
    encode(tmp_path / "in", f"prores-pq:{tmp_path}/a.mov", Delivery(quality=quality, dither=False))
    luma, _, _, alpha = decoded(tmp_path / "a.mov", "yuva444p10le").reshape(4, 270, 480)
    assert np.abs(luma - np.where(is_white, 573, 64)).max() <= most_error
    assert ((alpha > 1000) == is_white).all()


def test_hdr_stills_and_prores_are_pq(tmp_path):
    encode_still(tmp_path, patches([(1, 1, 1), (0, 0, 0)]), "pq:a.png", "prores-pq:a.mov")
    assert dict(png_chunks((tmp_path / "a.png").read_bytes()))[b"cICP"] == bytes([9, 16, 0, 1])
    rgb = decoded(tmp_path / "a.png", "rgb48le").reshape(32, 64, 3)
    assert np.abs(rgb[16, 16] - 0.580689 * 65535).max() < 4
    assert (rgb[16, 48] == 0).all()
    assert abs(decoded(tmp_path / "a.mov", "yuv444p10le").reshape(3, 32, 64)[0, 16, 16] - 573) <= 1
    video = ffprobe(tmp_path / "a.mov")["streams"][0]
    assert (video["profile"], video["color_transfer"]) == ("4444", "smpte2084")
    assert verify(tmp_path / "a.png").faults == verify(tmp_path / "a.mov").faults == []


@pytest.mark.parametrize(("name", "pixel_format", "channels"), [("a.png", "rgb24", 3), ("pq:a.png", "rgba64le", 4)])
def test_a_png_of_several_strips_holds_every_code(tmp_path, name, pixel_format, channels):
    signal = parse_output(name)[0].signal
    codes = np.random.default_rng(1).integers(0, 1 << signal.bits, (2 * _STRIP_ROWS + 3, 5, channels), np.uint16)
    (tmp_path / "a.png").write_bytes(
        encode_png(Coded(tuple(codes.transpose(2, 0, 1)), LightLevels()), signal, "", None)
    )
    np.testing.assert_array_equal(decoded(tmp_path / "a.png", pixel_format), codes.ravel())


@pytest.mark.parametrize("width", [250, 854, 1080])
def test_awkward_widths_come_out_straight(tmp_path, width):
    pixels = np.zeros((18, width, 4), np.float16)
    pixels[:, [*range(100, 104), -2, -1]] = 1
    names = ["a.mp4", "hlg:b.mp4", "sdr:c.mp4", "d.mov", "prores-pq:e.mov", "f.png", "pq:g.png"]
    for result in encode_still(tmp_path, pixels, *names):
        lit = decoded(result.path, "gray").reshape(18, width) > 64
        np.testing.assert_array_equal(lit, pixels[..., 0] > 0, result.format)


def test_transparent_files_laid_over_black_are_the_opaque_ones(tmp_path, show):
    for kind, picture in (("opaque", SMALL), ("clear", Picture(SMALL.size, transparent=True))):
        render(show, [tmp_path / f"{kind}.{end}" for end in ("png", "mov", "exr")], picture, BURST)
    for end, codes_off in (("png", 1), ("mov", 8)):
        opaque, clear = (decoded(tmp_path / f"{kind}.{end}", "rgba").reshape(-1, 4) for kind in ("opaque", "clear"))
        assert opaque[:, :3].max() > 100
        assert np.median(clear[:, 3]) == 0
        assert np.abs(clear[:, :3] * clear[:, 3:] / 255 - opaque[:, :3]).max() <= codes_off, end
    opaque, clear = (read_exr(tmp_path / f"{kind}.exr")[0] for kind in ("opaque", "clear"))
    np.testing.assert_array_equal(clear[..., :3], opaque[..., :3])


def test_an_exr_holds_the_hashed_pixels_and_says_what_they_are(tmp_path, show):
    picture, clip = Picture(Size(250, 141)), Clip(range(49, 50), FILM)
    render(show, [tmp_path / "####.exr", f"exr-rec2020:{tmp_path}/wide.exr"], picture, clip)
    (frame,) = frames(show, picture, clip)
    pixels, header = read_exr(tmp_path / "0049.exr")
    assert pixels.tobytes() == frame.pixels.tobytes()
    assert (header["compression"], header["framesPerSecond"]) == (OpenEXR.ZIP_COMPRESSION, FILM)
    assert (header["whiteLuminance"], header["colorInteropID"]) == (203, "lin_rec709_scene")
    assert (header["timeCode"].seconds, header["timeCode"].frame) == (2, 1)
    assert json.loads(header["renderFarm"])["scene_digest"] == show.digest
    by_ffmpeg = outside("ffmpeg", "-v", "error", "-i", tmp_path / "0049.exr", "-f", "rawvideo", "-")
    np.testing.assert_array_equal(np.frombuffer(by_ffmpeg, "<f4").reshape(4, 141, 250)[2], pixels[..., 0])
    wide, header = read_exr(tmp_path / "wide.exr")
    np.testing.assert_allclose(wide[..., :3], pixels[..., :3] @ np.transpose(REC709_TO_REC2020), rtol=1e-3, atol=1e-6)
    assert header["chromaticities"][:2] == pytest.approx((0.708, 0.292))


@pytest.mark.parametrize("compression", ["zip", "zips", "piz", "rle", "none"])
@pytest.mark.parametrize("shape", [(1, 1), (49, 33)])
def test_lossless_exr_survives_noise_flat_rows_and_strides(tmp_path, compression, shape):
    pixels = np.random.default_rng(2).integers(0, 1 << 16, (*shape, 4), np.uint16).view(np.float16)[::-1]
    pixels[16:32], pixels[32:48, 5:] = 1, 0
    (tmp_path / "a.exr").write_bytes(encode_exr(pixels, parse_output("a.exr")[0].signal, compression, FILM, 0, ""))
    assert read_exr(tmp_path / "a.exr")[0].tobytes() == pixels.tobytes()


UNKNOWN_FORMATS = ["prores-4444-sdr:/tmp/x/a.mov", "prores-4444-sdr:a.mov", "dnx:../a.mov", "dnx:s3://bucket/a.mov"]


@pytest.mark.parametrize(
    "name", ["launch_12:30.mp4", "hdr-at-12:30.mp4", "take:2.mp4", "out/a:b.mp4", "./sdr:a.mp4", "C:a.mp4", "C:/a.mp4"]
)
def test_a_colon_may_be_part_of_a_name(name):
    assert parse_output(name) == (parse_output("a.mp4")[0], Path(name))
    assert parse_output(f"sdr:{name}") == (parse_output("sdr:a.mp4")[0], Path(name))


@pytest.mark.parametrize("name", ["hdr:a.mp4", "h264:a.mp4", "pq:a.mp4", "prorez-pq:a.mov", *UNKNOWN_FORMATS])
def test_a_slip_in_a_format_is_not_taken_for_a_name(name):
    with pytest.raises(InputError, match="is not a format for"):
        parse_output(name)
