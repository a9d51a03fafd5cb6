"""Tracks, fades, the limiter and loudness."""

from fractions import Fraction

import numpy as np
import pytest

from render_farm import InputError, Music, run_batch, verify
from render_farm.cli.main import run
from render_farm.sound.limiter import limited
from render_farm.sound.loudness import integrated_lufs
from tests.sound.songs import song
from tests.sound.support import RATE, ebur128, heard, scene_mix, wav

TEXT = '[[layers]]\nkind = "text"\ntext = "A"\n'
SMALL = "--size", "32x32", "--fps", "5"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """With a second of a flat 0.25, and one of a ramp from 0 to 0.5."""
    monkeypatch.chdir(tmp_path)
    wav("flat.wav", np.full((2, RATE), 0.25))
    wav("ramp.wav", [np.arange(RATE) / RATE / 2] * 2)
    return tmp_path


def at(samples, *times_s):
    return pytest.approx(samples[..., [round(time_s * RATE) for time_s in times_s]], abs=1e-3)


def tone(level_db, length_s, hz=1000):
    return np.tile(10 ** (level_db / 20) * np.sin(2 * np.pi * hz * np.arange(length_s * RATE) / RATE), (2, 1))


def test_a_late_start_fades_and_silence_after_the_end(folder, caplog):
    music = Music(folder / "flat.wav", Fraction(-1, 4), fade_in_s=Fraction(1, 4), fade_out_s=Fraction(1, 4))
    track = scene_mix(folder, TEXT, duration_s=1, music=music)[0]
    assert len(track) == RATE
    assert at(track, 0, 0.25, 0.375, 0.625, 0.875, 0.9999) == [0, 0, 0.125, 0.25, 0.125, 0]
    assert at(scene_mix(folder, TEXT, music=music)[0], 1, 1.125, 1.25, 1.9) == [0.25, 0.125, 0, 0]
    assert "ends 0.750 s before the clip" in caplog.text


def test_music_that_cannot_be_heard_is_refused(folder):
    (folder / "notes.mp3").write_text("not audio")
    for music, message in [
        (Music("absent.wav"), "No such file"),
        (Music("."), "not a file"),
        (Music("notes.mp3"), "cannot read the audio"),
        (Music("flat.wav", Fraction(2)), "lasts 1.000 s"),
        (Music("flat.wav", Fraction(-2)), "after the clip has ended"),
    ]:
        with pytest.raises(InputError, match=message):
            scene_mix(folder, TEXT, music=music)


def test_a_scenes_sounds_are_placed_on_its_clock_and_summed(folder):
    text = f"""tempo = 120
        markers = {{ drop = "2b" }}
        vars = {{ voice = "" }}
        sounds = [
            {{ file = "ramp.wav", skip = 0.5, loop = true, end = "drop + 0.5", balance = -1 }},
            {{ file = "flat.wav", start = "drop", volume = -6.0206, fade_in = "1b", fade_out = 0.2 }},
            {{ file = "${{voice}}" }},
        ]\n{TEXT}"""
    left, right = mix = scene_mix(folder, text)
    times_s = 0, 0.25, 0.75, 1.25, 1.6, 1.9
    assert at(right, *times_s) == [0, 0, 0, 0.0625, 0.125, 0.0625]
    assert at(left - right, *times_s) == [0.25, 0.375, 0.125, 0.375, 0, 0]
    assert np.array_equal(scene_mix(folder, text, 1.2, 0.8), mix[:, round(1.2 * RATE) :])


def test_a_layer_moves_and_cuts_the_sound_of_what_it_holds(folder):
    (folder / "inner.toml").write_text(f'version = 1\nsounds = [{{ file = "ramp.wav" }}]\n{TEXT}')
    inner = '{ kind = "scene", file = "inner.toml", start = 0.75, skip = 0.5 }'
    mix = scene_mix(folder, f'[[layers]]\nkind = "group"\nstart = 0.5\nend = 1\nlayers = [{inner}]')
    assert at(mix[0], 0.7, 0.75, 0.95, 1) == [0, 0.25, 0.35, 0]


def test_a_groups_start_cuts_sound_and_leaves_it_on_the_clock_of_the_picture(folder):
    (folder / "inner.toml").write_text(f'version = 1\nsounds = [{{ file = "ramp.wav" }}]\n{TEXT}')
    inner = '{ kind = "scene", file = "inner.toml" }'
    mix = scene_mix(folder, f'[[layers]]\nkind = "group"\nstart = 0.5\nlayers = [{inner}]')
    assert at(mix[0], 0.45, 0.5, 0.9) == [0, 0.25, 0.45]


@pytest.mark.parametrize(
    ("sound", "message"),
    [('file = "scene.toml"', "cannot read the audio|holds no audio"), ('file = "flat.wav", skip = 2', "lasts 1.000 s")],
)
def test_a_sound_that_cannot_be_heard_is_a_fault_of_the_scene(folder, sound, message):
    with pytest.raises(InputError, match=rf"sounds\[0\]: .*({message})"):
        scene_mix(folder, f"sounds = [{{ {sound} }}]\n{TEXT}")


