"""The example plug-in, laid out as an installer would leave it, and used through the command line."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from render_farm import load_scene
from render_farm.core.registry import registered
from render_farm.gpu.adapters import list_adapters

ROOT = Path(__file__).parents[2]


@pytest.fixture
def site(tmp_path):
    site = shutil.copytree(ROOT / "examples" / "plugin", tmp_path / "site")
    project = tomllib.loads((site / "pyproject.toml").read_text())["project"]
    (info := site / "render_farm_points-1.0.dist-info").mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: 1.0\n")
    ((group, entries),) = project["entry-points"].items()
    (info / "entry_points.txt").write_text(f"[{group}]\npoints = {entries['points']}\n")
    return site


def python(site, *arguments):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(site), str(ROOT)])}
    return subprocess.run([sys.executable, *arguments], cwd=site, env=environment, capture_output=True, text=True)


def run(site, line):
    return python(site, "-m", "render_farm", *line.split())


def test_it_has_the_same_hashes_on_every_adapter_and_its_keys_work(site):
    script = """
import render_farm as rf, sys
for adapter in sys.argv[1:]:
    scene = rf.load_scene("scene.toml")
    frames = rf.hashes(scene, rf.Picture(rf.Size(96, 54)), rf.Clip.select(3, fps=1), adapter=adapter)
    print(*(frame.pixel_hash for frame in frames))
"""
    result = python(site, "-c", script, *(adapter.summary for adapter in list_adapters()))
    (line,) = set(result.stdout.splitlines())
    first, after_two_laps, keyed = line.split()
    assert first == after_two_laps != keyed


def test_it_is_checked_and_in_the_schema(site):
    report = json.loads(run(site, "check scene.toml --json --size 160x90 --duration 2").stdout)
    assert [item["code"] for item in report["scenes"][0]["advisories"]] == ["loop-seam"]
    assert "radius" in json.loads(run(site, "schema").stdout)["$defs"]["PointsLayer"]["properties"]
    assert "layers[0].file: scene.toml is not an .npz" in run(site, "check scene.toml --set file=scene.toml").stderr


def test_its_code_has_a_digest_and_ours_has_none(site):
    (site / "outer.toml").write_text('version = 1\nlayers = [{ kind = "scene", file = "scene.toml" }]')
    script = "import render_farm; print(render_farm.load_scene('outer.toml').plugin_digests['points'])"
    before = python(site, "-c", script).stdout
    (site / "render_farm_points" / "table.txt").write_text("1")
    assert len({before, python(site, "-c", script).stdout, ""}) == 3
    assert load_scene("skyline").plugin_digests == {}


def test_a_kind_that_cannot_be_imported_is_a_message_and_spoils_no_other(site):
    (site / "render_farm_points" / "__init__.py").write_text("import absent_library")
    assert "cannot load the model of the kind 'points': No module named" in run(site, "check scene.toml").stderr
    script = "import render_farm, sys; render_farm.load_scene('fireworks'); print(*sys.modules)"
    loaded = python(site, "-c", script).stdout.split()
    assert "render_farm.layers.fireworks" in loaded
    assert {"render_farm.layers.saver", "render_farm.layers.sparks", "render_farm.layers.text"}.isdisjoint(loaded)


def test_each_folder_of_layers_is_registered():
    folders = {path.parent.name for path in (ROOT / "render_farm" / "layers").glob("*/__init__.py")}
    assert folders <= {entry.module.rpartition(".")[2] for entry in registered().values()}


def test_an_option_sets_the_key_of_its_name_in_any_kind_that_has_one(site):
    script = (
        "import render_farm as rf; print(repr(rf.load_scene('scene.toml', rf.SceneOptions(headroom_stops=2)).layers))"
    )
    assert "--headroom changes nothing" in python(site, "-c", script).stderr
    source = site / "render_farm_points" / "__init__.py"
    source.write_text(source.read_text().replace("    kind: Literal", "    headroom: float = 0\n    kind: Literal"))
    result = python(site, "-c", script)
    assert ("headroom=2" in result.stdout, result.stderr) == (True, "")
