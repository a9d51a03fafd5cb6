"""OpenEXR files as other programs write them."""

import itertools
import struct

import numpy as np
import OpenEXR
import pytest

from render_farm import InputError
from render_farm.delivery.exr.reader import read_header, read_pixels
from render_farm.exact.primaries import ACES_2065, ACES_CG, P3_D65, REC709, REC2020
from tests.delivery.support import write_exr


def layer(prefix, level, channels="RGB", dtype="f4"):
    return {prefix + name: np.full((4, 6), level, dtype) for name in channels}


def write_parts(path, parts, **first):
    headers = itertools.chain([first], ({} for _ in parts))
    OpenEXR.File([OpenEXR.Part(next(headers), channels, name) for name, channels in parts.items()]).write(str(path))


def flat(primaries):
    return tuple(value for point in primaries for value in point)


@pytest.mark.parametrize(
    "parts",
    [
        {"View.Albedo": layer("View.Albedo.", 1), "View.Combined": layer("View.Combined.", 0.5, "RGBA")},
        {"albedo": layer("", 1), "beauty": layer("", 0.5)},
        {
            "depth": layer("", 1, "Z"),
            "rgba.main": layer("", 0.5),
            "spec.main": layer("spec.", 1, ["red", "green", "blue"]),
        },
        {"right": layer("", 1), "left": layer("", 0.5)},
        {"only": layer("ViewLayer.Combined.", 1) | layer("Composite.Combined.", 0.5)},
        {"only": layer("N.", 1, "XYZ") | layer("light.", 0.5, "rgb")},
    ],
)
def test_the_finished_picture_is_found(tmp_path, parts):
    write_parts(tmp_path / "a.exr", parts)
    assert (read_pixels(tmp_path / "a.exr")[..., :3] == 0.5).all()


def test_a_layer_is_chosen_by_name_and_never_guessed(tmp_path):
    write_parts(path := tmp_path / "a.exr", {"a": layer("Near.Combined.", 1), "b": layer("Far.Combined.", 2, "RGBA")})
    for name in (None, "Combined", "Mist"):
        with pytest.raises(InputError, match=r"--layer one of 'Near\.Combined', 'Far\.Combined'"):
            read_header(path, name)
    assert read_pixels(path, "far.combined")[0, 0].tolist() == [2, 2, 2, 2]
    assert (read_header(path, "Far.Combined").has_alpha, read_header(path, "Near.Combined").has_alpha) == (True, False)


def test_half_and_float_channels_mix(tmp_path):
    write_exr(tmp_path / "a.exr", layer("", 0.25, "RB", "f2") | layer("", 0.5, "GA"))
    assert read_pixels(tmp_path / "a.exr")[0, 0].tolist() == [0.25, 0.5, 0.25, 0.5]


@pytest.mark.parametrize(
    ("header", "primaries"),
    [
        ({}, REC709),
        ({"acesImageContainerFlag": 1}, ACES_2065),
        ({"acesImageContainerFlag": 1, "colorInteropID": "lin_ap1_scene"}, ACES_2065),
        ({"colorInteropID": "lin_ap1_scene", "chromaticities": flat(REC709)}, ACES_CG),
        ({"colorInteropID": "studio:lin_rec2020_scene"}, REC2020),
        ({"colorInteropID": "unknown", "chromaticities": flat(P3_D65)}, P3_D65),
        ({"colorInteropID": "lin_adobergb_scene"}, REC709._replace(green=(0.21, 0.71))),
        ({"colorInteropID": "srgb_rec709_scene", "chromaticities": flat(REC709)}, None),
        ({"colorInteropID": "data"}, None),
    ],
)
def test_colour_attributes_go_by_their_precedence_and_reach_later_parts(tmp_path, header, primaries):
    if "chromaticities" in header:  # Which every part must share.
        write_exr(tmp_path / "a.exr", layer("", 1), **header)
    else:
        write_parts(tmp_path / "a.exr", {"depth": layer("", 1, "Z"), "rgba": layer("", 1)}, **header)
    assert read_header(tmp_path / "a.exr").primaries == primaries


@pytest.mark.parametrize("step", [1, 2])
def test_luminance_and_chroma(tmp_path, step):
    path, rows = tmp_path / "a.exr", {"BY": [-0.25] * (6 // step), "RY": [0.25] * (6 // step)}
    write_exr(path, layer("", 0, ["Y", "RY", "BY"], "f2"), compression=OpenEXR.NO_COMPRESSION)
    # The library's Python cannot write subsampled channels, so the scanlines are laid out here.
    header = path.read_bytes()[: -4 * (8 + 8 + 36)]
    for name in (b"RY\0", b"BY\0"):
        header = header.replace(name + struct.pack("<4i", 1, 0, 1, 1), name + struct.pack("<4i", 1, 0, step, step))
    lines = [np.float16(([] if y % step else rows["BY"] + rows["RY"]) + [0.5] * 6).tobytes() for y in range(4)]
    blocks = [struct.pack("<2i", y, len(line)) + line for y, line in enumerate(lines)]
    offsets = itertools.accumulate(map(len, blocks[:-1]), initial=len(header) + 32)
    path.write_bytes(header + struct.pack("<4Q", *offsets) + b"".join(blocks))
    green = (0.5 - 0.2126 * 0.625 - 0.0722 * 0.375) / 0.7152
    np.testing.assert_allclose(read_pixels(path).reshape(-1, 4), [(0.625, green, 0.375, 1)] * 24, atol=1e-3)


def test_a_mangled_file_is_read_or_refused(tmp_path):
    write_parts(tmp_path / "a.exr", {"a": layer("a.", 1), "rgba": layer("", 0.5, "RGBA")}, colorInteropID="unknown")
    write_exr(tmp_path / "b.exr", layer("", 1, "RGBA", "f2"), chromaticities=flat(P3_D65), whiteLuminance=100.0)
    rng, refused = np.random.default_rng(1), 0
    for name, turn in itertools.product(["a.exr", "b.exr"], range(300)):
        data = np.fromfile(tmp_path / name, np.uint8)
        data[rng.integers(4, len(data), 1 + turn % 3)] = rng.choice([0, 1, 127, 255, rng.integers(256)])
        data[: rng.integers(len(data)) if turn % 10 == 0 else None].tofile(path := tmp_path / "c.exr")
        try:
            assert read_header(path).size == read_pixels(path).shape[1::-1]
        except InputError as error:
            refused += 1
            assert "c.exr" in str(error)
    assert refused > 200
