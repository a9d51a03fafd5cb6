"""A path belongs to whoever wrote it, and nothing that is given is ignored."""

import json
import pickle

import pytest
from click.testing import CliRunner

from render_farm import InputError, load_batch, load_scene
from render_farm.cli.inspect import command as inspect
from tests.layers.conftest import SQUARE

TWO_LOGOS = """
vars = { client = "white.svg" }
layers = [{ kind = "svg", file = "brand.svg" }, { kind = "svg", file = "${client}" }]
"""
OURS, THEIRS = SQUARE.format("#e8590c").encode(), SQUARE.format("#00f").encode()


@pytest.fixture
def elsewhere(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere" / "brand.svg").write_bytes(THEIRS)
    return tmp_path / "elsewhere"


def files(layers):
    return [layer.file.data for layer in layers]


@pytest.mark.parametrize("edit", ["vars.client=brand.svg", "layers[1].file=brand.svg", 'vars={client="brand.svg"}'])
def test_set_swaps_only_its_own_file(load, elsewhere, edit):
    scene = pickle.loads(pickle.dumps(load(TWO_LOGOS, edit, folder=elsewhere)))
    assert files(scene.layers) == [OURS, THEIRS]
    assert sorted(asset.data for asset in scene.assets.values()) == sorted([OURS, THEIRS])
    assert scene.digest != load(TWO_LOGOS, edit, folder=elsewhere.parent).digest


def test_a_name_that_is_set_as_text_moves_no_file(load, elsewhere):
    scene = load(TWO_LOGOS, "description=brand.svg", folder=elsewhere)
    assert files(scene.layers)[0] == OURS


def test_an_include_keeps_its_own_files_and_each_is_listed(load, tmp_path, elsewhere):
    (elsewhere / "inner.toml").write_text(f"version = 1{TWO_LOGOS}")
    scene = load('[[layers]]\nkind = "scene"\nfile = "elsewhere/inner.toml"\nvars = { client = "brand.svg" }')
    assert files(scene.layers[0].layers_for((16, 9))) == [THEIRS, OURS]
    assert {OURS, THEIRS} <= {asset.data for asset in scene.assets.values()}


def test_a_row_swaps_only_its_own_file(load, elsewhere):
    load(TWO_LOGOS)
    (elsewhere / "rows.csv").write_text("client\nbrand.svg\n")
    job = 'version = 1\nscenes = ["../scene.toml"]\nrows = "rows.csv"\noutputs = ["{row}.png"]\nat = 0'
    (elsewhere / "job.toml").write_text(job)
    (variant,) = load_batch(elsewhere / "job.toml").variants
    assert files(variant.scene(load_scene).layers) == [OURS, THEIRS]


def test_a_saver_file_from_elsewhere_finds_the_fonts_beside_it(load, elsewhere):
    from render_farm.drawing.text.pinned_fonts import EMOJI, read_pinned

    (elsewhere / "own.ttf").write_bytes(read_pinned(EMOJI).data)
    dot = {"count": 1, "sprite": {"kind": "emoji", "glyphs": ["\u2b50"]}, "motion": {"type": "static"}}
    document = {"schemaVersion": 1, "id": "a", "label": "A", "fonts": ["own.ttf"], "layers": [dot]}
    (elsewhere / "a.json").write_text(json.dumps(document))
    assert "own.ttf" in load('[[layers]]\nkind = "saver"\nfile = "b.json"', "file=a.json", folder=elsewhere).assets


def test_set_reaches_a_lone_layer_whose_own_value_would_hide_the_scenes(load):
    assert load('[[layers]]\nkind = "fireworks"\nseed = 3', "seed=5").layers[0].seed == 5


def test_set_text_serves_as_any_other(load):
    written = load('[[layers]]\nkind = "text"\ntext = "a"\nanchor = "top"\ncolor = "#f00"')
    assert load("[[layers]]", "kind=text", "text=a", "anchor=top", "color=#f00").digest == written.digest


def test_an_option_that_no_layer_takes_is_reported(load, caplog, tmp_path):
    load(TWO_LOGOS, headroom_stops=2)
    assert "--headroom changes nothing" in caplog.text


def test_inspect_never_replaces_the_scenes_picture(load, tmp_path):
    from PIL import Image

    Image.new("RGB", (2, 2)).save(tmp_path / "logo.png")
    load('[[layers]]\nkind = "image"\nfile = "logo.png"')
    arguments = [str(tmp_path / "scene.toml"), "--false-color", str(tmp_path / "logo.png"), "-y"]
    with pytest.raises(InputError, match="is an input of this run"):
        CliRunner().invoke(inspect, arguments, catch_exceptions=False)


def test_a_files_name_implies_its_kind(load):
    assert load('[[layers]]\nfile = "brand.svg"').digest == load('[[layers]]\nkind = "svg"\nfile = "brand.svg"').digest
    with pytest.raises(InputError, match=r"has no kind, and the name 'a\.doc' implies none: choose from"):
        load('[[layers]]\nfile = "a.doc"')
