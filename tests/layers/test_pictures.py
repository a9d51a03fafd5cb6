import base64
from fractions import Fraction
from pathlib import Path

import imageio.v3 as iio
import numpy as np
import pytest

from render_farm.cli.main import run
from render_farm.core.picture import Size
from render_farm.gpu.paint.texels import copy_sizes
from render_farm.scene.load import load_scene
from render_farm.scene.stack import LayerStack
from tests.drawing.test_bitmaps import ADOBE_LABEL, P3_RED, PQ_OF_203_NITS, PQ_OF_1000_NITS, png, with_gain_map

SVGS = sorted((Path(__file__).parent / "svgs").glob("*.svg"))
BRAND = (0xE8, 0x59, 0x0C)


def linear(codes):
    encoded = np.array(codes) / 255
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def encoded(light):
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * light.clip(1e-9) ** (1 / 2.4) - 0.055)


def square(name, extra=""):
    return f'[[layers]]\nkind = "svg"\nfile = "{name}.svg"\n{extra}\n'


def test_svg_exports_look_as_in_chromium(load, shoot, browser_page):
    browser_page.set_viewport_size({"width": 480, "height": 320})
    scores_db = {}
    for path in SVGS:
        address = f"data:image/svg+xml;base64,{base64.b64encode(path.read_bytes()).decode()}"
        browser_page.set_content(
            f'<body style="margin:0;background:#000"><img src="{address}" width="480" height="320">'
        )
        theirs = iio.imread(browser_page.screenshot())[..., :3] / 255
        frame = shoot(
            load(f"[[layers]]\nkind = 'svg'\nfile = '{path}'\narea = 'frame'"), size=(480, 320), transparent=True
        )
        # A browser mixes with its black page on encoded values.
        ours = encoded(frame[..., :3] / frame[..., 3:].clip(1e-4)) * frame[..., 3:]
        scores_db[path.stem] = -10 * np.log10(((ours - theirs) ** 2).mean())
    assert min(scores_db.values()) > 38, scores_db


def test_a_logos_colour_comes_back_exact_from_an_sdr_png(load, tmp_path):
    load('[[layers]]\nkind = "fireworks"\nskip = 5\n' + square("brand", "height = 0.5"))
    assert (
        run(["render", str(tmp_path / "scene.toml"), "--at", "0", "--size", "64x36", "-o", str(tmp_path / "a.png")])
        == 0
    )
    assert (iio.imread(tmp_path / "a.png")[12:24, 26:38, :3] == BRAND).all()


def test_in_hdr_a_logo_sits_at_reference_white_and_sparks_go_above(load, shoot):
    fireworks = '[[layers]]\nkind = "fireworks"\nambient = false\ncues = [{ burst = 2, apex = [0.2, 0.3] }]\n'
    frame = shoot(load(fireworks + square("white", "height = 0.2")), 2.2, size=(640, 360))
    assert frame[180, 320].tolist() == [1, 1, 1, 1]
    assert frame.max() > 1.5


@pytest.mark.parametrize(
    ("treatment", "expected"),
    [
        ("opacity = 0.25", lambda low, top: linear(0.75 * low + 0.25 * top)),
        ("gain = 2", lambda low, top: 4 * linear(top)),
        ('blend = "lighter"', lambda low, top: linear(low) + linear(top)),
        ('blend = "multiply"', lambda low, top: linear(low * top / 255)),
        ('blend = "screen"', lambda low, top: linear(low + top - low * top / 255)),
    ],
)
def test_layers_mix_on_encoded_values_and_light_adds(load, shoot, treatment, expected):
    frame = shoot(load(square("white", 'color = "#808080"') + square("brand", treatment)))
    assert frame[18, 32, :3] == pytest.approx(expected(np.array([128] * 3), np.array(BRAND)), rel=3e-3)


def test_a_transform_turns_and_scales_about_the_anchor(load, shoot):
    layout = 'area = "frame"\nanchor = "top-left"\noffset = [0.5, 0]\nheight = 0.25\n'
    frame = shoot(load(square("white", layout + "transform = { rotate = 90, scale = 2, y = 0.25 }")))
    expected = np.zeros((36, 64))
    expected[9:27, 14:32] = 1
    assert frame[..., 0] == pytest.approx(expected, abs=0.01)


