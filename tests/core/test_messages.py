from render_farm.cli.main import run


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
