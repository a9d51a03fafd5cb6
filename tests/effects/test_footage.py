"""Video layers, on files that FFmpeg's own program wrote and reads."""

import os
import pickle
import random
from fractions import Fraction

import numpy as np
import pytest

import render_farm as rf
from render_farm.core.errors import InputError
from render_farm.core.picture import Size
from render_farm.scene.stack import LayerStack
from tests.effects.support import block, codes, scene

RAW = "-f rawvideo -pix_fmt rgb24 -s 64x32"
TAGS_709 = "-colorspace bt709 -color_primaries bt709 -color_trc bt709"
PATCHES = np.array([(0, 0, 0), (255, 255, 255), (200, 40, 60), (30, 160, 220)], np.uint8)


def numbered(count):
    """Frames that show their number as eight bars."""
    bars = np.unpackbits(np.arange(count, dtype=np.uint8)[:, None], axis=1) * 255
    return np.broadcast_to(bars.repeat(8, axis=1)[:, None, :, None], (count, 32, 64, 3)).tobytes()


def number_in(luma):
    return int(np.packbits(luma[16, 4:64:8] > 128)[0])


def video(file, **keys):
    return scene({"kind": "video", "file": file, **keys})


def numbers_at(loaded, times_s):
    stack = LayerStack(loaded, Size(64, 32))
    return [number_in(stack.draw(Fraction(time_s), "sdr")[0].planes.samples[0]) for time_s in times_s]


@pytest.mark.parametrize(
    ("name", "rate", "coding"),
    [
        ("b-frames.mp4", "30000/1001", "-c:v libx264 -g 25 -bf 3"),
        ("open-gop.mp4", "25", "-c:v libx265 -x265-params keyint=12:open-gop=1:log-level=none"),
        ("milliseconds.mkv", "30", "-c:v libx264 -x264-params keyint=20:open-gop=1"),
        ("late-start.ts", "24", "-c:v libx264 -g 30"),
        ("mpeg2.mpg", "25", "-c:v mpeg2video -bf 2"),
        ("mpeg4.avi", "30", "-c:v mpeg4 -bf 2"),
        ("h264.avi", "30", "-c:v libx264 -g 25 -bf 3"),
        ("vp9.webm", "60", "-c:v libvpx-vp9 -g 50 -deadline realtime"),
    ],
)
def test_the_right_frame_shows_at_every_rate_and_from_any_seek(load, ffmpeg, name, rate, coding):
    ffmpeg(f"{RAW} -r {rate} -i - -pix_fmt yuv420p {coding} {name}", numbered(200))
    loaded, rate = load(video(name)), Fraction(rate)
    for fps in (rate, Fraction(24), Fraction(60), Fraction(7)):
        times_s = [frame / fps for frame in range(int(205 / rate * fps))]
        for order in (times_s, random.Random(1).sample(times_s, 20)):
            assert numbers_at(loaded, order) == [min(int(time_s * rate), 199) for time_s in order]


def test_a_variable_rate_holds_each_frame_until_the_next(load, ffmpeg):
    kept = [0, 1, 2, 40, 41, 150, 151, 199]
    chosen = "+".join(f"eq(n\\,{frame})" for frame in kept)
    ffmpeg(f"{RAW} -r 30 -i - -vf select={chosen} -fps_mode vfr -pix_fmt yuv420p screen.mp4", numbered(200))
    frames = [*range(200), 160, 100, 3]
    expected = [max(own for own in kept if own <= frame) for frame in frames]
    assert numbers_at(load(video("screen.mp4")), [Fraction(frame, 30) for frame in frames]) == expected


