"""Runs a page's examples as a reader would, but small, and with stand-ins for the reader's own files."""

import functools
import re
import shlex
import tomllib
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import pillow_heif
from PIL import Image

import render_farm as rf
from render_farm.cli.main import cli, run
from render_farm.drawing.text.pinned_fonts import pinned_name, read_pinned
from render_farm.scene.load import SceneFile
from tests.delivery.support import ffmpeg
from tests.sound.songs import song
from tests.sound.support import wav

ROOT = Path(__file__).parents[2]
TEXT_LAYER = '[[layers]]\nkind = "text"\ntext = "A"\n'
SCENE = f"version = 1\nduration = 6\n{TEXT_LAYER}"
LOGO = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><path fill="red" d="M0 0H9L4 8z"/></svg>'
FILE_NAME = re.compile(
    r"(?<![\w/.:$#{}*-])[\w][\w/-]*\.(?:svg|png|jpg|heic|mp3|wav|mp4|mov|ttf|otf|woff2|json|toml|csv)\b"
)
# These need a cluster, a store or the reader's machine, take long, or repeat a job. Their options are checked.
NOT_RUN = re.compile(r"://|--watch|--plot|--from |\$|/usr/|examples/plugin|^doctor|^batch(?!.*--dry-run)|--adapter")


class Example(NamedTuple):
    line: int
    language: str
    text: str


