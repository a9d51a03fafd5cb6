"""Holds our SVG and PNG pictures to Chromium's, over the files in ../shared/outside.

python -m scripts.artwork_survey logos|svg-suite|pngsuite [--sheet FAILURES.png]
"""

import argparse
import base64
import csv
import io
import logging
import re
import shutil
import tarfile
from pathlib import Path

import numpy as np
from PIL import Image

from render_farm.core.errors import InputError
from render_farm.drawing.artwork.bitmaps import decode_image
from render_farm.drawing.text.pinned_fonts import read_pinned
from render_farm.exact.colour import srgb_to_linear
from render_farm.exact.hashes import digest
from render_farm.scene.assets import Asset, Assets
from render_farm.scene.logos import logo_of, with_fonts

OUTSIDE = Path(__file__).parents[2] / "shared" / "outside"
SIDE_PX = 200
# A match has at most this share of its pixels further than this, of 255, from all near them in the other picture.
WRONG_SHARE, WRONG_BY = 0.01, 32

_DRAW = """async ([address, width, height]) => {
    const image = new Image(width, height), canvas = document.createElement("canvas");
    [image.src, canvas.width, canvas.height] = [address, width, height];
    if (await image.decode().then(() => true, () => false))
        canvas.getContext("2d").drawImage(image, 0, 0, width, height);
    return canvas.toDataURL().split(",")[1];
}"""
_NEEDS_MORE = re.compile(rb"""<text|href=["'](?!#|data:)|@import|xml-stylesheet""")


def archived(name, suffix):
    with tarfile.open(OUTSIDE / f"{name}.tar.xz") as archive:
        return {m.name.partition("/")[2]: archive.extractfile(m).read() for m in archive if m.name.endswith(suffix)}


def svg_suite():
    """The files that Chrome, Firefox and Safari all pass, and that need no font or linked file."""
    files = archived("svg-suite", (".svg", ".csv"))
    rows = csv.DictReader(files["results.csv"].decode().splitlines())
    passed = [row["title"] for row in rows if row["chrome"] == row["firefox"] == row["safari"] == "1"]
    return {name: files[name] for name in passed if name in files and not _NEEDS_MORE.search(files[name])}


def logos():
    return {path.name: path.read_bytes() for path in sorted((OUTSIDE / "logos").glob("*.svg"))}


def ink_of(data, name="logo.svg", on_dark=False):
    return logo_of(with_fonts(Asset(name, digest([data]), data), Assets(Path())), on_dark)


def ours(data, name="logo.svg"):
    if name.endswith(".png"):
        return decode_image(data, name).plain().rgba
    ink = ink_of(data, name)
    left, top, right, bottom = ink.page
    scale = SIDE_PX / max(right - left, bottom - top)
    width, height = max(1, round((right - left) * scale)), max(1, round((bottom - top) * scale))
    return np.asarray(Image.fromarray(ink.pixels(ink.page, 2 * width, 2 * height, 2 * scale)).reduce(2))


def chromiums(page, data, like):
    kind, fineness = ("png", 1) if data.startswith(b"\x89PNG") else ("svg+xml", 2)
    if b"</text>" in data:  # The system's fonts are not ours, so Chromium is given the one that we would use.
        font = base64.b64encode(read_pinned("Inter").data).decode()
        face = f"@font-face{{font-family:F;font-weight:100 900;src:url(data:font/ttf;base64,{font})}}"
        data = data.replace(b"</svg>", f"<style>{face}*{{font-family:F!important}}</style></svg>".encode())
    png = page.evaluate(
        _DRAW,
        [
            f"data:image/{kind};base64,{base64.b64encode(data).decode()}",
            *(fineness * side for side in like.shape[1::-1]),
        ],
    )
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(png))).convert("RGBA").reduce(fineness))


def premultiplied(rgba):
    return np.dstack([rgba[..., :3] * (rgba[..., 3:] / 255), rgba[..., 3]])


def wrong_share(first, second):
    """Of the pixels that either draws on."""
    is_wrong = False
    for one, other in (first, second), (second, first):
        padded = np.pad(premultiplied(other), ((1, 1), (1, 1), (0, 0)), "edge")
        near = [padded[y : y + len(one), x : x + one.shape[1]] for y in range(3) for x in range(3)]
        is_wrong |= (
            np.maximum(np.min(near, 0) - premultiplied(one), premultiplied(one) - np.max(near, 0)) > WRONG_BY
        ).any(2)
    return is_wrong.sum() / max(1, np.count_nonzero(first[..., 3] | second[..., 3]))


def survey(page, files):
    """The name, the fault and both pictures of each file that does not match."""
    for name, data in files.items():
        try:
            mine = ours(data, name)
        except InputError as error:
            yield name, f"refused: {error}", []
            continue
        theirs = chromiums(page, data, mine)
        if name.endswith(".png"):
            # Chromium cuts deep grey to 8 bits before it applies a gamma, so a step of linear light is allowed too.
            first, second = premultiplied(mine), premultiplied(theirs)
            is_off = np.abs(srgb_to_linear(first / 255) - srgb_to_linear(second / 255)) > 1.1 / 255
            if (most := (np.abs(first - second) * is_off).max()) > 3:
                yield name, f"off by {most:.0f}", [mine, theirs]
        elif (share := wrong_share(mine, theirs)) > WRONG_SHARE:
            yield name, f"{share:.1%} of pixels differ", [mine, theirs]


def main():
    from playwright.sync_api import sync_playwright

    sets = {"logos": logos, "svg-suite": svg_suite, "pngsuite": lambda: archived("pngsuite", ".png")}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=sets)
    parser.add_argument("--only", default="", help="a pattern for names")
    parser.add_argument("--sheet", type=Path, help="ours beside Chromium's, for each that differs")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    files = {name: data for name, data in sets[options.set]().items() if re.search(options.only, name)}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic"])
        faults = list(survey(browser.new_page(), files))
    print(
        *(f"{name}: {fault}" for name, fault, _ in faults),
        f"{len(files) - len(faults)} of {len(files)} match",
        sep="\n",
    )
    if options.sheet and (pictures := [picture for *_, pair in faults for picture in pair]):
        sheet = Image.new("RGBA", (8 * SIDE_PX, -(-len(pictures) // 8) * SIDE_PX), "#999")
        for number, picture in enumerate(pictures):
            sheet.alpha_composite(Image.fromarray(picture), (number % 8 * SIDE_PX, number // 8 * SIDE_PX))
        sheet.save(options.sheet)


if __name__ == "__main__":
    main()
