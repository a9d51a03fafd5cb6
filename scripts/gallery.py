"""Renders the pictures of the README and the docs into docs/images: `make gallery`."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from render_farm import Clip, Picture, SceneOptions, Size, frames, list_presets, load_scene
from render_farm.exact.colour import linear_to_srgb
from render_farm.layers.fireworks.model.shell_design import stock_designs

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "images"
WIDE, TALL, SQUARE = Size(1920, 1080), Size(1080, 1920), Size(1080, 1080)

# Each shell's colour, and the age at which it looks most like itself.
SHELLS = {
    "peony": ("#ff2fd6", 0.5),
    "willow": ("#ffb347", 0.9),
    "ring": ("#42cfff", 0.5),
    "heart": ("#ff3b6b", 0.6),
    "star": ("#ffd040", 0.6),
    "chrysanthemum": ("#ff3040", 0.8),
    "palm": ("#ffb347", 0.95),
    "crossette": ("#40ff90", 0.8),
    "glitter": ("#3d5bff", 0.75),
}
GLARE = "glare={ strength = 0.5, threshold = 0.15 }"
NIGHT_AGES_S = {
    **dict.fromkeys(("peony", "pistil", "changing", "chrysanthemum", "crossette", "glitter", "ring", "heart"), 1.3),
    **{"brocade": 2.2, "kamuro": 3, "willow": 3.2, "palm": 1.8, "horsetail": 3.2, "crackle": 1.6, "strobe": 1.8},
    **{"comet": 1.2, "mine": 0.8, "fan": 1.1, "fountain": 2.5, "waterfall": 4},
}
NIGHT = ('look="night"', "smoke=true", "haze=true", "sky=true", "wind=3", "ambient=false")
POSTER_TIMES_S = {"explosion": 0.75, "sparks": 1.9, "fireworks": 0.9, "intro": 1.9, "launch": 11.3}
POSTER_TIMES_S |= {"finale": 10.2, "countdown": 12.2, "confetti": 1.6, "sting": 2.6, "assemble": 3.0, "milestone": 4.4}


def still(source: str, time_s: float, size: Size, *overrides: str) -> Image.Image:
    scene = load_scene(source, SceneOptions(overrides=overrides))
    (frame,) = frames(scene, Picture(size, "sdr"), Clip.select(1, at=time_s))
    return Image.fromarray(np.rint(255 * linear_to_srgb(frame.pixels[..., :3].clip(0, 1))).astype(np.uint8))


def labelled(image: Image.Image, label: str, height_px: int) -> Image.Image:
    small = image.resize((image.width * height_px // image.height, height_px), Image.Resampling.LANCZOS)
    ImageDraw.Draw(small).text(
        (10, height_px - 8),
        label,
        "#d8dae4",
        ImageFont.load_default(15),
        anchor="ld",
        stroke_width=2,
        stroke_fill="#101014",
    )
    return small


def save(name: str, rows: list[list[Image.Image]]) -> None:
    gap_px = 4
    width = max(sum(image.width + gap_px for image in row) for row in rows) - gap_px
    sheet = Image.new("RGB", (width, sum(row[0].height + gap_px for row in rows) - gap_px), "#202228")
    top = 0
    for row in rows:
        left = 0
        for image in row:
            sheet.paste(image, (left, top))
            left += image.width + gap_px
        top += row[0].height + gap_px
    sheet.save(FOLDER / f"{name}.jpg", quality=88, subsampling=0)


def in_rows(images: list[Image.Image], across: int) -> list[list[Image.Image]]:
    return [images[start : start + across] for start in range(0, len(images), across)]


def shell(label: str, keys: str, age_s: float, *overrides: str) -> Image.Image:
    cue = f"cues=[{{ burst = 1, apex = [0.5, 0.4], seed = 3, scale = 1.3, {keys} }}]"
    whole = still("fireworks", 1 + age_s, SQUARE, "ambient=false", cue, *overrides)
    return labelled(whole.crop((140, 90, 940, 890)), label, 400)


def night_shell(kind: str, age_s: float) -> Image.Image:
    from_ground = stock_designs()[kind].launch == "ground"
    cue = f"cues=[{{ burst = 4, apex = [0.5, {0.5 if from_ground else 0.42}], seed = {len(kind)}, shell = '{kind}' }}]"
    whole = still("fireworks", 4 + age_s, SQUARE, *NIGHT, cue)
    return labelled(whole.crop((190, 380, 890, 1080) if from_ground else (200, 140, 900, 840)), kind, 350)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    hero = ("finale", "--size", "768x432", "--fps", "20", "--frames", "130-235", "--max-size", "3MB", "-o")
    with tempfile.TemporaryDirectory() as scratch:  # So that no manifest is left among the images.
        subprocess.run([sys.executable, "-m", "render_farm", "render", *hero, f"{scratch}/a.webp"], check=True)
        shutil.copyfile(f"{scratch}/a.webp", FOLDER / "finale.webp")
    save("night-shells", in_rows([night_shell(*each) for each in NIGHT_AGES_S.items()], 5))

    shells = [shell(kind, f"shell = '{kind}', color = '{colour}'", age_s) for kind, (colour, age_s) in SHELLS.items()]
    shells.append(shell("silver", "silver = true", 0.5))
    shells.append(shell("glyph", "text = 'Hi', box = [0.4, 0.3], color = '#42cfff'", 0.5))
    shells.append(shell("peony, film, glare", "color = '#a142ff'", 0.55, "quality=film", GLARE))
    save("shells", in_rows(shells, 4))

    moments = [
        [labelled(still("launch", t, size), f"{t} s", 420) for size in (WIDE, SQUARE, TALL)] for t in (7.6, 11.3, 14.9)
    ]
    save("launch", moments)
    posters = [
        labelled(still(name, POSTER_TIMES_S.get(name, 4.3), Size(960, 540)), name, 270) for name in list_presets()
    ]
    save("presets", in_rows(posters, 4))


if __name__ == "__main__":
    main()
