"""The rules of docs/files.md: nothing of a user's is lost, and no file claims a key that it does not have."""

import json
import os
import random
import shlex
import shutil
import subprocess
import sys
import threading
import wave
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image

from render_farm import Clip, Delivery, InputError, Music, Picture, SceneOptions, Size, encode, load_scene, render
from render_farm.checks.verify.file import verify
from render_farm.cli import authoring
from render_farm.cli.main import run
from render_farm.core.files import checksum_of
from render_farm.farm import keys
from tests.batch.conftest import in_process  # noqa: F401

TINY = Picture(Size(32, 32))
SCENE = 'version = 1\nduration = 2\nseed = {}\n[[layers]]\nkind = "image"\nfile = "2027.png"\n'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    picture("2027.png")
    Path("s.toml").write_text(SCENE.format(1))


def picture(name, colour="red"):
    Image.new("RGB", (8, 8), colour).save(name, "PNG")


def tone(name, value):
    with wave.open(name, "wb") as music:
        music.setparams((1, 2, 8000, 0, "NONE", ""))
        music.writeframes(bytes([value]) * 40000)


def cli(words):
    """`render` of four frames, unless told otherwise."""
    return run(["render", "s.toml", "--size", "32x32", "--fps", "2", *shlex.split(words)])


def visible():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file() and "/." not in f"/{path}"}


def watch(monkeypatch, words, *saves):
    """Does each of `saves` when the command is idle, and then interrupts it."""
    steps = iter([step for save in saves for step in (save, lambda: None)])

    def interrupt():
        raise KeyboardInterrupt

    monkeypatch.setattr(authoring, "time", SimpleNamespace(sleep=lambda _: next(steps, interrupt)()))
    return cli(f"--watch {words}")


def save_scene(seed):
    return lambda: Path("s.toml").write_text(SCENE.format(seed))


def add_sound(name):
    command = f"ffmpeg -v error -i {name} -f lavfi -i sine -shortest -c:v copy -y edit.mp4"
    subprocess.run(command.split(), check=True)
    Path("edit.mp4").replace(name)


CHANGES = {
    "nothing": lambda name: None,
    "emptied": lambda name: Path(name).write_bytes(b""),
    "cut short": lambda name: Path(name).write_bytes(Path(name).read_bytes()[:-30]),
    "another render": lambda name: cli(f"-o {name} --seed 9 --update"),
    "edited": lambda name: add_sound(name) if name.endswith("mp4") else picture(name),
    "added to": lambda name: Path(name).write_bytes(Path(name).read_bytes() + b"\0\0\0\x0cfreenote"),
}


@pytest.mark.parametrize("name", ["a.png", "a.exr", "a.mp4"])
def test_the_table_of_rules(name):
    least_needed = {"another render": 1, "edited": 2, "added to": 2}
    assert cli(f"-o {name}") == 0
    ours = Path(name).read_bytes()
    for change, make in CHANGES.items():
        make(name)
        before, inode = Path(name).read_bytes(), Path(name).stat().st_ino
        *refused, allowed = ["", "--update", "--overwrite"][: least_needed.get(change, 0) + 1]
        for flag in refused:
            assert (cli(f"-o {name} {flag}"), Path(name).read_bytes()) == (2, before), change
        assert (cli(f"-o {name} {allowed}"), Path(name).read_bytes()) == (0, ours), change
        assert (Path(name).stat().st_ino == inode) == (change == "nothing")


def test_a_retake_touches_nothing_outside_its_frames():
    cli("-o ##.png")
    before = visible()
    assert cli("-o ##.png --frames 1-2 --seed 2 -y") == cli("-o ##.png --frames 7-8 --seed 3") == 0
    render(load_scene("s.toml", SceneOptions(seed=4)), "##.png", TINY, Clip(range(2), Fraction(2)), overwrite=True)
    after = visible()
    assert {name for name in before if before[name] != after[name]} == {"00.png", "01.png", "02.png"}
    assert {"07.png", "08.png"} < after.keys()