def test_several_audio_options_mix_with_the_scenes_sound_and_count_in_the_key(folder, capsys):
    (folder / "a.toml").write_text(f'version = 1\nduration = 1\nsounds = [{{ file = "flat.wav" }}]\n{TEXT}')
    render = "render", "a.toml", "-o", "a.mov", *SMALL, "--audio", "flat.wav", "--audio", "ramp.wav"
    assert run([*render, "--audio-gain", "-6.0206", "--audio-gain", "0"]) == 0
    assert at(heard("a.mov")[0], 0, 0.5) == [0.375, 0.625]
    assert run([*render, "--mute"]) == 2
    assert run([*render, "--mute", "--update"]) == 0
    assert at(heard("a.mov")[0], 0, 0.5) == [0.25, 0.5]
    assert run([*render, *["--fade-in", "1"] * 3]) == 2
    assert "3 values" in capsys.readouterr().err
    assert run(["render", "a.toml", "-o", "a.png", *SMALL]) == 0
    assert run(["render", "fireworks", "-o", "b.mp4", *SMALL, "--loudness", "-14"]) == 2


def test_a_job_mixes_the_sound_of_each_rows_scene_with_its_own(folder):
    (folder / "a.toml").write_text(
        f'version = 1\nvars = {{ voice = "" }}\nsounds = [{{ file = "${{voice}}" }}]\n{TEXT}'
    )
    job = {"version": 1, "scenes": ["a.toml"], "outputs": ["{row}.mov"], "size": "32x32", "fps": 5, "duration": 1}
    report = run_batch(job | {"audio": ["flat.wav"], "rows": [{"voice": "ramp.wav"}, {"voice": ""}]})
    assert not (report.failures or report.stopped_by), report.summary
    assert at(np.stack([heard(f"{row}.mov")[0] for row in (1, 2)]), 0.5) == [[0.5], [0.25]]


def test_one_finished_track_is_left_as_it_is_and_a_loud_sum_does_not_clip(folder):
    loud = tone(-0.01, 2, 440).astype(np.float32)
    assert np.array_equal(scene_mix(folder, TEXT, music=Music(wav("loud.wav", loud))), loud)
    twice = scene_mix(folder, TEXT, music=[Music("loud.wav")] * 2)
    assert twice[:, 1000:-1000] == pytest.approx(tone(-2, 2, 440)[:, 1000:-1000], abs=0.01)


def test_the_limiter_touches_only_what_is_near_an_over_however_it_is_fed():
    samples = tone(-20, 5).astype(np.float32)
    samples[:, 2 * RATE - 3] = 4
    whole, pieces = (np.hstack(list(limited(np.array_split(samples, n, 1), 0.8, true_peak=True))) for n in (1, 77))
    assert np.array_equal(whole, pieces)
    assert np.abs(whole).max() == pytest.approx(0.8, abs=1e-3)
    assert (np.flatnonzero((whole != samples)[0])[[0, -1]] / RATE).tolist() == pytest.approx([1.995, 2.29], abs=0.02)


@pytest.mark.parametrize(
    ("parts", "lufs"),
    [
        ([(-23, 20)], -23),
        ([(-33, 20)], -33),
        ([(-72, 10), (-36, 10), (-23, 60), (-36, 10), (-72, 10)], -23),
    ],
)
def test_loudness_of_the_signals_of_ebu_tech_3341(parts, lufs):
    assert integrated_lufs(tone(*part) for part in parts) == pytest.approx(lufs, abs=0.1)


@pytest.mark.parametrize(
    ("source", "name", "options", "lufs"),
    [
        ("music", "a.mov", (), -14),
        ("music", "a.mp4", ("--target", "social", "--fps", "24"), -14),
        ("music", "a.mp4", (), -23),
        ("fireworks", "a.mp4", (), -14),
    ],
)
def test_ffmpeg_measures_the_loudness_that_was_asked_for(folder, source, name, options, lufs):
    wav("song.wav", 0.3 * song(120, 0, 6, 4))
    (folder / "a.toml").write_text(f"version = 1\n{TEXT}")
    sound = ("--audio", "song.wav") if source == "music" else ("--set", "sound=true")
    picture = "--size", "32x32", "--duration", "6", *(options or ("--fps", "5"))
    assert (
        run(
            [
                "render",
                "fireworks" if source == "fireworks" else "a.toml",
                "-o",
                name,
                *picture,
                *sound,
                "--loudness",
                str(lufs),
            ]
        )
        == 0
    )
    measured_lufs, true_peak_db = ebur128(name)
    assert measured_lufs == pytest.approx(lufs, abs=0.11 if name == "a.mov" else 0.5)  # AAC drops the highest treble.
    assert true_peak_db <= -1
    assert not verify(name).faults


def test_peaks_between_samples_are_limited(folder):
    samples = np.zeros((2, 2 * RATE))
    samples[:, RATE:][:, :4800] = np.hanning(4800) * np.sin(np.pi / 2 * np.arange(4800) + np.pi / 4)
    wav("out.wav", scene_mix(folder, TEXT, music=Music(wav("a.wav", samples), gain_db=6)))
    assert ebur128("out.wav")[1] == pytest.approx(-2, abs=0.15)


def test_a_loudness_that_cannot_be_reached_is_warned_of(folder, caplog):
    samples = np.zeros((2, 2 * RATE))
    assert not scene_mix(folder, TEXT, music=Music(wav("a.wav", samples)), loudness_lufs=-14).any()
    assert "is silent" in caplog.text
    samples[:, ::4800] = 0.9
    assert np.abs(scene_mix(folder, TEXT, music=Music(wav("b.wav", samples)), loudness_lufs=-14)).max() < 0.8
    assert "LUFS, not -14" in caplog.text
