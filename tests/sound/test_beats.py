"""`render-farm beats`, on patterns whose tempo and drop are known."""

import numpy as np
import pytest

from render_farm import InputError, load_scene
from render_farm.checks.beats import find_beats
from render_farm.cli.main import run
from tests.sound.songs import song
from tests.sound.support import RATE, wav


def test_the_printed_lines_put_a_layer_on_the_drop(tmp_path, capsys):
    track = wav(tmp_path / "a.wav", song(128, 0.35, 16, 16))
    assert run(["beats", str(track)]) == 0
    lines, warnings = capsys.readouterr()
    assert (lines.splitlines()[:2], warnings) == (["tempo = 128", "first_beat = 0.35"], "")
    (scene := tmp_path / "a.toml").write_text(f'version = 1\n{lines}[[layers]]\nkind = "fireworks"\nstart = "drop"')
    assert load_scene(scene).layers[0].start == pytest.approx(0.35 + 16 * 60 / 128, abs=0.003)


@pytest.mark.parametrize(("tempo", "near"), [(93.7, None), (174, 170)])
def test_the_grid_holds_to_the_tracks_end(tmp_path, tempo, near):
    beats = find_beats(wav(tmp_path / "a.wav", song(tempo, 1.2, 25, 24, style="rock")), near_tempo=near)
    assert beats.is_steady
    assert beats.first_beat_s + 36 * 60 / beats.tempo == pytest.approx(1.2 + 36 * 60 / tempo, abs=0.01)
    assert beats.moments[0].beat == 24


def test_a_track_without_one_tempo_says_so(tmp_path):
    assert not find_beats(wav(tmp_path / "a.wav", song(120, 0.2, 30, 8, speeds_up=0.05))).is_steady
    assert not find_beats(wav(tmp_path / "a.wav", np.random.default_rng(1).normal(0, 0.1, 8 * RATE))).is_steady


@pytest.mark.parametrize(("length_s", "message"), [(1, "a tempo needs 4"), (5, "is silent")])
def test_what_has_no_beat_is_refused(tmp_path, length_s, message):
    with pytest.raises(InputError, match=message):
        find_beats(wav(tmp_path / "a.wav", np.zeros(length_s * RATE)))