def test_only_our_own_frames_beyond_a_whole_clip_are_deleted(capsys):
    assert cli("-o ####.png") == cli("-o 1999.png") == cli("-o 3###.png") == 0
    picture("2024.png")
    picture("0003.png")
    before = visible()
    assert cli("-o ####.png --duration 1") == 0 and visible() == before
    capsys.readouterr()
    assert cli("-o ####.png --duration 1 -y") == 0
    assert before.keys() - visible().keys() == {"0002.png"}
    said = capsys.readouterr().err
    assert "deleted our frames beyond the ends of ####.png: 0002.png" in said
    assert "warning: ####.png also fits files that are not of this clip" in said


def test_an_input_is_never_replaced_or_deleted(capsys):
    Path("link.png").symlink_to("2027.png")
    cli("-o f/##.png")
    before = visible()
    for words in ("-o 2027.png", "-o link.png", "-o 2027.png --sheet time:1", "-o ####.png --frames 2027"):
        assert cli(f"{words} -y") == 2 and "is an input" in capsys.readouterr().err
    assert visible() == before
    assert cli("-o f/##.png -y --duration 1 --set file=f/03.png") == 0
    assert sorted(path.stem for path in Path("f").glob("*.png")) == ["00", "01", "03"]


def test_frames_of_a_pattern_of_another_width_are_not_deleted():
    assert cli("-o ##.png --first-frame 98") == cli("-o ###.png --update") == 0
    assert {"99.png", "100.png", "101.png"} < visible().keys()


def test_footage_and_sounds_are_inputs_and_a_played_sequence_gains_no_frame(capsys):
    tone("m.wav", 1)
    assert cli("-o f/##.png -o sdr:in.mp4 -o song.webm --audio m.wav") == 0
    layers = "".join(f'[[layers]]\nkind = "video"\nfile = "{name}"\n' for name in ("in.mp4", "f/##.png"))
    Path("s.toml").write_text(f'version = 1\nduration = 2\n[[sounds]]\nfile = "song.webm"\n{layers}')
    os.link("in.mp4", "hard.webm")
    Path("next.png").symlink_to("f/04.png")
    before = visible()
    for output in (
        "in.mp4",
        "hard.webm",
        "song.webm",
        "f/01.png",
        "f/04.png",
        "next.png",
        "f/%02d.png --first-frame 4",
    ):
        for flag in ("", "--update", "--overwrite"):
            assert cli(f"-o {output} {flag}") == 2 and "is an input" in capsys.readouterr().err, output
    assert visible() == before and cli("-o f/poster.png") == 0


@pytest.mark.parametrize(("other", "target"), [("a.png", "a.png"), ("##.png", "01.png")])
def test_outputs_that_a_link_makes_one_file_are_refused(capsys, other, target):
    Path("b.png").symlink_to(target)
    assert cli(f"-o {other} -o b.png -y") == 2 and "would write the same file" in capsys.readouterr().err


def test_a_read_only_manifest_is_named_before_any_drawing(capsys, monkeypatch):
    assert cli("-o a.png") == 0
    monkeypatch.setattr(os, "access", lambda path, mode: Path(path).name != ".render-farm.jsonl")  # Root may write all.
    assert cli("-o b.png") == 2 and "cannot write .render-farm.jsonl" in capsys.readouterr().err


def test_watch_replaces_only_what_it_wrote(monkeypatch):
    cli("-o ##.png --frames 2-3")
    before = visible()
    watch(monkeypatch, "-o ##.png --frames 0-1", save_scene(2))
    assert verify("00.png").provenance["seed"] == 2
    assert all(Path(name).read_bytes() == before[name] for name in ("02.png", "03.png"))
    watch(monkeypatch, "-o a.png -y", lambda: (picture("a.png"), save_scene(3)()))
    assert Path("a.png").read_bytes() == before["2027.png"]


def test_a_file_saved_during_the_run_stays():
    with pytest.raises(InputError, match="not ours"):
        render(load_scene("s.toml"), "a.mp4", TINY, Clip(range(2)), progress=lambda *_: picture("a.mp4"))
    assert Path("a.mp4").read_bytes() == Path("2027.png").read_bytes()


