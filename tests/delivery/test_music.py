"""Music in sync to the sample, and exact lengths with it and without."""

from fractions import Fraction

import numpy as np
import pytest

from render_farm import Clip, Delivery, InputError, Picture, Size, load_scene, render
from render_farm.checks.verify.file import verify
from render_farm.core.clip import parse_fps
from render_farm.delivery.settings import Music
from render_farm.delivery.video.music import Soundtrack
from tests.delivery.support import ffmpeg, ffprobe

TINY = Picture(Size(32, 32))
CLICK = "aevalsrc='0.8*exp(-pow((t-0.5)*4000,2))':d=1.5:s={}"


@pytest.fixture(scope="module")
def click(tmp_path_factory):
    """A click half a second in."""
    path = tmp_path_factory.mktemp("music") / "click.wav"
    ffmpeg("-f", "lavfi", "-i", CLICK.format(48000), path)
    return path


def heard(path):
    return np.frombuffer(ffmpeg("-i", path, "-ac", "1", "-f", "f32le", "-"), "<f4")


def samples(music, start_s=0, duration_s=1):
    return np.hstack(list(Soundtrack(music, Fraction(start_s), Fraction(duration_s)).blocks()))[0]


@pytest.mark.parametrize("fps", ["23.976", "25", "29.97", "50", "59.94"])
@pytest.mark.parametrize("has_music", [False, True])
def test_counts_and_durations_are_exact(tmp_path, click, fps, has_music):
    clip = Clip(range(7), parse_fps(fps))
    outputs = [f"sdr:{tmp_path}/a.mp4", tmp_path / "a.mov"]
    delivery = Delivery(music=Music(click) if has_music else None)
    for result in render(load_scene("fireworks"), outputs, TINY, clip, delivery):
        probed = ffprobe(result.path)
        video, *audio = probed["streams"]
        assert (video["nb_read_frames"], Fraction(video["avg_frame_rate"])) == ("7", clip.fps)
        assert video["duration_ts"] * Fraction(video["time_base"]) == 7 / clip.fps
        assert probed["format"]["duration"] == f"{float(7 / clip.fps):.6f}"
        assert [track["duration_ts"] for track in audio] == [int(7 / clip.fps * 48000)] * has_music


@pytest.mark.parametrize(("name", "target"), [("a.mp4", None), ("a.mov", None), ("a.mp4", "social")])
def test_a_click_keeps_its_sample(tmp_path, click, name, target):
    delivery = Delivery(target=target, music=Music(click, offset_s=Fraction(1, 10)))
    render(load_scene("fireworks"), tmp_path / name, TINY, Clip(range(3, 20), Fraction(30)), delivery)
    assert heard(tmp_path / name).argmax() == 24000 - 4800 - 4800
    assert [track["start_pts"] for track in ffprobe(tmp_path / name)["streams"]] == [0, 0]
    assert (b"elst" in (tmp_path / name).read_bytes()) == (target is None)
    assert verify(tmp_path / name).faults == []


@pytest.mark.parametrize("kind", ["mp3", "m4a", "flac", "ogg", "opus", "aiff"])
def test_common_kinds_of_file_stay_in_sync(tmp_path, kind):
    path = tmp_path / f"a: 100% b.{kind}"
    ffmpeg("-f", "lavfi", "-i", CLICK.format(44100), path)
    assert abs(samples(Music(path)).argmax() - 24000) <= 1


def test_a_late_start_fades_and_silence_after_the_end(tmp_path, caplog):
    ffmpeg("-f", "lavfi", "-i", "aevalsrc=0.5|0.5:d=1:s=48000", tmp_path / "flat.wav")
    music = Music(tmp_path / "flat.wav", Fraction(-1, 4), fade_in_s=Fraction(1, 4), fade_out_s=Fraction(1, 4))
    track = samples(music)
    assert len(track) == 48000
    assert track[[0, 12000, 18000, 30000, 42000, -1]] == pytest.approx([0, 0, 0.25, 0.5, 0.25, 0], abs=1e-4)
    Soundtrack(music, Fraction(0), Fraction(2)).check()
    assert "ends 0.750 s before the clip" in caplog.text
    assert not samples(music, duration_s=2)[60000:].any()


def test_music_that_cannot_be_heard_is_refused(tmp_path, click):
    (tmp_path / "notes.mp3").write_text("not audio")
    for music, message in [
        (Music(tmp_path / "absent.wav"), "No such file"),
        (Music(tmp_path / "notes.mp3"), "cannot read the audio"),
        (Music(click, Fraction(2)), "lasts 1.500 s"),
        (Music(click, Fraction(-2)), "after the clip has ended"),
    ]:
        with pytest.raises(InputError, match=message):
            Soundtrack(music, Fraction(0), Fraction(1)).check()
