"""Limits on size, levels, other encoders, and what compositors ask for."""

import json
import re
from dataclasses import replace
from fractions import Fraction

import av
import numpy as np
import OpenEXR
import pytest

from render_farm import Clip, Delivery, InputError, Music, Picture, Size, encode, frames, load_scene, render, verify
from render_farm.cli.main import run
from render_farm.delivery.codecs import H264
from render_farm.delivery.colour.signal import SDR_VIDEO
from render_farm.delivery.fitting import best_that_fits
from render_farm.delivery.settings import parse_bytes
from render_farm.delivery.timecode import Timecode
from render_farm.delivery.video import hardware
from render_farm.delivery.video.bitstreams import HEVC_STREAM
from render_farm.delivery.video.segment import VideoTrack
from tests.delivery.support import decoded, ffmpeg, ffprobe, outside, write_exr
from tests.delivery.test_web import placed

SMALL, CLIP = Picture(Size(160, 90)), Clip(range(48, 52), Fraction(24))
NTSC = Fraction(30000, 1001)


@pytest.fixture(scope="module")
def show():
    return load_scene("fireworks")


@pytest.fixture(scope="module")
def noise(tmp_path_factory):
    folder = tmp_path_factory.mktemp("noise")
    for number, pixels in enumerate(np.random.default_rng(0).random((3, 96, 128, 3)).astype(np.float16)):
        write_exr(folder / f"{number}.exr", pixels)
    return folder


@pytest.mark.parametrize(
    ("text", "count"), [("10MB", 10**7), ("2.5 gb", 25 * 10**8), ("8MiB", 8 << 20), ("5000", 5000)]
)
def test_sizes_are_read_as_written(text, count):
    assert parse_bytes(text) == count


@pytest.mark.parametrize("limit", [1500, 9000, 30_000, 10**6])
def test_the_search_finds_the_finest_rate_that_fits_in_few_tries(limit):
    sizes, tried = [round(50_000 * 0.93**step) for step in range(53)], []
    file = best_that_fits(range(53), lambda rate: tried.append(rate) or bytes(sizes[rate]), limit, "a")
    assert len(file) == max(size for size in sizes if size <= limit)
    assert len(tried) <= 4


@pytest.mark.parametrize(
    ("name", "limit"),
    [
        ("a.mp4", 15_000),
        ("sdr:a.mp4", 15_000),
        ("av1:a.mp4", 15_000),
        ("a.webm", 20_000),
        ("a.webp", 15_000),
        ("a.gif", 35_000),
        ("a.jpg", 9000),
    ],
)
def test_a_file_comes_near_its_limit_and_never_over(tmp_path, noise, name, limit):
    (result,) = encode(noise, placed(tmp_path, [name]), Delivery(max_bytes=limit), fps=2)
    assert 0.8 * limit < result.path.stat().st_size <= limit
    assert verify(result.path).faults == []


def test_a_limit_that_nothing_watchable_fits_is_refused(tmp_path, noise):
    with pytest.raises(InputError, match=r"cannot be made to fit 2,000 bytes: the least .* takes [\d,]+"):
        encode(noise, f"sdr:{tmp_path}/a.mp4", Delivery(max_bytes=2000), fps=2)
    assert not (tmp_path / "a.mp4").exists()


@pytest.mark.parametrize(
    ("name", "megabits_by_level"),
    [
        ("a.mp4", {60: 1.5, 63: 3, 90: 6, 93: 10, 120: 12}),
        ("sdr:a.mp4", {12: 0.48, 13: 0.96, 20: 2.5, 21: 5, 30: 12.5}),
        ("av1:a.mp4", {0: 1.5, 1: 3, 4: 6, 5: 10, 8: 12}),
    ],
)
def test_a_stream_states_the_lowest_level_that_holds_it(tmp_path, noise, name, megabits_by_level):
    (result,) = encode(noise, placed(tmp_path, [name]), Delivery(crf=10, preset="superfast"), fps=50)
    video = ffprobe(result.path)["streams"][0]
    assert int(video["bit_rate"]) > 2e6
    assert video["level"] == min(
        level for level, most in megabits_by_level.items() if most * 1e6 >= int(video["bit_rate"])
    )
    assert verify(result.path).faults == []


@pytest.mark.parametrize("name", ["a.mp4", "av1:a.mp4"])
def test_the_high_tier_is_stated_and_a_false_level_is_a_fault(tmp_path, noise, name):
    (result,) = encode(noise, placed(tmp_path, [name]), Delivery(crf=2, preset="superfast"), fps=240)
    assert ffprobe(result.path)["streams"][0]["nb_read_frames"] == "3"
    assert verify(result.path).faults == []
    if name == "a.mp4":
        assert (
            json.loads(outside("mediainfo", "--Output=JSON", result.path))["media"]["track"][1]["Format_Tier"] == "High"
        )
        movie = bytearray(result.path.read_bytes())
        movie[movie.index(b"hvcC") + 5] &= ~0x20
        (tmp_path / "b.mp4").write_bytes(movie)
        assert "beyond the 12 Mb/s" in verify(tmp_path / "b.mp4").faults[0]


