"""Seeded damage to each kind of file that a user hands over, and the command that reads it."""

import copy
import io
import json
import random
import re
import tomllib
from pathlib import Path

import tomli_w
from fontTools import subset, ttLib
from PIL import Image

from render_farm.checks.golden.case import Subject
from render_farm.checks.golden.record import record
from render_farm.drawing.text.pinned_fonts import pinned_name, read_pinned
from render_farm.exact.hashes import digest
from scripts.random_scenes import artwork
from scripts.random_scenes.scenes import write_scene
from tests.drawing import test_bitmaps

NUMBERS = ["0", "-0", "-1", "1e-320", "1e-30", "1e-9", "1e9", "1e29", "-1e29", "1e308", "1e999", "nan", "inf", "9" * 20]
NUMBERS += ["9" * 400, "9" * 5000, "0.5", "4294967296", "1/0", ""]
WORDS = [
    "",
    " ",
    "\0",
    "\n",
    "\x1b[2J",
    "../x",
    ".",
    "${x}",
    "{",
    "%s",
    "#",
    "a" * 300,
    "\u202e",
    "\U0010ffff",
    "fireworks",
]
VALUES = [*WORDS, True, 0, -1, 2**63 - 1, 10**400, 1e-320, 1e308, -1e308, float("nan"), float("inf"), 0.5]
VALUES += [[], {}, [[]], [{}], [0], [0, 0], [1e308, 1e308], [[0, 0]], ["a"], {"a": 1}, {"type": []}, {"kind": {}}]

SVGS = sorted((Path(__file__).parents[1] / "layers" / "svgs").glob("*.svg"))
SMALL = ["--size", "33x17", "--at", "1"]
JOB = {
    "version": 1,
    "scenes": ["fireworks"],
    "outputs": ["out/{seed}-{size}.png"],
    "fps": 30,
    "at": 1,
    "set": {"exposure": 2},
    "matrix": {"seed": [1, 2], "size": ["16x16"]},
}


def in_bytes(rng, data):
    damaged = bytearray(data)
    for _ in range(rng.choice([1, 1, 3, 20])):
        at = rng.randrange(1 + rng.choice([len(damaged), min(len(damaged), 300)]))
        length = rng.choice([1, 2, 4])
        same_length = [rng.randbytes(length), b"\xff" * length, bytes(length)]
        damaged[at : at + length] = rng.choice([*same_length * 4, b"", damaged[at : at + 40] * 2])
    return bytes(damaged[: rng.randrange(len(damaged) + 1)] if rng.random() < 0.1 else damaged)


def in_numbers(rng, text):
    for _ in range(rng.randint(1, 3)):
        if numbers := list(re.finditer(r"(?<![\w#/.])-?\d+\.?\d*", text)):
            found = rng.choice(numbers)
            text = text[: found.start()] + rng.choice(NUMBERS) + text[found.end() :]
    return text


def in_text(rng, text):
    return in_bytes(rng, text.encode()) if rng.random() < 0.25 else in_numbers(rng, text).encode()


def places_in(node):
    for key in list(node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()):
        yield node, key
        yield from places_in(node[key])


def in_tree(rng, tree, values):
    tree = copy.deepcopy(tree)
    places = list(places_in(tree))
    (holder, key), (other_holder, other_key) = rng.choice(places), rng.choice(places)
    if rng.random() < 0.15:
        del holder[key]
    else:
        holder[key] = copy.deepcopy(other_holder[other_key] if rng.random() < 0.15 else rng.choice(values))
    return tree


def in_toml(rng, tree):
    return (
        in_text(rng, tomli_w.dumps(tree)) if rng.random() < 0.3 else tomli_w.dumps(in_tree(rng, tree, VALUES)).encode()
    )


def scene_of(folder, **layer):
    (folder / "scene.toml").write_text(tomli_w.dumps({"version": 1, "layers": [layer]}), "utf-8")
    return ["hash", str(folder / "scene.toml"), *SMALL]


def toml_scene(rng, folder):
    path = folder / write_scene(folder, 4 * rng.randrange(1000) + rng.choice([0, 2, 3])).scene
    path.write_bytes(in_toml(rng, tomllib.loads(path.read_text("utf-8"))))
    return ["hash", str(path), *SMALL]


def json_scene(rng, folder):
    path = folder / write_scene(folder, 4 * rng.randrange(1000) + 1).scene
    text = path.read_text("utf-8")
    tree = in_tree(rng, json.loads(text), [*VALUES, None, "\ud800"])
    path.write_bytes(in_text(rng, text) if rng.random() < 0.3 else json.dumps(tree).encode())
    return ["hash", str(path), *SMALL]


