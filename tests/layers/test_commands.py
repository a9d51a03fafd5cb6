import json
import tomllib

import jsonschema
import pytest

from render_farm.cli.main import run
from render_farm.scene.load import load_scene
from render_farm.scene.presets import preset_paths


def test_new_gives_a_scene_that_stands_alone_and_overwrites_nothing(tmp_path, capsys):
    path = tmp_path / "show" / "mine.toml"
    assert run(["new", "skyline", "-o", str(path)]) == 0
    ours, preset = load_scene(path), load_scene("skyline")
    assert (ours.digest, ours.asset_digests) == (preset.digest, preset.asset_digests)
    assert "#   max_lines = 1" in path.read_text("utf-8")
    path.write_text("edited")
    assert run(["new", "skyline", "-o", str(path)]) == 2
    assert path.read_text() == "edited"
    assert "--overwrite" in capsys.readouterr().err


def test_the_schema_takes_every_preset_and_refuses_a_slip(capsys):
    assert run(["schema"]) == 0
    validator = jsonschema.Draft202012Validator(json.loads(capsys.readouterr().out))
    for path in preset_paths().values():
        if path.suffix == ".toml":
            validator.validate(tomllib.loads(path.read_text("utf-8")))
    with pytest.raises(jsonschema.ValidationError):
        validator.validate({"version": 1, "layers": [{"kind": "text", "text": "a", "portrait": {"sise": 1}}]})
