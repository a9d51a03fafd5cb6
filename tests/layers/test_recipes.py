"""Every command of the recipes and every example of the motion page, at a tiny size."""

import re
import shlex
import shutil
import tomllib
import wave
from pathlib import Path

import av
import numpy as np
import pytest

from render_farm import load_scene
from render_farm.cli.main import run
from render_farm.scene.presets import preset_paths

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("command", blocks("recipes.md", "sh"), ids=lambda command: command.split()[-1])
def test_a_recipe_makes_its_files(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    art = preset_paths()["sting"].parent / "art"
    shutil.copy(art / "mark.svg", "logo.svg")
    shutil.copy(art / "harbour.mp4", "recording.mp4")
    with wave.open("track.wav", "wb") as track:
        track.setparams((1, 2, 48000, 0, "NONE", ""))
        track.writeframes((8000 * np.sin(np.arange(96000) / 10)).astype("<i2").tobytes())
    words = shlex.split(command.replace("\\\n", ""))[1:]
    assert run([*words, "--size", "128x72", "--frames", "0-1"]) == 0
    for name in (words[index + 1].removeprefix("sdr:") for index, word in enumerate(words) if word == "-o"):
        with av.open(name) as file:
            assert file.streams.video[0].frames == 2


@pytest.mark.parametrize("text", blocks("motion.md", "toml"))
def test_an_example_of_motion_loads(text):
    table = tomllib.loads(text)
    scene = table if "layers" in table else {"layers": [{"kind": "text", "text": "A title", **table}]}
    assert load_scene({"version": 1} | scene).layers