def path_data(rng, folder):
    path = in_text(rng, re.sub("([A-Z])", r" \1 ", artwork.path_data(rng, 0.6))).decode("latin-1")
    sprite = {"kind": "polygon", "radius": [0.4, 0.4], "color": "#fff", "path": path}
    sprite |= rng.choice([{}, {"stroke": {"color": "#f00", "width": 0.1}}])
    layers = [{"count": 1, "sprite": sprite, "motion": {"type": "static"}}]
    return scene_of(folder, kind="saver", scene={"schemaVersion": 1, "id": "a", "label": "a", "layers": layers})


def svg(rng, folder):
    text = rng.choice(SVGS).read_text("utf-8") if rng.random() < 0.5 else artwork.svg(rng)
    (folder / "a.svg").write_bytes(in_text(rng, text))
    if rng.random() < 0.25:
        cue = {"burst": 0.5, "svg": "a.svg", "shell": rng.choice(["glyph", "shape"])}
        return scene_of(folder, kind="fireworks", cues=[cue])
    return scene_of(folder, kind="svg", file="a.svg", trim=rng.random() < 0.5, on_dark=rng.random() < 0.3)


def image(rng, folder):
    picture = Image.open(io.BytesIO(artwork.png(rng))).convert("RGB")
    kind = rng.choice(["png", "jpeg", "webp", "gif", "bmp", "tiff", "avif", "heic", "deep png", "deep tiff"])
    profile = test_bitmaps.icc_profile("P3", test_bitmaps.DISPLAY_P3)
    if kind.startswith("deep"):
        picture, kind, profile = picture.convert("L").convert("I;16"), kind[5:], None
    data = test_bitmaps.saved(picture, kind, exif=Image.Exif().tobytes(), icc_profile=profile)
    (folder / "a.img").write_bytes(in_bytes(rng, data))
    return scene_of(folder, kind=rng.choice(["image", "svg"]), file="a.img")


def font(rng, folder):
    if not (whole := folder / "whole.ttf").exists():
        face = ttLib.TTFont(io.BytesIO(read_pinned(pinned_name("mono", italic=False)).data))
        cutter = subset.Subsetter(subset.Options(layout_features=["kern", "mark"]))
        cutter.populate(text="Agé 8")
        cutter.subset(face)
        face.save(whole)
    face = ttLib.TTFont(whole)
    face.flavor = rng.choice([None, None, "woff", "woff2"])
    face.save(file := io.BytesIO())
    (folder / "a.ttf").write_bytes(in_bytes(rng, file.getvalue()))
    if rng.random() < 0.3:
        return scene_of(folder, kind="fireworks", cues=[{"burst": 0.5, "text": "Agé 8", "font_file": "a.ttf"}])
    return scene_of(folder, kind="text", text="Agé 8", fonts=["a.ttf"], outline=rng.choice([0.0, 0.1]))


def lock(rng, folder):
    if not (whole := folder / "whole.lock").exists():
        record(whole, [Subject("fireworks", size="16x16", at="1", seed=3, set=("exposure=3",))])
    text = whole.read_text("utf-8")
    if rng.random() < 0.3:
        data = in_text(rng, text)
    else:  # As a script might edit it, with each line's check made good.
        lines = text.splitlines()
        number = rng.choice([2, rng.randrange(2, len(lines) - 2)])
        line = lines[number].rpartition(" #")[0].strip()
        if number == 2:
            line = f"case {json.dumps(in_tree(rng, json.loads(line.removeprefix('case ')), VALUES))}"
        else:
            line = in_text(rng, line).decode("latin-1").strip()
        lines[number] = f"{line} #{digest([line.encode()])[:4]}"
        data = "\n".join(lines).encode()
    (folder / "a.lock").write_bytes(data)
    return ["golden", "check", str(folder / "a.lock")]


def job(rng, folder):
    (folder / "job.toml").write_bytes(in_toml(rng, JOB))
    return ["batch", str(folder / "job.toml"), "--dry-run", "--workers", "1"]


def override(rng, folder):
    path = folder / write_scene(folder, rng.randrange(4000)).scene
    node = (json.loads if path.suffix == ".json" else tomllib.loads)(path.read_text("utf-8"))
    steps = []
    while isinstance(node, dict | list) and node and (not steps or rng.random() < 0.85):
        steps.append(rng.choice(list(node) if isinstance(node, dict) else range(len(node))))
        node = node[steps[-1]]
    if rng.random() < 0.2:
        steps.append(rng.choice(NUMBERS + WORDS))
    value = rng.choice([*NUMBERS, *WORDS, "[" * 3000, "[]", "{}", "null", "2027-01-01", "\udcff", '"\\ud800"'])
    return ["hash", str(path), *SMALL, "--set", f"{'.'.join(map(str, steps))}={value}"]


MANGLERS = {each.__name__: each for each in (toml_scene, json_scene, path_data, svg, image, font, lock, job, override)}


def mangled(kind, seed, folder):
    """Writes damaged files into `folder`, and gives the command line that reads them."""
    return MANGLERS[kind](random.Random(seed), folder)
