"""Bad input gets one line and the right exit code, before anything is made."""

import shlex

import pytest

from render_farm.cli.main import run


@pytest.mark.parametrize(
    ("arguments", "exit_code", "message"),
    [
        ("-o out/a.mp4 --size 641x360", 2, "even width and height"),
        ("-o out/a.mov --size 8x8", 2, "at least 16"),
        ("-o out/a.mp4 --frames 9-3", 2, "empty range"),
        ("-o out/a.mp4 --set 'palette=[\"#12\"]'", 2, "#12"),
        ("-o out/a.mp4 --fps 29.123456789", 2, "too fine"),
        ("-o out/a.avi", 2, "must end in one of"),
        ("-o hlg:out/a.png", 2, "takes sdr, pq"),
        ("-o out/####.mp4", 2, "one video"),
        ("-o out/##-##.png", 2, "more than one place"),
        ("-o out/a.exr --frames 0-9", 2, "put #### in its name"),
        ("-o out/a.mp4 -o sdr:out/../out/a.mp4", 2, "the same file"),
        ("-o out/%02d.png -o out/07.png", 2, "the same file"),
        ("-o out/a.png --poster-at 9999", 2, "outside the clip"),
        ("-o out/a.mp4 --transparent", 2, "no output can be transparent"),
        ("-o out/a.mp4 --peak 100", 2, "reference white"),
        ("-o out/a.png --peak 600", 2, "--peak was given, but it applies to none"),
        ("-o hlg:out/a.mp4 --display rec709", 2, "--display was given, but it applies to none"),
        ("-o out/a.mp4 --peak nan", 2, "reference white"),
        ("-o out/a.mp4 --crf 99", 2, "CRF"),
        ("-o out/a.mp4 --fade-in 1", 2, "needs audio"),
        ("-o out/a.mp4 --audio absent.wav", 2, "absent.wav"),
        ("-o out/a.png --audio absent.wav", 2, "no output is a video"),
        ("-o out/a.mp4 --target social --fps 120", 2, "23 to 60 fps"),
        ("-o file/a.mp4", 2, "cannot write"),
        ("-o folder.mp4 -y", 2, "not a file"),
        (f"-o {'n' * 300}.png", 2, "too long"),
        ("-o out/a.mp4 --adapter abacus", 3, "no adapter matches"),
    ],
)
def test_refused(tmp_path, monkeypatch, capsys, device, arguments, exit_code, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    (tmp_path / "folder.mp4").mkdir()
    assert run(["render", "fireworks", *shlex.split(arguments)]) == exit_code
    (line,) = [line for line in capsys.readouterr().err.splitlines() if not line.startswith("adapter:")]
    assert message in line
    assert sorted(path.name for path in tmp_path.iterdir()) == ["file", "folder.mp4"]
