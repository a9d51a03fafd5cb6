import json
import re
from pathlib import Path

import render_farm
from render_farm.checks.advice.advise import all_codes
from render_farm.cli.main import run
from render_farm.layers.saver.checks.probe import VALIDATION_FIXES
from tests.checks.scenes import STATIC, dots, saver, words, write

PACKAGE = Path(render_farm.__file__).parent


def test_advice_fails_only_when_strict_and_unexpected(tmp_path, capsys):
    scene = saver(dots(motion=STATIC, trail={"length": 200}))
    path = write(tmp_path, scene)
    assert run(["check", path]) == 0
    assert re.search(r"trail-on-static at layers\[0\]\.trail: .*\n +fix: ", capsys.readouterr().out)
    assert run(["check", path, "--strict"]) == 1
    assert run(["check", path, "--strict", "--expect", "trail-on-static"]) == 0
    assert run(["check", write(tmp_path, scene | {"expect": ["trail-on-static"]}), "--strict"]) == 0


def test_an_invalid_scene_does_not_stop_the_rest(tmp_path, capsys):
    bad, good = write(tmp_path, saver(dots(0)), "bad"), write(tmp_path, saver(dots(), words(x=1)), "good")
    assert run(["check", bad, good, "--json"]) == 2
    printed = capsys.readouterr()
    first, second = json.loads(printed.out)["scenes"]
    assert not first["valid"] and "layers[0].count" in first["error"] and first["error"] in printed.err
    (advice,) = second["advisories"]
    (box,) = advice["boxes"]
    assert advice["code"] == "text-off-screen" and box["x"] < 1 < box["x"] + box["w"]


def test_a_warning_of_validation_is_advice_and_is_said_once(tmp_path, capsys):
    assert run(["check", write(tmp_path, saver(dots(colour="#fff"))), "--strict"]) == 1
    printed = capsys.readouterr()
    assert "unknown-property at layers[0].colour" in printed.out and "colour" not in printed.err


def test_every_warning_of_validation_has_a_fix():
    sources = (path.read_text("utf-8") for path in (PACKAGE / "layers" / "saver" / "model").glob("*.py"))
    codes = {
        code for source in sources for code in re.findall(r'Diagnostic\(\s*.*, "([a-z]+(?:-[a-z]+)+)"\s*\)', source)
    }
    assert codes == set(VALIDATION_FIXES)


def test_every_code_is_in_the_manual():
    manual = (PACKAGE.parent / "docs" / "checks.md").read_text("utf-8")
    assert [code for code in all_codes() if f"`{code}`" not in manual] == []