def test_a_burst_must_fit_the_buffer():
    level = HEVC_STREAM.levels[1]  # 1.5 Mb/s, and as much of buffer.
    assert level.holds([100_000, *[1] * 30, 100_000, *[1] * 30], Fraction(30))
    assert not level.holds([100_000, 100_000, *[1] * 60], Fraction(30))


def test_our_own_video_of_fine_colour_passes(tmp_path):
    pixels = np.zeros((64, 64, 3), np.float16)
    pixels[:, 0::2, 0] = pixels[:, 1::2, 2] = 2
    write_exr(tmp_path / "in/1.exr", pixels)
    encode(tmp_path / "in", tmp_path / "a.mp4", fps=24)
    report = verify(tmp_path / "a.mp4")
    assert report.faults == []
    assert report.facts["max_fall"] > 2 * report.facts["measured_max_fall"]


@pytest.mark.parametrize("target", ["social", "youtube-hdr"])
@pytest.mark.parametrize(("starts_s", "late"), [(0, 1024), (0.05, 0)])
def test_without_an_edit_list_no_sound_is_lost(tmp_path, show, target, starts_s, late):
    ffmpeg("-f", "lavfi", "-i", "sine=f=300:d=1:r=48000", "-ac", "2", tmp_path / "tone.wav")
    music = Music(tmp_path / "tone.wav", Fraction(-round(starts_s * 100), 100))
    render(
        show,
        tmp_path / "a.mp4",
        SMALL,
        Clip(range(6), Fraction(30)),
        Delivery(target=target, music=music, quality="draft"),
    )
    assert b"elst" not in (tmp_path / "a.mp4").read_bytes()
    assert [stream["start_pts"] for stream in ffprobe(tmp_path / "a.mp4")["streams"]] == [0, 0]
    heard, tone = (
        np.frombuffer(ffmpeg("-i", tmp_path / name, "-f", "f32le", "-"), "<f4")[::2] for name in ("a.mp4", "tone.wav")
    )
    start = round(starts_s * 48000) + late
    assert np.std(heard[start : start + 1024] - tone[:1024]) < 0.1 * np.std(tone)


def test_another_encoder_is_admitted_only_by_its_trial(tmp_path, show, monkeypatch):
    def track_by(name):
        codec = hardware.with_encoder(replace(H264, encoder="ours"), name)
        return VideoTrack(codec, SDR_VIDEO, Size(64, 48), Fraction(30), codec.encoding(Delivery()))

    hardware.admit(track_by("libx264"))  # By the code that hardware takes, with interleaved chroma.
    hardware.admit.cache_clear()
    monkeypatch.setattr("render_farm.delivery.video.segment.tag", lambda *_: None)
    with pytest.raises(InputError, match="did not keep the colour tags"):
        hardware.admit(track_by("libx264"))
    with pytest.raises(InputError, match="libx264rgb did not pass its trial"):
        render(show, f"sdr:{tmp_path}/a.mp4", SMALL, CLIP, Delivery(encoder="libx264rgb"))
    assert list(tmp_path.iterdir()) == []
    if "hevc_nvenc" in av.codecs_available:
        assert hardware.with_encoder(H264, "nvenc").encoder == "h264_nvenc"


@pytest.mark.parametrize(
    ("text", "fps", "count", "next_text"),
    [
        ("01:00:00:00", Fraction(24), 86400, "01:00:00:01"),
        ("00:00:59;29", NTSC, 1799, "00:01:00;02"),
        ("00:09:59;29", NTSC, 17981, "00:10:00;00"),
        ("01:00:00;00", 2 * NTSC, 215784, "01:00:00;01"),
        ("23:59:59:24", Fraction(25), 2159999, "00:00:00:00"),
    ],
)
def test_timecode_counts_as_smpte_does(text, fps, count, next_text):
    code = Timecode.parse(text, fps)
    assert (code.elapsed, str(code), str(code.later(1))) == (count, text, next_text)


