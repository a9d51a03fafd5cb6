"""What FFmpeg plays, plays, and stays in time."""

import random
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest

from render_farm import InputError
from render_farm.sound.track import between
from tests.delivery.support import ffmpeg
from tests.sound.support import RATE, heard, made, played, recording, wav

CLICK = "aevalsrc='0.8*exp(-pow((t-0.5)*4000,2))':d=1:s={}"
# A tone, so that every packet has something in it, and a click at 2.5 s.
LATE_CLICK = "aevalsrc='0.1*sin(2000*t)+0.8*exp(-pow((t-2.5)*4000,2))':d=3:s=44100"
COVER = b"ID3\3\0\0\0\0\x40\0" + random.Random(1).randbytes(0x2000).replace(b"\xff", b"\0")


@pytest.fixture(scope="module")
def mp3(tmp_path_factory):
    return made(tmp_path_factory.mktemp("music") / "a.mp3", CLICK.format(44100)).read_bytes()


def clicks_s(samples):
    loud = np.flatnonzero(samples[0] > samples[0].max() * 0.9)
    return (loud[np.diff(loud, prepend=-RATE) > 1000] / RATE).tolist()


@pytest.mark.parametrize("kind", ["mp3", "m4a", "flac", "ogg", "opus", "aiff", "mka"])
def test_common_kinds_of_file_stay_in_sync(tmp_path, kind, caplog):
    samples = played(made(tmp_path / f"a: 100% b.{kind}", CLICK.format(44100)))
    assert abs(samples[0].argmax() - heard(tmp_path / f"a: 100% b.{kind}")[0].argmax()) <= 1
    assert kind == "mka" or abs(samples[0].argmax() - RATE // 2) <= 1
    assert not caplog.text


@pytest.mark.parametrize(
    "ending",
    [bytes(5000), b"LYRICSBEGININD0000210LYR00005hello000034LYRICS200TAG" + bytes(125), b"APETAGEX" + bytes(99), COVER],
    ids=["padding", "lyrics", "ape", "cover"],
)
def test_what_follows_the_music_is_passed_over(tmp_path, mp3, ending, caplog):
    (tmp_path / "a.mp3").write_bytes(mp3 + ending)
    assert clicks_s(samples := played(tmp_path / "a.mp3")) == pytest.approx([0.5], abs=1e-3)
    assert samples.shape[1] == pytest.approx(RATE, abs=2000)
    assert not caplog.text


@pytest.mark.parametrize(("kind", "rate"), [("mp3", 44100), ("mp3", 22050), ("aac", 32000), ("ogg", 44100)])
def test_joined_files_play_in_turn_at_any_rate(tmp_path, kind, rate, caplog):
    first = made(tmp_path / f"a.{kind}", CLICK.format(44100))
    second = made(tmp_path / f"b.{kind}", CLICK.format(rate), "-ac", 1 if kind == "ogg" else 2)
    (joined := tmp_path / f"c.{kind}").write_bytes(first.read_bytes() + COVER * (kind == "mp3") + second.read_bytes())
    samples = played(joined)
    assert [half.argmax() / RATE for half in (samples[0, :RATE], samples[0, RATE:])] == pytest.approx(
        [0.55, 0.6], abs=0.1
    )
    assert "damaged" not in caplog.text


@pytest.mark.parametrize("name", ["mp3-lyrics-tag", "mp3-rate-change", "mp3-zero-padding"])
def test_the_reported_files(name):
    if not (path := Path(__file__).parents[3] / "shared/faults" / name / "music.mp3").exists():
        pytest.skip("../shared/faults is absent")
    ours, theirs = played(path), heard(path)
    assert ours.shape[1] == pytest.approx(theirs.shape[1], abs=100)
    assert ours.std(axis=1) == pytest.approx(theirs.std(axis=1), rel=0.02)


@pytest.mark.parametrize("kind", ["mp3", "m4a", "flac", "aac", "ogg"])
@pytest.mark.parametrize("junk", [b"\0", b"\x5a"])
def test_bad_packets_are_silent_with_a_warning_and_the_rest_keeps_its_time(tmp_path, kind, junk, caplog):
    path = made(tmp_path / f"a.{kind}", LATE_CLICK, *["-page_duration", "100000"] * (kind == "ogg"))
    whole, data = played(path), bytearray(path.read_bytes())
    with av.open(path) as container:
        starts = sorted({packet.pos for packet in container.demux() if packet.size and packet.pos})
    first, last = starts[len(starts) // 3 :][:4:3]
    data[first:last] = junk * (last - first)
    path.write_bytes(data)
    # Raw AAC has no timestamps, and frames of any size.
    assert clicks_s(played(path)) == pytest.approx(clicks_s(whole), abs=0.03 if kind == "aac" else 1e-3)
    assert "is damaged at" in caplog.text


def test_surround_with_only_its_front_pair_keeps_its_level(tmp_path):
    samples = played(made(tmp_path / "a.wav", "aevalsrc=0.5|-0.25|0|0|0|0:c=5.1:d=0.1:s=48000"))
    assert samples[:, 100] == pytest.approx([0.5, -0.25], abs=1e-4)


def test_a_videos_sound_is_timed_from_its_first_frame(tmp_path):
    click = made(tmp_path / "a.wav", CLICK.format(48000))
    ffmpeg(
        "-f", "lavfi", "-i", "color=s=16x16:d=2", "-itsoffset", "0.25", "-i", click, "-c:a", "flac", tmp_path / "a.mkv"
    )
    assert clicks_s(played(tmp_path / "a.mkv")) == pytest.approx([0.75], abs=1e-3)


def test_trim_speed_and_loop(tmp_path):
    source = recording(
        made(tmp_path / "a.wav", CLICK.format(48000)),
        speed=Fraction(2),
        first_s=Fraction(1, 4),
        last_s=Fraction(3, 4),
        loops=True,
    )
    samples = np.hstack(list(between(source.blocks(100 * RATE), 0, RATE // 2)))
    assert clicks_s(samples) == pytest.approx([0.125, 0.375], abs=1e-3)


def test_values_that_are_no_sound_are_bounded(tmp_path):
    assert np.isfinite(played(wav(tmp_path / "a.wav", [[np.nan, np.inf, -1e30] * 500] * 2, 44100))).all()


def test_mangled_files_play_or_get_a_message(tmp_path):
    chance, outcomes = random.Random(1), set()
    for kind in "mp3", "m4a", "flac", "ogg", "wav", "opus":
        data = made(tmp_path / f"a.{kind}", "sine=d=0.3").read_bytes()
        for _ in range(25):
            at = chance.randrange(chance.choice([80, len(data)]))
            rest = chance.choice([b"", chance.randbytes(4) + data[at + 4 :], b"\xff\xff\xff\x7f" + data[at + 4 :]])
            (path := tmp_path / f"b.{kind}").write_bytes(data[:at] + rest)
            try:
                outcomes.add(recording(path).length_up_to(RATE) > 0)
            except InputError:
                outcomes.add("refused")
    assert outcomes >= {True, "refused"}
