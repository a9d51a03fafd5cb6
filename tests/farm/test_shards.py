"""One clip made in parts, in separate folders, and joined."""

import shutil
from pathlib import Path

import psutil
import pytest

from render_farm import Clip, InputError, Picture, Shard, Size, join, load_scene, render
from render_farm.cli.main import run
from tests.batch.support import files_in, write_tone


@pytest.fixture
def clip(tmp_path, monkeypatch):
    """Runs a command on the same clip of five chunks, in a folder of its own."""
    music = write_tone(tmp_path / "music.wav")
    options = f"fireworks --size 64x48 --fps 2 --duration 9 --audio {music} -o out/a.mp4 -o out/f/##.exr -o out/a.png"

    def in_folder(name, command, more=""):
        (tmp_path / name).mkdir(parents=True, exist_ok=True)
        monkeypatch.chdir(tmp_path / name)
        return run([command, *options.split(), *more.split()])

    return in_folder


def test_three_shards_in_three_folders_join_to_the_bytes_of_one_render(tmp_path, clip, capsys):
    assert clip("whole", "render") == 0
    assert clip("joined", "join") == 2 and "no folder such as a.mp4.shard-1-of-N" in capsys.readouterr().err
    assert clip("parts/1", "render", "--shard 1/3") == clip("parts/2", "render", "--shard 2/3 --seed 7") == 0
    assert clip("joined", "join", "--from ../parts") == 2
    said = capsys.readouterr().err
    assert "a.mp4: shard 2/3 is from another render" in said and "a.mp4: shard 3/3 is missing" in said
    assert "shard 1/3" not in said and not files_in(tmp_path / "joined")

    assert clip("parts/2", "render", "--shard 2/3") == clip("parts/3", "render", "--shard 3/3") == 0
    piece = next(Path("out/a.mp4.shard-3-of-3").iterdir())
    piece.write_bytes(piece.read_bytes()[::-1])
    assert clip("joined", "join", "--from ../parts") == 2
    assert "shard 3/3 is unfinished or damaged" in capsys.readouterr().err
    assert clip("parts/3", "render", "--shard 3/3") == clip("joined", "join", "--from ../parts") == 0
    assert files_in(tmp_path / "joined") == files_in(tmp_path / "whole")

    # As a CI system merges artifacts: into one folder, and without hidden files.
    for part in (tmp_path / "parts").iterdir():
        shutil.copytree(part, tmp_path / "merged", dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
    assert clip("merged", "join") == 0
    assert Path("out/a.mp4").read_bytes() == (tmp_path / "whole/out/a.mp4").read_bytes()
    capsys.readouterr()
    assert clip("merged", "render") == 0 and capsys.readouterr().out.count("up to date") == 3


def test_more_shards_than_chunks_and_a_users_file_in_the_way(tmp_path):
    what = load_scene("fireworks"), tmp_path / "a.mp4", Picture(Size(32, 32)), Clip(range(3))
    assert [render(*what, shard=Shard(number, 2))[0].written for number in (1, 2, 1)] == [1, 0, 0]
    (tmp_path / "a.mp4").write_text("precious")
    with pytest.raises(InputError, match="not ours"):
        join(*what)
    assert join(*what, overwrite=True)[0].written == 1


def test_memory_before_the_first_frame_does_not_grow_with_the_clip(tmp_path, monkeypatch):
    # A second thread would start in the middle of the day, and the test would wait for it to get there.
    monkeypatch.setattr("render_farm.farm.scheduler.local.core_count", lambda: 1)

    def stop(done, total):
        raise InterruptedError(psutil.Process().memory_info().rss)

    def held_bytes(seconds):
        pattern, clip = tmp_path / f"{seconds}/####.exr", Clip.select(seconds)
        with pytest.raises(InterruptedError) as stopped:
            render(load_scene("fireworks"), pattern, Picture(Size(16, 16)), clip, progress=stop)
        return stopped.value.args[0]

    held_bytes(1)
    short = held_bytes(2)
    assert held_bytes(24 * 3600) - short < 30e6
