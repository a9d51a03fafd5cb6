"""Files as people save them, and pictures as cameras and editors tag them."""

import codecs
import io
import json
import os
import struct
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from render_farm import load_scene
from render_farm.drawing.artwork.bitmaps import decode_image
from render_farm.exact.hashes import digest
from render_farm.scene.presets import preset_paths

# The primaries adapted to D50, as the ICC's own sRGB and Display P3 profiles list them.
SRGB = (0.43607, 0.22249, 0.01392), (0.38515, 0.71687, 0.09708), (0.14307, 0.06061, 0.71410)
DISPLAY_P3 = (0.51512, 0.24120, -0.00105), (0.29198, 0.69225, 0.04189), (0.15710, 0.06657, 0.78407)
D50 = 0.9642, 1.0, 0.8249
SRGB_CURVE = 2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045

PLAIN_CPU = {
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-AVX2",
    "JSIMD_FORCENONE": "1",
}
PRINT_DIGESTS = """
import pathlib, sys
from render_farm.drawing.artwork.bitmaps import decode_image
from render_farm.exact.hashes import digest
print(*(digest([decode_image(pathlib.Path(name).read_bytes(), name).rgba]) for name in sys.argv[1:]))
"""


def fixed(*numbers):
    return b"".join(struct.pack(">i", round(number * 65536)) for number in numbers)


def icc_profile(name, primaries, curve=SRGB_CURVE):
    tags = {b"desc": b"desc" + struct.pack(">II", 0, len(name) + 1) + name.encode() + bytes(80)}
    for channel, primary in zip((b"r", b"g", b"b"), primaries, strict=True):
        tags[channel + b"XYZ"] = b"XYZ " + bytes(4) + fixed(*primary)
        tags[channel + b"TRC"] = b"para" + struct.pack(">IHH", 0, 3, 0) + fixed(*curve)
    start, table, body = 132 + 12 * len(tags), b"", b""
    for signature, tag in tags.items():
        table += signature + struct.pack(">II", start + len(body), len(tag))
        body += tag + bytes(-len(tag) % 4)
    header = struct.pack(">I4xI12s12x4s28x", start + len(body), 4 << 24, b"mntrRGB XYZ ", b"acsp") + fixed(*D50)
    return header.ljust(128, b"\0") + struct.pack(">I", len(tags)) + table + body


def tagged(rgb, profile, kind="png"):
    Image.fromarray(np.array(rgb, np.uint8)).save(file := io.BytesIO(), kind, icc_profile=profile)
    return file.getvalue()


@pytest.mark.parametrize("name", ["Display P3", "sRGB EOTF with DCI-P3 Color Gamut"])
def test_display_p3_is_converted_whatever_its_profile_is_called(name):
    # sRGB's red is color(display-p3 0.9175 0.2003 0.1386).
    rgba = decode_image(tagged([[(234, 51, 35)]], icc_profile(name, DISPLAY_P3)), "a").rgba
    assert rgba[0, 0].tolist() == pytest.approx([255, 0, 0, 255], abs=1)


def test_linear_srgb_is_encoded():
    rgba = decode_image(tagged([[(55, 55, 55)]], icc_profile("sRGB linear", SRGB, (1, 1, 0, 1, 0))), "a").rgba
    assert rgba[0, 0].tolist() == pytest.approx([128, 128, 128, 255], abs=1)


def test_an_srgb_profile_changes_nothing_whatever_it_is_called():
    rgb = np.random.default_rng(1).integers(0, 256, (64, 64, 3))
    assert (decode_image(tagged(rgb, icc_profile("c2", SRGB)), "a").rgba[..., :3] == rgb).all()


def test_pictures_decode_alike_with_the_cpus_features_off(tmp_path):
    rgb = np.random.default_rng(1).integers(0, 256, (255, 257, 3))
    paths = [tmp_path / f"a.{kind}" for kind in ("png", "jpeg", "webp")]
    for path in paths:
        path.write_bytes(tagged(rgb, icc_profile("Display P3", DISPLAY_P3), path.suffix[1:]))
    plain = subprocess.check_output(
        [sys.executable, "-c", PRINT_DIGESTS, *paths], env=os.environ | PLAIN_CPU, text=True
    )
    assert plain.split() == [digest([decode_image(path.read_bytes(), "a").rgba]) for path in paths]


def as_notepad_saves(text):
    return codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()


def test_scenes_saved_on_windows_in_a_folder_with_accents(tmp_path):
    (folder := tmp_path / "Fête d'été 2027").mkdir()
    scene = 'version = 1\n[[layers]]\nkind = "text"\ntext = """\nJoyeux\nNoël"""\n'
    (folder / "Carte de vœux.TOML").write_bytes(as_notepad_saves(scene))
    assert load_scene(folder / "Carte de vœux.TOML").layers[0].text == "Joyeux\nNoël"

    saver = json.dumps(json.loads(preset_paths()["ripples"].read_text()), indent=1)
    (folder / "Ondes légères.JSON").write_bytes(as_notepad_saves(saver))
    assert load_scene(folder / "Ondes légères.JSON").digest == load_scene("ripples").digest
