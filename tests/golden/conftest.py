import json

import pytest

from render_farm.cli.main import run

SCENE = """version = 1
duration = 2
seed = 1
[vars]
logo = "logo.svg"
[[layers]]
kind = "fireworks"
cues = [{ burst = 1, svg = "${logo}", shell = "shape" }]
"""
LOGO = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><path fill="red" d="M0 0H9L4 8z"/></svg>'


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    """The current folder, with a scene, its asset, and a lock with reference frames in a folder of its own."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "show.toml").write_text(SCENE)
    (tmp_path / "logo.svg").write_text(LOGO)
    assert run(["golden", "record", "ci/g.lock", "show.toml", "--size", "160x90", "--count", "4", "--references"]) == 0
    capsys.readouterr()
    return tmp_path


@pytest.fixture
def checked(capsys):
    """Runs `golden check --json`, and gives the exit code and the first case."""

    def check(*options, lock="ci/g.lock"):
        capsys.readouterr()
        code = run(["golden", "check", lock, "--json", *options])
        return code, json.loads(capsys.readouterr().out)["cases"][0]

    return check