def test_keys_and_time_ranges_in_any_order(load, shoot):
    keys = "keys = [{ at = 1, over = 2, ease = 'linear', set = { color = '#00f', gain = 2 } }]"
    scene = load(square("white", f"color = '#f00'\nstart = 0.1\nend = 4\n{keys}"))
    centres = [frame[18, 32, :3].tolist() for frame in shoot(scene, 2, 0, 3.5, 0.1, 4, 2)]
    assert centres == [[1, 0, 1], [0, 0, 0], [0, 0, 4], [1, 0, 0], [0, 0, 0], [1, 0, 1]]


def test_an_image_at_its_own_size_comes_back_as_it_was(load, shoot, tmp_path):
    codes = np.random.default_rng(1).integers(0, 256, (36, 64, 3), np.uint8)
    iio.imwrite(tmp_path / "noise.png", codes)
    frame = shoot(load('[[layers]]\nkind = "image"\nfile = "noise.png"\narea = "frame"'))
    assert (np.rint(encoded(frame[..., :3]) * 255) == codes).all()


def test_text_keeps_a_colour_wider_than_srgb_inside_its_outline(load, shoot):
    text = '[[layers]]\nkind = "text"\ntext = "I"\nfont = "900"\nsize = 1\noutline = 0.1\noutline_color = "#fff"\n'
    frame = shoot(load(text + 'color = "color(display-p3 1 0 0)"'))
    assert frame[18, 32, :3] == pytest.approx([1.2249, -0.0421, -0.0196], abs=2e-3)
    assert frame[18, 37, :3].tolist() == [1, 1, 1]


def test_the_skyline_is_the_same_on_every_adapter_and_from_any_start(shoot, each_device):
    scene = load_scene("skyline")
    alone = shoot(scene, 1.5, size=(160, 90))
    assert (shoot(scene, 3, 0, 1.4, 1.5, size=(160, 90), device=each_device)[-1] == alone).all()


