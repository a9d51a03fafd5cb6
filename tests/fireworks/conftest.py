import itertools

import pytest

from render_farm import Size, load_scene
from render_farm.layers.fireworks.classic.system import ClassicFireworks


@pytest.fixture
def scene_of(tmp_path):
    """A scene of one fireworks layer, from the TOML of its keys."""
    numbers = itertools.count()

    def load(keys="", seed=1):
        path = tmp_path / f"show{next(numbers)}.toml"
        path.write_text(f'version = 1\nseed = {seed}\n[[layers]]\nkind = "fireworks"\n{keys}', "utf-8")
        return load_scene(path)

    return load


@pytest.fixture
def show(scene_of):
    return lambda keys="", seed=1, size=(1920, 1080): ClassicFireworks(scene_of(keys, seed).layers[0], Size(*size))


@pytest.fixture
def cued(show):
    """A show of one cue that breaks at 1 s."""
    return lambda cue="", keys="", **options: show(
        f"ambient = false\n{keys}\n[[layers.cues]]\nburst = 1\n{cue}", **options
    )
