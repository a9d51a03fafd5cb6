import json
import os
import subprocess
import sys

import pytest

from render_farm.cli.main import run

TINY = ["--size", "64x36", "--frames", "50-51"]
HEAD = 'version = 1\n[[layers]]\nkind = "fireworks"\n'


def test_hash_prints_a_line_a_frame_and_names_the_adapter(device):
    done = subprocess.run(
        [sys.executable, "-m", "render_farm", "hash", "fireworks", *TINY], capture_output=True, text=True
    )
    assert [list(map(len, line.split())) for line in done.stdout.splitlines()] == [[2, 32, 32]] * 2
    assert done.stderr == f"adapter: {device.name}\n"


def test_no_help_waits_for_a_heavy_library():
    script = """
import sys
from render_farm.cli.main import cli, run
for command in [*cli.list_commands(None), "golden record", "golden check"]:
    assert run([*command.split(), "--help"]) == 0
    assert not {"numpy", "pydantic", "wgpu", "av", "rich"} & sys.modules.keys(), command
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_seed_and_set_change_the_hashes(capsys):
    outputs = set()
    for options in [], ["--seed", "2"], ["--set", "exposure=2.222"], ["--set", "layers[0].exposure=2.222"]:
        assert run(["hash", "fireworks", "--json", *TINY, *options]) == 0
        outputs.add(json.loads(capsys.readouterr().out.splitlines()[0])["pixel_hash"])
    assert len(outputs) == 3


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["hash", "firework"], 2, "did you mean 'fireworks'"),
        (["hash", "missing.toml"], 2, "cannot read missing.toml"),
        (["hash", "fireworks", "--frames", "9-3"], 2, "empty range"),
        (["hash", "fireworks", "--size", "0x10"], 2, "each side"),
        (["hash", "fireworks", "--seed", "-1"], 2, "seed -1"),
        (["hash", "fireworks", "--set", "palette=['#12345']"], 2, "layers[0].palette[0]: '#12345' is not a colour"),
        (["hash", "fireworks", "--set", "exposur=2"], 2, "did you mean 'exposure'"),
        (["hash", "fireworks", "--set", "exposure=9"], 2, "layers[0].exposure"),
        (["render", "-o", "a.png"], 2, "missing argument 'SCENE'"),
        (["render", "--sheet", "seeds:4", "-o", "a.png"], 2, "missing argument 'SCENE'"),
        (["hash", "fireworks", "--sise", "8x8"], 2, "--sise"),
        (["hash", "fireworks", "--adapter", "abacus"], 3, "no adapter matches 'abacus'"),
    ],
)
def test_bad_input_gets_one_line_and_its_exit_code(arguments, code, words, capsys):
    assert run(arguments) == code
    printed = capsys.readouterr()
    assert printed.out == ""
    (line,) = printed.err.splitlines()
    assert words in line


def test_a_bare_sheet_option_may_come_before_the_scene(tmp_path):
    options = ["--size", "320x180", "--duration", "0.5", "-o"]
    assert run(["render", "--sheet", "fireworks", *options, str(tmp_path / "before.png")]) == 0
    assert run(["render", "fireworks", "--sheet", *options, str(tmp_path / "after.png")]) == 0
    assert (tmp_path / "before.png").read_bytes() == (tmp_path / "after.png").read_bytes()


def test_a_machine_without_an_adapter_says_what_to_install():
    no_drivers = {"VK_ICD_FILENAMES": "none", "VK_DRIVER_FILES": "none", "__EGL_VENDOR_LIBRARY_FILENAMES": "none"}
    command = [sys.executable, "-m", "render_farm", "hash", "fireworks"]
    done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, **no_drivers})
    assert done.returncode == 3
    (line,) = done.stderr.splitlines()
    assert "mesa-vulkan-drivers" in line


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_a_scene_saved_on_another_system_gives_the_same_frames(tmp_path, capsys, ending):
    (tmp_path / "clean.toml").write_text(HEAD)
    (tmp_path / "Fête 1.TOML").write_bytes(b"\xef\xbb\xbf" + HEAD.replace("\n", ending).encode())
    printed = []
    for name in "clean.toml", "Fête 1.TOML":
        assert run(["hash", str(tmp_path / name), *TINY]) == 0
        printed.append(capsys.readouterr().out)
    assert printed[0] == printed[1]


@pytest.mark.parametrize(("name", "text"), [("a.toml", "version = 1\ndescription = “a”"), ("a.json", '{\n"id": “a”}')])
def test_a_curly_quote_is_named(tmp_path, capsys, name, text):
    (tmp_path / name).write_text(text, "utf-8")
    assert run(["hash", str(tmp_path / name)]) == 2
    assert "U+201C LEFT DOUBLE QUOTATION MARK" in capsys.readouterr().err


def test_presets_are_listed_with_descriptions(capsys):
    assert run(["presets", "--json"]) == 0
    listed = {preset["name"]: preset["description"] for preset in json.loads(capsys.readouterr().out)}
    assert "fireworks" in listed
    assert all(listed.values())


def test_doctor_finds_the_chosen_adapter_exact(device, capsys):
    assert run(["doctor", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["chosen"] == device.name
    assert {"name": device.name, "fault": None} in report["adapters"]
    assert all(report["encoders"].values())