def examples_of(page):
    text = page.read_text("utf-8")
    found = re.finditer(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    return [Example(text.count("\n", 0, match.start()) + 1, *match.groups()) for match in found]


def as_scene(text):
    """A whole scene from an excerpt of one, or None if it is some other file."""
    if text.startswith("[[layers.") or not (keys := tomllib.loads(text).keys()) & {*SceneFile.model_fields}:
        return None if text.startswith("[project") else f"{SCENE}{text}"
    if "scenes" in keys:
        return None
    return ("" if "version" in keys else "version = 1\n") + text + ("" if "layers" in keys else TEXT_LAYER)


def is_job(example):
    return example.language == "toml" and bool(re.search(r"^scenes = ", example.text, re.MULTILINE))


class Reader:
    """Works through one page in the current folder. A file that a command names is the page's nearest of its kind."""

    def __init__(self, page):
        self.examples, self.at, self.names = examples_of(page), 0, {"_rf": rf}

    def follow(self, example):
        self.at = example.line
        if example.language in ("sh", "console"):
            for line in example.text.replace("\\\n", " ").splitlines():
                if match := re.match(
                    r"(?:\$ )?render-farm (.*)" if example.language == "sh" else r"\$ render-farm (.*)", line
                ):
                    self._command(match[1], may_fail=example.language == "console")
        elif is_job(example):
            if "://" not in example.text:
                self._provide("job.toml")
                report = rf.run_batch("job.toml", rf.BatchOptions(workers=1, update=True))
                assert not report.failures
                assert not report.stopped_by, report.stopped_by
        elif example.language == "json" or (example.language == "toml" and as_scene(example.text)):
            self._provide(example.text)
            path = Path(f"example.{example.language}")
            path.write_text(example.text if example.language == "json" else as_scene(example.text), "utf-8")
            scene = rf.load_scene(path)
            assert list(rf.hashes(scene, rf.Picture(rf.Size(64, 36)), rf.Clip.select(1, at=scene.duration_s / 2)))
        elif example.language == "python" and "://" not in example.text:
            self._provide(re.sub(r"\b(render|join|verify|write_bytes)\(.*", "", example.text))
            code = re.sub(r"Size\(\d+, \d+\)", "Size(64, 36)", example.text)
            code = re.sub(r'frames="(\d+)-\d+"', lambda found: f'frames="{found[1]}-{int(found[1]) + 1}"', code)
            code = re.sub(r"\b(advise|screen_flashes|perceive)\((scene[^()]*)\)", _small_call, code)
            if re.search(r"(?<![\w.])layer\.file", code):  # An excerpt of a plug-in.
                logo = {"kind": "svg", "file": LOGO.encode()}
                self.names["layer"] = rf.load_scene({"version": 1, "layers": [logo]}).layers[0]
            exec(compile(code, f"line {example.line}", "exec"), self.names)

    def _command(self, line, may_fail):
        words = shlex.split(re.sub(r"\s+# .*", "", line))
        if NOT_RUN.search(" ".join(words)) or {"|", ">", "&"} & {*words}:
            command = functools.reduce(_subcommand, words[:2], cli)
            known = {name for option in command.params for name in (*option.opts, *option.secondary_opts)}
            assert {word for word in words if re.fullmatch(r"--?[a-z][\w-]*", word)} <= known, line
            return
        outputs = {
            words[at + 1] for at, word in enumerate(words) if word in ("-o", "--false-color", "--plot", "--junit")
        }
        self._provide(" ".join(word.replace("*", "one") for word in words if word not in outputs))
        words = [name for word in words for name in (map(str, Path().glob(word)) if "*" in word else [word])]
        assert run(_small(words)) in (0, may_fail or "*" in line), line

    def _nearest(self, fits):
        fitting = [example for example in self.examples if fits(example)]
        before = [example for example in fitting if example.line <= self.at]
        return next((example.text for example in [*before[::-1], *fitting]), None)

    def _provide(self, text):
        for name in FILE_NAME.findall(re.sub(r"^outputs = .*", "", text, flags=re.MULTILINE)):
            if not (path := Path(name)).exists() or path.stem == "job":
                path.parent.mkdir(parents=True, exist_ok=True)
                if written := self._text_of(path):
                    path.write_text(written, "utf-8")
                    self._provide(written)
                else:
                    _make_media(path)

    def _text_of(self, path):
        if path.stem == "job":
            return _small_job(self._nearest(is_job) or 'version = 1\nscenes = ["fireworks"]\noutputs = ["a.png"]\n')
        if path.suffix == ".toml":
            whole = self._nearest(lambda e: e.language == "toml" and e.text.startswith("version") and not is_job(e))
            return whole if whole and path.name not in whole and self._nearest(is_job) is None else SCENE
        if path.suffix == ".json":
            return _saver_scene()
        return (
            self._nearest(lambda example: example.language == "csv")
            if path.suffix == ".csv"
            else LOGO * (path.suffix == ".svg")
        )


def _subcommand(command, name):
    return command.get_command(click.Context(command), name) if isinstance(command, click.Group) else command


def _saver_scene():
    return next(e.text for e in examples_of(Path(__file__).with_name("release-0.1.0.md")) if e.language == "json")


def _make_media(path):
    if path.suffix == ".heic":
        pillow_heif.from_pillow(Image.new("RGB", (64, 64), "teal")).save(path)
    elif path.suffix in (".png", ".jpg"):
        Image.fromarray(np.random.default_rng(1).integers(0, 256, (18, 32, 3), np.uint8)).save(path)
    elif path.suffix in (".mp4", ".mov"):
        ffmpeg("-f", "lavfi", "-i", "testsrc=s=64x36:r=2:d=30", "-f", "lavfi", "-i", "sine=r=8000:d=30", path)
    elif path.suffix in (".mp3", ".wav"):
        ffmpeg("-i", wav(Path(".song.wav"), song(120, 0, 8, 8)), path)
    else:
        path.write_bytes(read_pinned(pinned_name("serif", False)).data)


def _shrunk(size):
    width, height = map(int, size.split("x"))
    return f"{64 * width // max(width, height) // 2 * 2}x{64 * height // max(width, height) // 2 * 2}"


def _small(words):
    """Tiny frames, and few of them."""
    words = [_shrunk(word) if re.fullmatch(r"\d+x\d+", word) else word for word in words]
    is_recording = words[:2] == ["golden", "record"] and len(words) > 3 and not words[3].startswith("-")
    if (is_recording or words[0] in ("render", "join", "hash", "inspect", "check")) and "--size" not in words:
        words += ["--size", "320x180" if "--sheet" in words else "64x36"]
    if not {"--count", "--fps", "--at", "--frames", "--sheet"} & {*words}:
        if is_recording:
            words += ["--count", "1"]
        elif "--target" in words or "--flash" in words:  # These need a real frame rate.
            at = words.index("--duration") if "--duration" in words else len(words)
            words[at : at + 2] = "--duration", "0.1"
            if "--poster-at" in words:
                words[words.index("--poster-at") + 1] = "0"
        elif words[0] in ("render", "join", "hash"):
            words += ["--fps", "1/2"]
    return words


def _small_call(call):
    size, clip = "_rf.Size(320, 180)", "_rf.Clip(range(2))"
    small = {"advise": f"size={size}", "perceive": f"size={size}", "screen_flashes": f"_rf.Picture({size}), {clip}"}
    return f"{call[1]}({call[2]}, {small[call[1]]})"


def _small_job(text):
    text = re.sub(r'"(\d+x\d+)"', lambda found: f'"{_shrunk(found[1])}"', text)
    text = re.sub(r"^(duration|\w+_at) = .*\n", "", text, flags=re.MULTILINE)
    size = "" if re.search(r"^size = ", text, re.MULTILINE) else 'size = "64x36"\n'
    return f"duration = 0.05\n{size}{text}"