def drawing(folder, body, side=10):
    (folder / "a.svg").write_text(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {side} {side}">{body}</svg>')


def test_a_translucent_part_has_the_tint_that_a_design_tool_gives_it(load, shoot, tmp_path):
    drawing(tmp_path, '<rect width="10" height="10" fill="#f90" opacity=".4"/>')
    assert encoded(shoot(load(square("white") + square("a")))[18, 32, :3]) * 255 == pytest.approx(
        [255, 214, 153], abs=0.6
    )


@pytest.mark.parametrize("scale", [1, 1.37, 40])
@pytest.mark.parametrize("group", ["", 'opacity=".9999"'])
def test_an_edge_is_sharp_at_any_scale(load, shoot, tmp_path, scale, group):
    drawing(tmp_path, f'<g {group}><rect x="5" width="5" height="10" fill="#fff"/></g>')
    move = f"transform = {{ scale = {scale}, x = 0.004, rotate = 2 }}"
    alpha = shoot(load(square("a", move)), transparent=True)[12:24, 24:40, 3]
    assert (alpha[:, 0].max(), alpha[:, -1].min()) == (0, pytest.approx(1, abs=2e-3))
    assert (alpha * (1 - alpha)).sum(axis=1).max() < 0.33  # An exact edge gives up to 0.25, and a bilinear one 0.38.


def test_a_frame_too_large_for_one_raster_has_no_seam(load, shoot, monkeypatch):
    monkeypatch.setattr("render_farm.drawing.artwork.ink_painting._PIXELS_A_PAINTING", 500)
    frame = shoot(load(square("white", "transform = { rotate = 10 }")), transparent=True)
    assert frame[4:32, 32] == pytest.approx(1, abs=2e-3)


@pytest.mark.parametrize("kind", ["svg", "image"])
def test_corners_are_rounded(load, shoot, tmp_path, kind):
    iio.imwrite(tmp_path / "a.png", np.full((8, 8, 3), BRAND, np.uint8))
    frame = shoot(load(f'[[layers]]\nkind = "{kind}"\nfile = "a.png"\narea = "frame"\nradius = 0.5'), transparent=True)
    assert frame[..., 3].sum() == pytest.approx(np.pi * 18 * 18, rel=3e-3)


def test_an_images_gamut_and_highlights_reach_the_frame(load, shoot, tmp_path):
    image = '[[layers]]\nkind = "image"\nfile = "a.png"'
    (tmp_path / "a.png").write_bytes(png([[[65535, 0, 0]]], cICP=bytes([12, 13, 0, 1])))
    assert shoot(load(image))[18, 32, :3] == pytest.approx(P3_RED, abs=2e-3)
    signals = [PQ_OF_203_NITS] * 8 + [PQ_OF_1000_NITS] * 8
    (tmp_path / "a.png").write_bytes(png([[[round(65535 * each)] for each in signals]] * 9, cICP=bytes([9, 16, 0, 1])))
    assert shoot(load(image))[18, [12, 52], 1] * 203 == pytest.approx([203, 1000], rel=2e-3)


def test_a_png_is_a_logo_in_both_looks_of_fireworks(load, shoot, tmp_path):
    codes = np.full((40, 80, 3), 255, np.uint8)
    codes[10:30, 10:30], codes[10:30, 50:70] = (0, 200, 0), (230, 0, 0)
    iio.imwrite(tmp_path / "a.png", codes)
    for look in "classic", "night":
        cue = '{ burst = 1, release = 5, apex = [0.5, 0.5], box = [0.75, 0.75], svg = "a.png" }'
        frame = shoot(load(f'[[layers]]\nkind = "fireworks"\nlook = "{look}"\nambient = false\ncues = [{cue}]'), 3.5)
        left, middle, right = (frame[13:23, x - 3 : x + 3, :3].mean(axis=(0, 1)) for x in (16, 32, 48))
        assert (left.argmax(), right.argmax()) == (1, 0)
        assert middle.max() < 0.3 * min(left.max(), right.max())


@pytest.mark.parametrize(("keys", "is_advised"), [("", True), ("on_dark = true", False), ("color = '#fff'", False)])
def test_check_says_when_part_of_a_logo_is_lost(load, tmp_path, capsys, keys, is_advised):
    drawing(tmp_path, '<rect x="1" y="1" width="3" height="8" fill="#f80"/><rect x="6" y="1" width="3" height="8"/>')
    load("duration = 1\n" + square("a", keys))
    run(["check", str(tmp_path / "scene.toml"), "--size", "160x90"])
    assert ("low-contrast-logo" in capsys.readouterr().out) == is_advised


@pytest.mark.parametrize("keys", ["", "color = '#0af'"])
def test_filling_flat_regions_gives_the_picture_that_filtering_would(load, shoot, tmp_path, monkeypatch, keys):
    drawing(
        tmp_path,
        '<path d="M0 0H6V10H0Z" fill="#f80"/><path d="M3 0H6V10Z" fill="#06f"/>'
        '<circle cx="9" cy="5" r="1" opacity=".5"/>',
    )
    scene, size = load(square("a", f"{keys}\ntransform = {{ rotate = 8 }}\nopacity = 0.7")), (300, 300)
    assert len(LayerStack(scene, Size(*size)).draw(Fraction(0), "hdr")[0].picture.batches[0]) > 1
    filled = shoot(scene, size=size, transparent=True)
    monkeypatch.setattr("render_farm.drawing.artwork.ink_painting._Raster.regions", property(lambda _: []))
    assert np.abs(shoot(scene, size=size, transparent=True) - filled).max() < 4e-3


def test_a_large_photograph_is_cut_to_what_shows_and_always_fits_the_device(load, shoot, tmp_path, monkeypatch):
    monkeypatch.setattr("render_farm.layers.image.system._MOST_TEXELS", 3000)
    monkeypatch.setattr("render_farm.gpu.paint.texels._MOST_TEXELS", 3000)
    codes = np.random.default_rng(1).integers(0, 256, (100, 64, 3), np.uint8)
    iio.imwrite(tmp_path / "noise.png", codes)
    frame = shoot(load('[[layers]]\nkind = "image"\nfile = "noise.png"\narea = "frame"\nfit = "cover"'))
    assert (np.rint(encoded(frame[..., :3]) * 255) == codes[32:68]).all()
    assert copy_sizes(np.array([[64, 100]]), np.array([[0.001, 0.001]])).prod() <= 3000


def test_a_phones_photograph_has_its_highlights_in_hdr_and_is_itself_in_sdr(load, shoot, tmp_path):
    (tmp_path / "a.jpg").write_bytes(with_gain_map(ADOBE_LABEL))
    scene = load('[[layers]]\nkind = "image"\nfile = "a.jpg"')
    assert shoot(scene)[18, [12, 52], 1] == pytest.approx([1, 4], rel=2e-3)
    assert (
        run(["render", str(tmp_path / "scene.toml"), "--at", "0", "--size", "64x36", "-o", str(tmp_path / "a.png")])
        == 0
    )
    assert (iio.imread(tmp_path / "a.png")[18, [12, 52], :3] == 255).all()
