import json
import tomllib

import imageio.v3 as iio
import jsonschema
import pytest

from render_farm.cli import authoring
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


FULL_FRAME = '[[layers]]\nkind = "svg"\nfile = "white.svg"\narea = "frame"\nfit = "stretch"\n'


def test_a_sheet_over_time_shows_each_part_of_the_clip(load, tmp_path):
    load(f"duration = 4\n{FULL_FRAME}start = 1\nend = 3")
    sheet = tmp_path / "sheet.png"
    assert (
        run(["render", str(tmp_path / "scene.toml"), "--sheet", "time:4", "--size", "218x109", "-o", str(sheet)]) == 0
    )
    pixels = iio.imread(sheet)[..., 0]
    assert pixels.shape == (158, 218)
    assert pixels[30::76, 50::106].tolist() == [[0, 255], [255, 0]]
    assert pixels[56:82].max() > 150  # The captions.


def test_a_cell_of_a_sheet_over_seeds_is_that_seeds_frame(tmp_path):
    common = ["render", "fireworks", "--at", "4", "-o"]
    assert run([*common, str(tmp_path / "a.png"), "--seed", "7", "--sheet", "seeds:2", "--size", "418x209"]) == 0
    assert run([*common, str(tmp_path / "b.png"), "--seed", "8", "--size", "200x100"]) == 0
    alone = iio.imread(tmp_path / "b.png")
    assert alone[..., :3].any()
    assert (iio.imread(tmp_path / "a.png")[6:106, 212:412] == alone).all()


@pytest.mark.parametrize(("sheet", "name"), [("often", "a.png"), ("time:0", "a.png"), ("time", "a.mov")])
def test_a_sheet_that_makes_no_sense_is_refused(tmp_path, sheet, name):
    assert run(["render", "fireworks", "--sheet", sheet, "-o", str(tmp_path / name)]) == 2
    assert not list(tmp_path.iterdir())


def test_watch_renders_each_save_and_outlives_a_faulty_one(load, tmp_path, monkeypatch, capsys):
    load(FULL_FRAME)
    art, output, seen = tmp_path / "white.svg", tmp_path / "a.png", []
    saves = ["<svg", art.read_text().replace("#fff", "#00f0ff")]

    def while_watching(*_):
        seen.append(iio.imread(output)[4, 4, :3].tolist())
        if not saves:
            raise KeyboardInterrupt
        art.write_text(saves.pop(0))

    monkeypatch.setattr(authoring.logger, "info", while_watching)
    assert (
        run(["render", str(tmp_path / "scene.toml"), "--watch", "--at", "0", "--size", "8x8", "-o", str(output)]) == 130
    )
    assert seen == [[255, 255, 255], [255, 255, 255], [0, 240, 255]]
    assert "white.svg: it is not well-formed" in capsys.readouterr().err