def test_first_frame_and_timecode_reach_exr_and_prores(tmp_path, show):
    render(show, [tmp_path / "a.####.exr", tmp_path / "a.mov"], SMALL, CLIP, Delivery(first_frame=1001))
    render(show, [tmp_path / "b.####.exr", tmp_path / "b.mov"], SMALL, CLIP, Delivery(timecode="10:00:00:00"))
    assert sorted(path.name for path in tmp_path.glob("a.*.exr")) == [f"a.{number}.exr" for number in range(1049, 1053)]
    for exr, mov, fields in (("a.1049.exr", "a.mov", (0, 0, 43, 17)), ("b.0048.exr", "b.mov", (10, 0, 2, 0))):
        header = OpenEXR.File(str(tmp_path / exr)).header()
        code = header["timeCode"]
        assert ((code.hours, code.minutes, code.seconds, code.frame), header["imageCounter"]) == (fields, int(exr[2:6]))
        assert ffprobe(tmp_path / mov)["streams"][0]["tags"]["timecode"] == ":".join(f"{field:02}" for field in fields)
        assert verify(tmp_path / mov).faults == []
    again = render(show, tmp_path / "a.####.exr", SMALL, CLIP, Delivery(first_frame=1001))
    assert (again[0].kept, verify(tmp_path / "a.####.exr").faults) == (4, [])


def test_passes_lay_over_one_another_to_the_whole(tmp_path):
    layers = 'layers = [{ kind = "text", text = "Back" }, { kind = "fireworks" }, { kind = "text", text = "T" }]'
    (source := tmp_path / "scene.toml").write_text(f"version = 1\n{layers}")
    scene, clip = load_scene(source), Clip(range(96, 97), Fraction(24))
    assert (
        run(
            [
                "render",
                str(source),
                "--size",
                "160x90",
                "--fps",
                "24",
                "--at",
                "4",
                "--passes",
                "-o",
                f"{tmp_path}/1.exr",
            ]
        )
        == 0
    )
    channels = OpenEXR.File(str(tmp_path / "1.exr")).channels()
    whole, laid = channels.pop("RGBA").pixels, np.zeros((90, 160, 3))
    assert whole.tobytes() == next(frames(scene, SMALL, clip)).pixels.tobytes()
    assert sorted(channels) == [f"layer{index}_{layer.kind}" for index, layer in enumerate(scene.layers)]
    for name in sorted(channels):
        laid = channels[name].pixels[..., :3] + laid * (1 - channels[name].pixels[..., 3:])
    # Text mixes its soft edges on encoded values, which a compositor's plain "over" does not.
    is_soft = (channels["layer0_text"].pixels[..., 3] % 1 > 0) | (channels["layer2_text"].pixels[..., 3] % 1 > 0)
    np.testing.assert_allclose(laid[~is_soft], whole[~is_soft][:, :3], atol=0.005, rtol=0.005)
    assert run(["encode", str(tmp_path), "--layer", max(channels), "-o", f"{tmp_path}/top.png"]) == 0
    assert np.median(decoded(tmp_path / "top.png", "rgba")[3::4]) == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-o a.png --max-size 1MB", "--max-size was given"),
        ("-o a.mp4 --max-size 10", "give a unit"),
        ("-o a.mp4 --max-size lots", "not a number of bytes"),
        ("-o a.mp4 --max-size 1MB --crf 20", "only one"),
        ("-o a.mov --crf 20", "--crf was given"),
        ("-o a.exr --quality high", "--quality was given"),
        ("-o a.png --exr-compression piz", "--exr-compression was given"),
        ("-o a.mov --passes", "--passes was given"),
        ("-o a.mp4 --first-frame 1001", "--first-frame was given"),
        ("-o a.webm --timecode 01:00:00:00", "--timecode was given"),
        ("-o a.mov --timecode 01:00:00:60", "does not occur"),
        ("-o a.mov --timecode 01:00:00;00", "only for 29.97"),
        ("-o a.mov --fps 29.97 --timecode 00:01:00;00", "does not occur"),
        ("-o a.mp4 --encoder nothing", "--encoder nothing was given"),
        ("-o a.gif --transparent", "no output can be transparent"),
    ],
)
def test_what_cannot_be_done_is_refused(tmp_path, monkeypatch, capsys, options, message):
    monkeypatch.chdir(tmp_path)
    assert run(["render", "fireworks", "--size", "32x32", "--duration", "0.1", *options.split()]) == 2
    assert message in capsys.readouterr().err


def test_no_file_holds_the_users_names(tmp_path):
    (tmp_path / "secret").mkdir()
    (scene := tmp_path / "secret/secret-client.toml").write_text('version = 1\n[[layers]]\nkind = "fireworks"\n')
    ffmpeg("-f", "lavfi", "-i", "sine=d=1", "-metadata", "title=secret", music := tmp_path / "secret/secret.wav")
    outputs = [tmp_path / f"secret1.{end}" for end in ("mp4", "mov", "webm", "gif", "webp", "png", "jpg", "exr")]
    render(
        load_scene(scene), outputs, Picture(Size(32, 32)), Clip(range(2), Fraction(24)), Delivery(music=Music(music))
    )
    for path in outputs:
        assert b"scene_digest" in path.read_bytes() and not re.search(b"secret", path.read_bytes()), path.name