def test_trim_speed_and_loop(load, ffmpeg):
    ffmpeg(f"{RAW} -r 10 -i - -pix_fmt yuv420p clip.mp4", numbered(40))
    times_s = ["1", "1.2", "1.5", "1.75", "9"]
    assert numbers_at(load(video("clip.mp4", start=1, trim=[2, 3], speed=2)), times_s) == [20, 24, 29, 29, 29]
    assert numbers_at(load(video("clip.mp4", start=1, trim=3, speed=2, loop=True)), times_s) == [30, 34, 30, 35, 30]
    with pytest.raises(InputError, match=r"clip.mp4 ends at 4.000 s"):
        load(video("clip.mp4", trim=5))


def test_a_sequence_plays_from_its_first_number_and_a_gap_is_named(load, ffmpeg, tmp_path):
    ffmpeg(f"{RAW} -i - -start_number 98 shot%02d.png", numbered(5))
    assert numbers_at(load(video("shot##.png", fps=2)), ["0", "0.5", "1.9", "7"]) == [0, 1, 3, 4]
    (tmp_path / "shot100.png").unlink()
    with pytest.raises(InputError, match=r"shot100.png is missing: it is frame 3"):
        load(video("shot##.png"))


@pytest.mark.parametrize(
    ("name", "coding"),
    [
        ("hd.mp4", f"-vf scale=out_color_matrix=bt709 -pix_fmt yuv420p -qp 0 {TAGS_709}"),
        (
            "full.mp4",
            f"-vf scale=out_color_matrix=bt709:out_range=pc -pix_fmt yuv420p -color_range pc -qp 0 {TAGS_709}",
        ),
        ("untagged-sd.mp4", "-pix_fmt yuv444p -qp 0"),
        ("prores.mov", f"-vf scale=out_color_matrix=bt709 -c:v prores_ks -pix_fmt yuv422p10le {TAGS_709}"),
        ("packed.mov", "-c:v rawvideo -pix_fmt uyvy422"),
        ("still.jpg", "-q:v 1"),
        ("deep.png", "-pix_fmt rgb48be"),
    ],
)
def test_sdr_patches_come_back(load, shoot, ffmpeg, name, coding):
    ffmpeg(f"{RAW} -i - {coding} {name}", np.tile(PATCHES.repeat(16, axis=0), (32, 1, 1)).tobytes())
    for width in (64, 40):
        frame = codes(shoot(load(video(name)), size=(width, width // 2)))
        assert frame[10, width // 8 :: width // 4] == pytest.approx(PATCHES, abs=2)


@pytest.mark.parametrize(("transfer", "format"), [("smpte2084", "hdr10"), ("arib-std-b67", "hlg")])
def test_hdr_patches_come_back_in_the_file(load, ffmpeg, tmp_path, transfer, format):
    patches = np.array([(64, 512, 512), (573, 512, 512), (400, 470, 600), (500, 580, 480)], np.uint16)
    planes = [np.tile(patches[:, own].repeat(32 >> (own > 0)), 64 >> (own > 0)) for own in range(3)]
    tags = f"-colorspace bt2020nc -color_primaries bt2020 -color_trc {transfer}"
    raw = "-f rawvideo -pix_fmt yuv420p10le"
    ffmpeg(
        f"{raw} -s 128x64 {tags} -i - -c:v libx265 -x265-params lossless=1:log-level=none {tags} in.mp4",
        np.concatenate(planes).tobytes(),
    )
    rf.render(
        load(video("in.mp4")), [f"{format}:{tmp_path}/out.mp4"], rf.Picture(Size(128, 64)), rf.Clip.select(1, at="0")
    )
    luma, chroma = np.split(np.frombuffer(ffmpeg(f"-i out.mp4 {raw} -"), np.uint16), [128 * 64])
    back = np.column_stack([luma.reshape(64, 128)[32, 16::32], *chroma.reshape(2, 32, 64)[:, 16, 8::16]])
    assert back == pytest.approx(patches, abs=2)


@pytest.mark.parametrize(
    ("name", "coding"),
    [("a.mov", "-c:v prores_ks -pix_fmt yuva444p10le"), ("a.webm", "-c:v libvpx-vp9 -lossless 1"), ("a.png", "")],
)
def test_alpha_mixes_as_paint(load, shoot, ffmpeg, name, coding):
    ffmpeg(f"-f rawvideo -pix_fmt rgba -s 64x32 -i - {coding} {name}", bytes([255, 153, 0, 102]) * 64 * 32)
    frame = shoot(load(scene(block("#fff"), {"kind": "video", "file": name})), size=(64, 32))
    assert codes(frame)[16, 32] == pytest.approx((255, 214, 153), abs=2)


def test_a_frames_own_profile_and_linear_exr_are_followed(load, shoot, ffmpeg, tmp_path):
    from PIL import Image, ImageCms

    # sRGB's profile with its red and blue changed over.
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    profile = profile.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    Image.new("RGB", (63, 32), (200, 40, 60)).save(tmp_path / "01.png", icc_profile=profile)
    assert codes(shoot(load(video("##.png"))))[16, 32] == pytest.approx((60, 40, 200), abs=1)
    ffmpeg("-f rawvideo -pix_fmt gbrapf32le -s 8x8 -i - 01.exr", np.float32([0.1, 0.2, 0.4, 0.5]).repeat(64).tobytes())
    assert shoot(load(video("%02d.exr")), transparent=True)[16, 32] == pytest.approx((0.4, 0.1, 0.2, 0.5), abs=1e-3)


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_phones_rotation_is_followed(load, shoot, ffmpeg, degrees):
    ffmpeg("-f lavfi -i testsrc=s=64x32:d=0.1 -pix_fmt yuv444p -qp 0 flat.mp4")
    ffmpeg(f"-i flat.mp4 -c copy -metadata:s:v rotate={degrees} phone.mp4")
    size = (64, 32) if degrees == 180 else (32, 64)
    theirs = np.frombuffer(ffmpeg("-i phone.mp4 -frames 1 -f rawvideo -pix_fmt rgb24 -"), np.uint8)
    assert codes(shoot(load(video("phone.mp4")), size=size)) == pytest.approx(theirs.reshape(*size[::-1], 3), abs=2)


def test_both_kernels_agree_and_each_adapter_gives_the_same_bits(load, shoot, ffmpeg, each_device):
    ffmpeg("-f lavfi -i testsrc2=s=64x32:d=1 -pix_fmt yuv420p clip.mp4")
    aligned = shoot(load(video("clip.mp4")), 0.5, size=(64, 32), device=each_device)
    nudged = load(video("clip.mp4", transform={"x": 1e-9}))
    assert codes(aligned) == pytest.approx(codes(shoot(nudged, 0.5, size=(64, 32))), abs=0.3)
    turned = load(video("clip.mp4", width=0.7, radius=0.2, opacity=0.8, transform={"rotate": 20}))
    assert np.array_equal(shoot(turned, 0.9, 0.5, device=each_device)[1], shoot(turned, 0.5))


def test_round_corners_cover_their_area(load, shoot, ffmpeg):
    ffmpeg("-f lavfi -i color=white:s=64x32:d=0.1 white.mp4")
    alpha = shoot(load(video("white.mp4", width=0.75, radius=0.25)), size=(64, 32), transparent=True)[..., 3]
    assert alpha.sum() == pytest.approx(48 * 24 - (4 - np.pi) * 64, abs=1)


@pytest.mark.parametrize(("name", "flags"), [("cut.mp4", "-movflags faststart"), ("cut.mkv", "")])
def test_footage_that_is_cut_off_plays_up_to_there_and_then_names_the_time(load, ffmpeg, tmp_path, name, flags):
    ffmpeg(f"{RAW} -r 10 -i - -pix_fmt yuv420p -g 5 {flags} {name}", numbered(200))
    os.truncate(tmp_path / name, (tmp_path / name).stat().st_size * 2 // 3)
    assert numbers_at(load(video(name)), [3]) == [30]
    with pytest.raises(InputError, match=rf"cannot show {name} at 19.000 s: it is cut off"):
        numbers_at(load(video(name)), [3, 19])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot read .*bad.mp4: No such file"),
        (b"not a movie" * 99, "cannot show bad.mp4 at 0.000 s"),
        (b"ffconcat version 1.0\nfile good.mp4\n", "playlist"),
    ],
)
def test_what_is_no_footage_is_refused(load, ffmpeg, tmp_path, content, message):
    ffmpeg(f"{RAW} -i - good.mp4", numbered(1))
    if content:
        (tmp_path / "bad.mp4").write_bytes(content)
    with pytest.raises(InputError, match=message):
        load(video("bad.mp4"))


def test_footage_is_keyed_by_content_never_pickled_and_noticed_to_change(load, ffmpeg, tmp_path):
    ffmpeg(f"{RAW} -r 10 -i - -c:v rawvideo -pix_fmt yuv420p clip.avi", numbered(200))
    loaded = load(video("clip.avi"))
    assert len(pickled := pickle.dumps(loaded)) < 5000 and tmp_path / "clip.avi" in loaded.paths
    os.utime(tmp_path / "clip.avi", (1, 1))
    assert numbers_at(pickle.loads(pickled), [2]) == [20]
    assert load(video("clip.avi")).asset_digests == loaded.asset_digests
    ffmpeg(f"{RAW} -r 10 -i - -vf negate -c:v rawvideo -pix_fmt yuv420p clip.avi", numbered(200))
    assert load(video("clip.avi")).asset_digests != loaded.asset_digests
    with pytest.raises(InputError, match=r"clip.avi at 2.000 s: it has changed"):
        numbers_at(loaded, [2])


def test_its_sound_keeps_step_with_the_picture(load, ffmpeg, tmp_path):
    ffmpeg("-f lavfi -i color=s=64x32:d=2 -f lavfi -i aevalsrc=0.5*sin(2000*t)*gte(t\\,1):d=2 -c:a pcm_s16le in.mov")
    loaded = load(video("in.mov", start=0.25, trim=0.5, volume=-6))
    rf.render(loaded, [f"sdr:{tmp_path}/out.mp4"], rf.Picture(Size(64, 32)), rf.Clip.select(1, fps=8))
    samples = np.abs(np.frombuffer(ffmpeg("-i out.mp4 -af pan=mono|c0=c0 -ar 48000 -f f32le -"), np.float32))
    assert (
        np.argmax(samples > 0.1) / 48000 == pytest.approx(0.75, abs=0.005) and 0.15 < samples[40000:45000].max() < 0.27
    )


def test_a_batch_plays_each_rows_own_footage(ffmpeg, tmp_path):
    for name, colour in ("a", "red"), ("b", "blue"):
        ffmpeg(f"-f lavfi -i color={colour}:s=64x32:d=1 -f lavfi -i sine=d=1 {name}.mp4")
    (tmp_path / "scene.toml").write_text('version = 1\nduration = 0.1\nvars.clip = "a.mp4"\n' + video("${clip}"))
    (tmp_path / "rows.csv").write_text("name,clip\none,a.mp4\ntwo,b.mp4\n")
    job = 'version = 1\nscenes = ["scene.toml"]\nrows = "rows.csv"\noutputs = ["sdr:out/{name}.mp4"]\nsize = "64x32"'
    (tmp_path / "job.toml").write_text(job)
    rf.run_batch(tmp_path / "job.toml")
    for name, colour in ("one", (255, 0, 0)), ("two", (0, 0, 255)):
        pixel = ffmpeg(f"-i out/{name}.mp4 -frames 1 -vf scale=in_color_matrix=bt709 -f rawvideo -pix_fmt rgb24 -")[:3]
        assert tuple(pixel) == pytest.approx(colour, abs=4)
