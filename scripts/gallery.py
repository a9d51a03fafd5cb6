"""Renders the pictures of the README and the docs into docs/images: `make gallery`."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from render_farm import Clip, Picture, SceneOptions, Size, frames, list_presets, load_scene
from render_farm.exact.colour import linear_to_srgb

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
HERO_CUES = """[
    { burst = 1.35, apex = [0.5, 0.37], color = "#ff2fd6", intensity = "feature", scale = 1.2, seed = 3 },
    { burst = 1.25, apex = [0.2, 0.34], color = "#42cfff", shell = "chrysanthemum", scale = 1.15, seed = 5 },
    { burst = 1.5, apex = [0.79, 0.33], color = ["#42cfff", "#3d5bff"], intensity = "feature", seed = 8 },
    { burst = 1.6, apex = [0.34, 0.66], color = "#3d5bff", shell = "ring", depth = 0.3, seed = 2 },
    { burst = 1.55, apex = [0.66, 0.66], color = "#a142ff", depth = 0.3, seed = 4 },
    { burst = 2.3, apex = [0.9, 0.55] },
    { burst = 2.3, apex = [0.07, 0.6] },
]"""
POSTER_TIMES_S = {"explosion": 0.75, "sparks": 1.9, "fireworks": 0.9, "intro": 1.9, "launch": 11.0}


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


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    save("hero", [[still("fireworks", 2, Size(1920, 900), "ambient=false", GLARE, f"cues={HERO_CUES}")]])

    shells = [shell(kind, f"shell = '{kind}', color = '{colour}'", age_s) for kind, (colour, age_s) in SHELLS.items()]
    shells.append(shell("silver", "silver = true", 0.5))
    shells.append(shell("glyph", "text = 'Hi', box = [0.4, 0.3], color = '#42cfff'", 0.5))
    shells.append(shell("peony, film, glare", "color = '#a142ff'", 0.55, "quality=film", GLARE))
    save("shells", in_rows(shells, 4))

    moments = [
        [labelled(still("launch", t, size), f"{t} s", 420) for size in (WIDE, SQUARE, TALL)] for t in (8.3, 11, 14.9)
    ]
    save("launch", moments)
    posters = [
        labelled(still(name, POSTER_TIMES_S.get(name, 4.3), Size(960, 540)), name, 270) for name in list_presets()
    ]
    save("presets", in_rows(posters, 4))


if __name__ == "__main__":
    main()
