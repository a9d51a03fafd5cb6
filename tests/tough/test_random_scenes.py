"""The promise, on random valid scenes. `python -m scripts.random_scenes` tries many more."""

from fractions import Fraction

import numpy as np
import pytest
from click.testing import CliRunner

from render_farm import Clip, Size, frames, hashes
from render_farm.checks.golden.check import check
from render_farm.gpu.adapters import list_adapters
from render_farm.scene.stack import LayerStack
from scripts.random_scenes.__main__ import main
from scripts.random_scenes.scenes import SYSTEMS, write_scene

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("seed", range(2 * len(SYSTEMS)))
def test_frames_are_finite_and_a_range_alone_equals_the_full_run(tmp_path, seed):
    subject = write_scene(tmp_path, seed)
    scene, picture = subject.load(tmp_path), subject.picture("hdr")
    full = list(frames(scene, picture, Clip(range(6), Fraction(7, 3))))
    assert all(np.isfinite(frame.pixels).all() for frame in full)
    alone = hashes(scene, picture, Clip(range(4, 6), Fraction(7, 3)))
    assert list(alone) == [(frame.number, frame.state_hash, frame.pixel_hash) for frame in full[4:]]


def test_every_adapter_holds_a_lock_of_random_scenes(tmp_path):
    assert CliRunner().invoke(main, [str(tmp_path), "--count", str(len(SYSTEMS))]).exit_code == 0
    for adapter in list_adapters():
        outcomes = check(tmp_path / "random.lock", adapter=adapter.summary)
        assert [outcome.explanation for outcome in outcomes] == [""] * len(SYSTEMS)


@pytest.mark.parametrize("seed", range(100, 132))
def test_a_step_back_in_time_has_the_state_of_a_fresh_start(tmp_path, seed):
    subject = write_scene(tmp_path, seed)
    used, fresh = (LayerStack(subject.load(tmp_path), Size.parse(subject.size)) for _ in range(2))
    used.draw(Fraction(13, 11), "sdr")
    assert used.state_hash(Fraction(5, 7)) == fresh.state_hash(Fraction(5, 7))


def test_a_seed_always_gives_the_same_scene(tmp_path):
    first, second = (write_scene(tmp_path, 3).load(tmp_path) for _ in range(2))
    assert (first.digest, first.asset_digests) == (second.digest, second.asset_digests)
