"""Shells are heard when and where they are seen, and the same on every machine."""

import itertools
import os
import subprocess
import sys

import numpy as np
import pytest

from render_farm import InputError, Size, load_scene
from render_farm.exact.hashes import digest
from render_farm.sound.track import between
from tests.golden.test_presets_lock import OLD_CPU
from tests.sound.support import RATE, made, wav

ONLY_BREAKS = {"lift": False, "crackle": False, "hiss": False}


def show(start_s=0, end_s=4, *, sound=True, **layer):
    scene = load_scene({"version": 1, "layers": [{"kind": "fireworks", "sound": sound, **layer}]})
    (heard,) = scene.sounds_for(Size(1920, 1080))
    return np.hstack(list(between(heard.source.blocks(round(start_s * RATE)), 0, round((end_s - start_s) * RATE))))


def one(shell="peony", x=0.5, **options):
    return show(0, 6, ambient=False, cues=[{"burst": 3, "shell": shell, "apex": [x, 0.3]}], **options)


def level_db(samples, start_s, end_s, low_hz=0, high_hz=24000):
    part = samples[..., round(start_s * RATE) : round(end_s * RATE)]
    hz = np.fft.rfftfreq(part.shape[-1], 1 / RATE)
    power = (np.abs(np.fft.rfft(part)[..., (hz >= low_hz) & (hz < high_hz)]) ** 2).sum() / part.shape[-1] ** 2
    return 10 * np.log10(power + 1e-20)


@pytest.mark.parametrize("look", ["classic", "night"])
def test_a_bang_starts_on_its_flash_and_on_its_side(look):
    left, right = samples = one(x=0.1, look=look, sound=ONLY_BREAKS)
    assert np.flatnonzero(left)[0] == 3 * RATE
    assert level_db(left, 3, 3.02) > level_db(right, 3, 3.02) + 3
    assert np.abs(samples[:, 3 * RATE :][:, :48]).max() > 0.5 * np.abs(samples).max()


def test_a_bang_rolls_away_and_its_treble_goes_first():
    samples = one(sound=ONLY_BREAKS)
    bass, treble = ([level_db(samples, t, t + 0.3, *hz) for t in (3, 4, 5)] for hz in ((30, 250), (2000, 16000)))
    assert bass[0] > bass[1] > bass[2] > bass[0] - 40
    assert bass[0] > treble[0] + 6
    assert treble[0] - treble[1] > bass[0] - bass[1] + 15


def test_the_lift_comes_first_and_stars_crackle_as_they_split():
    plain, crackling = one(look="night"), one("crackle", look="night")
    assert level_db(plain, 0, 3, 80, 250) > -50
    assert level_db(crackling, 4.3, 4.9, 2000) > level_db(plain, 4.3, 4.9, 2000) + 10


def test_a_fountain_only_hisses():
    samples = one("fountain", look="night")
    assert not samples[:, : 3 * RATE].any()
    assert level_db(samples, 4, 6, 2000) > max(level_db(samples, 4, 6, 0, 250) + 15, -50)


def test_delay_and_width():
    left, right = one(x=0.1, sound=ONLY_BREAKS | {"delay": 1, "width": 0})
    assert np.flatnonzero(left)[0] == 4.5 * RATE
    assert left == pytest.approx(right)


def test_any_stretch_is_the_same_as_in_the_whole_and_a_loop_has_no_seam():
    assert np.array_equal(show(5.3, 8), show(0, 8)[:, round(5.3 * RATE) :])
    assert np.array_equal(show(0, 3, loop=3), show(30, 33, loop=3))


def test_a_users_sample_plays_from_its_onset(tmp_path):
    sample = made(tmp_path / "bang.flac", "aevalsrc='gte(t,0.3)*0.5*cos(6283*t)':d=0.5:s=44100")
    samples = one(sound=ONLY_BREAKS | {"break": sample})
    assert np.flatnonzero(np.abs(samples[0]) > 0.05)[0] / RATE == pytest.approx(3, abs=0.002)
    assert level_db(samples, 3, 3.15, 800, 1200) == pytest.approx(level_db(samples, 3, 3.15), abs=0.2)
    assert not samples[:, round(3.3 * RATE) :].any()
    for length_s, message in (11, "lasts over 10 s"), (1, "is silent"):
        with pytest.raises(InputError, match=rf"sound\.break\[0\]: .*{message}"):
            one(sound={"break": wav(tmp_path / "bad.wav", np.zeros(length_s * RATE))})


def digest_of_a_show(sample):
    voices = itertools.product(["classic", "night"], [True, {"lift": sample}])
    return digest(show(0, 5, look=look, sound=sound) for look, sound in voices)


def test_the_bytes_are_the_same_with_the_cpus_features_off(tmp_path):
    sample = str(made(tmp_path / "a.flac", "anoisesrc=d=0.2:r=44100:seed=1"))
    script = f"from tests.sound.test_fireworks import *; print(digest_of_a_show({sample!r}))"
    plain = subprocess.check_output([sys.executable, "-c", script], env=os.environ | OLD_CPU, text=True)
    assert plain.strip() == digest_of_a_show(sample)
