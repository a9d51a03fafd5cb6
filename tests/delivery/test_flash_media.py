"""The TRACE Center's borderline flashing patterns, whose verdicts come with them."""

import csv
import functools
import io
import json
import os
import posixpath
import tarfile
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from render_farm.core.picture import FULL_HD
from render_farm.delivery.flashes.screening import SDR_WHITE_NITS, Screening
from render_farm.exact.colour import srgb_to_linear
from render_farm.exact.primaries import REC709
from render_farm.gpu.convert.probes import probe_taps

ARCHIVE = Path(__file__).resolve().parents[3] / "shared/outside/flashes.tar.xz"
# Its table says that it fails and its own file that it passes. Over its background it changes by 10 nits, half of the
# threshold; over that of the other case with these colours, by 20.4.
WRONG_BACKGROUND = {"f003tf01_f005ico01.json": "(1,1,1,255)"}
# Of 98. The first four change by 40 nits in two steps, which we add up. The others are on the edge of the rule for red.
FALSE_ALARMS = {"f001y033", "f005y036", "f006l034", "f003y038_f005cs035"}
FALSE_ALARMS |= {"f001_001p", "f002_002p", "f004_002p", "f007_001p"}


@functools.cache
def files():
    if not ARCHIVE.exists():
        pytest.skip(f"{ARCHIVE} is absent")
    with tarfile.open(ARCHIVE) as archive:
        return {posixpath.normpath(item.name): archive.extractfile(item).read() for item in archive if item.isfile()}


def rows_of(name):
    return list(csv.DictReader(io.StringIO(files()[posixpath.normpath(name)].decode("utf-8-sig"))))


def cases():
    """Each broadcast case, and whether it must fail. The sets' tables hold verdicts that the cases' files lack."""
    tables = [name for name in files() if name.endswith(".csv") and ("/broadcast_" in name or "/30fps_alt" in name)]
    for table in (name for name in tables if "video_creation" in name):
        for row in rows_of(table):
            must_fail = row["pass"] == "FALSE" if "pass" in row else row["dimension"].startswith("fail")
            yield f"{posixpath.dirname(table)}/{row['filename']}.json", must_fail


@functools.cache
def mask_of(name):
    return np.asarray(Image.open(io.BytesIO(files()[posixpath.normpath(name)])).convert("RGBA"))[..., 3] > 127


def painted(name):
    """Which of a case's colours each pixel shows, and those colours as (frames, colours, 3) in 8-bit sRGB."""
    case, folder = json.loads(files()[name]), posixpath.dirname(name)
    case["bgcolor"] = WRONG_BACKGROUND.get(posixpath.basename(name), case["bgcolor"])
    series = [
        np.array([[int(row[channel]) for channel in "rgba"] for row in rows_of(f"{folder}/{layer['temporal_color']}")])
        for layer in case["pattern"]
    ]
    colours = np.tile(json.loads(case["bgcolor"].strip("()").join("[]"))[:3], (max(map(len, series)), 1, 1))
    shown = np.zeros(FULL_HD[::-1], np.uint8)
    for bit, (layer, rgba) in enumerate(zip(case["pattern"], series, strict=True)):
        shown |= mask_of(f"{folder}/{layer['spatial']}").view(np.uint8) << bit
        rgba = np.pad(rgba, ((0, len(colours) - len(rgba)), (0, 0)))[:, None]
        colours = np.concatenate([colours, np.where(rgba[..., 3:] > 0, rgba[..., :3], colours)], axis=1)
    return shown, colours


def test_no_broadcast_case_that_must_fail_passes_and_few_others_fail():
    rows, columns = probe_taps(FULL_HD)
    every, wrong = list(cases()), []
    assert (len(every), sum(must_fail for _, must_fail in every)) == (138, 40)
    # For time's sake, a seventh of those that must pass, unless all are asked for.
    passing = [case for case in every if not case[1]][:: 1 if os.environ.get("ALL_FLASH_CASES") else 7]
    for name, must_fail in [case for case in every if case[1]] + passing:
        shown, colours = painted(name)
        at_probes, screening = shown[rows, columns[2]], Screening(Fraction(30), REC709)
        for nits in (SDR_WHITE_NITS * srgb_to_linear(colours / 255)).astype(np.float32):
            screening.add(nits.T.take(at_probes, axis=1))
        if screening.report().broadcast.passes == must_fail:
            wrong.append(posixpath.basename(name).removesuffix(".json"))
    assert set(wrong) <= FALSE_ALARMS
