"""Music in sync to the sample, and exact lengths with it and without."""

from fractions import Fraction

import numpy as np
import pytest

from render_farm import Clip, Delivery, Picture, Size, load_scene, render
from render_farm.checks.verify.file import verify
from render_farm.core.clip import parse_fps
from render_farm.delivery.settings import Music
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