def test_replacing_an_output_follows_its_link_and_keeps_its_mode():
    Path("www").mkdir()
    Path("a.png").symlink_to("www/hero.png")
    assert cli("-o a.png") == 0
    Path("www/hero.png").chmod(0o640)
    assert cli("-o a.png --seed 2 --update") == 0
    assert Path("a.png").is_symlink() and Path("www/hero.png").stat().st_mode & 0o777 == 0o640
    assert verify("www/hero.png").provenance["seed"] == 2


@pytest.mark.parametrize(("frames", "is_refused"), [(range(2, 6), True), (range(4, 6), False)])
def test_renders_into_one_pattern_wait_only_where_they_overlap(frames, is_refused):
    errors, ended_first = [], []

    def second():
        try:
            render(load_scene("s.toml", SceneOptions(seed=2)), "%02d.png", TINY, Clip(frames))
        except InputError as error:
            errors.append(error)

    def start_second(done, total):
        if done == 1:
            thread.start()
            thread.join(0.5 if is_refused else 60)
            ended_first.append(not thread.is_alive())

    thread = threading.Thread(target=second)
    render(load_scene("s.toml"), "##.png", TINY, Clip(range(4)), progress=start_second)
    thread.join()
    assert (bool(errors), ended_first) == (is_refused, [not is_refused])
    assert [verify(name).provenance["seed"] for name in sorted(Path().glob("0*"))] == [1] * 4 + [2, 2] * (
        not is_refused
    )
    assert [path.name for path in Path().glob(".*")] == [".render-farm.jsonl"]


def test_an_upgrade_redoes_a_file_only_if_its_bytes_may_differ(monkeypatch):
    cli("-o a.png")
    monkeypatch.setattr("render_farm.farm.job.VERSION", "9.9")
    monkeypatch.setattr(keys, "code_digest", lambda: "other")
    assert cli("-o a.png") == 0 and "9.9" not in verify("a.png").provenance["renderer"]
    plugged = property(lambda _: {"a": "b"}, lambda *_: None)
    changes = [("job.PICTURE_VERSION", 99), ("keys._version", str), ("footage.SceneFootage.plugin_digests", plugged)]
    for name, value in changes:
        with monkeypatch.context() as upgraded:
            upgraded.setattr(f"render_farm.farm.{name}", value)
            assert cli("-o a.png") == 2, name


def test_files_in_a_manifest_of_the_first_release_are_ours():
    for number in range(6):
        picture(name := f"{number:02}.png", (number, 0, 0))
        with Path(".render-farm.jsonl").open("a") as manifest:
            manifest.write("\n" + json.dumps([name, f"{number:032x}", checksum_of(Path(name))]))
    assert (cli("-o ##.png"), cli("-o ##.png --update")) == (2, 0)
    assert len(list(Path().glob("0*.png"))) == 4


def test_music_replaced_during_a_run_never_passes_for_the_original():
    tone("m.wav", 9)
    arguments = TINY, Clip(range(2)), Delivery(music=Music(Path("m.wav")))
    render(load_scene("s.toml"), "right.mp4", *arguments)
    try:
        render(load_scene("s.toml"), "a.mp4", *arguments, progress=lambda *_: tone("m.wav", 40))
    except InputError as error:
        assert "changed during the run" in str(error)
    tone("m.wav", 9)
    render(load_scene("s.toml"), "a.mp4", *arguments)
    assert Path("a.mp4").read_bytes() == Path("right.mp4").read_bytes()


def test_a_frame_replaced_during_an_encode_is_noticed():
    cli("-o f/##.exr")
    with pytest.raises(InputError, match=r"03\.exr changed during the run"):
        encode("f", "a.mp4", progress=lambda *_: shutil.copy("f/00.exr", "f/03.exr"))
    assert not Path("a.mp4").exists()


