import json

from PIL import Image, PngImagePlugin

from render_farm.cli.main import run
from render_farm.delivery.png import PROVENANCE_KEYWORD


def test_a_misspelt_command_gets_a_suggestion(capsys):
    assert run(["rendr"]) == 2
    assert capsys.readouterr().err == "error: there is no command 'rendr': did you mean 'render'?\n"


def test_check_escapes_control_codes_in_a_name(tmp_path, capsys):
    scene = tmp_path / "a\x1b[2J.toml"
    scene.write_text("[[")
    assert run(["check", str(scene)]) == 2
    message = capsys.readouterr().err
    assert "a\\x1b[2J.toml" in message
    assert "\x1b" not in message


def test_verify_escapes_control_codes_in_a_files_provenance(tmp_path, capsys):
    notes = PngImagePlugin.PngInfo()
    notes.add_text(PROVENANCE_KEYWORD.decode(), json.dumps({"renderer": "render-farm 1", "size": "\x1b[2J"}))
    Image.new("RGB", (8, 8)).save(tmp_path / "a.png", pnginfo=notes)
    assert run(["verify", str(tmp_path / "a.png")]) == 1
    report = capsys.readouterr().out
    assert "was rendered with \\x1b[2J" in report
    assert "\x1b" not in report