def test_a_pictures_range_is_drawn_or_refused():
    for given, name in (("sdr", "a.exr"), ("hdr", "a.png")):
        render(load_scene("s.toml"), name, Picture(Size(32, 32), given))
        assert verify(name).provenance["range"] == given
    render(load_scene("s.toml"), "b.png", TINY)
    assert verify("b.png").provenance["range"] == "sdr"
    with pytest.raises(InputError, match="range is sdr"):
        render(load_scene("s.toml"), "c.png", Picture(Size(32, 32), "sdr"), range="hdr")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("render s.toml -o a.mp4 --seed 1 --seed=2", "--seed is given more than once"),
        ("render s.toml -o a.mp4 --dither --no-dither", "--dither is given more than once"),
        ("golden check a.lock --junit a --junit b", "--junit is given more than once"),
        ("new -o s3://bucket/a.toml", "only a render's outputs may be addresses"),
        ("hash s.toml --shutter-samples 4", "needs --shutter"),
    ],
)
def test_an_option_that_would_be_dropped_is_refused(capsys, words, message):
    assert run(words.split()) == 2 and message in capsys.readouterr().err


@pytest.mark.parametrize("words", ["render s.toml --size 32x32 --fps 1 -o a.mp4", "batch job.toml --workers 1"])
def test_commands_work_with_standard_error_closed(words):
    Path("job.toml").write_text('version = 1\nscenes = ["s.toml"]\noutputs = ["a.mp4"]\nsize = "32x32"\nfps = 1')
    command = ["sh", "-c", '"$@" 2>&-', "sh", sys.executable, "-m", "render_farm", *words.split()]
    done = subprocess.run(command, stdout=subprocess.PIPE, env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)})
    assert done.returncode == 0 and b"adapter" not in done.stdout and not verify("a.mp4").faults


@pytest.mark.parametrize("seed", range(3))
def test_random_runs_lose_nothing_of_the_users(seed, monkeypatch, in_process):  # noqa: F811
    chance = random.Random(seed)
    cli("-o f/##.exr")
    names = ["2024.png", "0001.png", "0005.png", "a.png", "a.mp4", "f/01.exr", "f/09.exr", "report.html", "g.lock"]
    users = {"2027.png": Path("2027.png").read_bytes()}
    succeeded = set()
    for step in range(40):
        if chance.random() < 0.3:  # The user saves a file of their own, or adds to one of ours.
            path = Path(chance.choice(names))
            old = path.read_bytes() if path.exists() and chance.random() < 0.5 else b""
            path.write_bytes(users.setdefault(str(path), old + b"\0\0\0\x0cfree%04d" % step))
        kind = chance.choice(["render", "retake", "watch", "batch", "encode", "record"])
        flag = chance.choice(["", "--update", "--update", "-y"])
        output = chance.choice(["####.png", "####.png", "a.png", "a.mp4", "2027.png", "f/##.exr"])
        frames = range(first := chance.randrange(1, 6), first + 2) if kind == "retake" else range(chance.choice([2, 6]))
        clip = f"--frames {frames[0]}-{frames[-1]}" if kind == "retake" else f"--duration {len(frames) / 2}"
        if kind == "batch":
            settings = f'size = "32x32"\nfps = 2\nduration = {len(frames) / 2}\nseed = {step % 2}'
            Path("job.toml").write_text(f'version = 1\nscenes = ["s.toml"]\noutputs = ["{output}"]\n{settings}')
            code = run(f"batch job.toml --workers 1 --report {chance.choice('.r')} {flag}".split())
        elif kind == "encode":
            frames, output = range(2), output.replace("2027", "2024")  # It does not read the scene's image.
            code = run(f"encode f --frames 0-1 -o {output} {flag}".split())
        elif kind == "record":
            flag, code = "", run(f"golden record {chance.choice('gh')}.lock s.toml --size 32x32".split())
        elif kind == "watch":
            code = watch(monkeypatch, f"-o {output} {clip} {flag}", save_scene(step)) - 130
        else:
            code = cli(f"-o {output} {clip} {flag} --seed {step % 2}")
        succeeded |= {kind} if code == 0 else set()
        named = {output.replace("####", f"{n:04}").replace("##", f"{n:02}") for n in frames} - {"2027.png"}
        now = visible()
        lost = {name for name, data in users.items() if now.get(name) != data}
        assert lost <= (named if flag == "-y" else set()), (step, kind, output, flag)
        users = {name: data for name, data in users.items() if name not in lost}
    assert len(succeeded) >= 5
