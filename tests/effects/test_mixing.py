"""Paint mixes as in design tools, light adds, and both come out right in a file's alpha."""

import numpy as np
import pytest

import render_farm as rf
from tests.effects.support import block, codes, scene

GREY_TEXT = {"kind": "text", "text": "Orla", "size": 0.6, "color": "#808080"}
TINT = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><path d="M0 0H9V9H0z" fill="#f90" opacity=".4"/></svg>'
)


@pytest.mark.parametrize("grouped", [False, True])
def test_translucent_paint_keeps_its_tint(load, shoot, tmp_path, grouped):
    (tmp_path / "tint.svg").write_text(TINT)
    for orange in ({"kind": "svg", "file": "tint.svg"}, block("#f90", opacity=0.4)):
        layer = {"kind": "group", "layers": [orange]} if grouped else orange
        assert codes(shoot(load(scene(block("#fff"), layer))))[18, 32] == pytest.approx((255, 214, 153), abs=0.6)


@pytest.mark.parametrize(("blend", "expected"), [("multiply", (102, 41, 0)), ("screen", (255, 163, 153))])
def test_blend_modes_work_on_encoded_values(load, shoot, blend, expected):
    for layer in (block("#ff6600", blend=blend), {"kind": "group", "blend": blend, "layers": [block("#ff6600")]}):
        assert codes(shoot(load(scene(block("#666699"), layer))))[18, 32] == pytest.approx(expected, abs=0.6)


def test_lighter_adds_in_linear_light(load, shoot):
    for layer in (block("#808080"), {"kind": "group", "layers": [block("#808080")]}):
        frame = shoot(load(scene(block("#808080"), layer | {"blend": "lighter", "opacity": 0.5})))
        assert frame[18, 32, 0] == pytest.approx(1.5 * 0.2159, abs=1e-3)


def test_a_transparent_frame_is_premultiplied_in_linear_light(load, shoot):
    frame = shoot(load(scene(GREY_TEXT, GREY_TEXT | {"offset": [0.02, 0.02], "effects": ["blur"]})), transparent=True)
    assert ((frame[..., 3] > 0.1) & (frame[..., 3] < 0.9)).sum() > 50
    assert frame[..., 0] == pytest.approx(frame[..., 3] * 0.2159, abs=1e-3)


def straight_rgba(ffmpeg, loaded, path, size=(64, 36), at="0"):
    rf.render(loaded, [str(path)], rf.Picture(rf.Size(*size), transparent=True), rf.Clip.select(1, at=at))
    name = str(path).rpartition("/")[2]
    scaling = "-vf scale=in_color_matrix=bt709" * name.endswith("mov")
    return np.frombuffer(ffmpeg(f"-i {name} {scaling} -f rawvideo -pix_fmt rgba -"), np.uint8).reshape(*size[::-1], 4)


@pytest.mark.parametrize("name", ["{}/text.png", "{}/text.mov"])
def test_grey_text_has_no_halo(load, ffmpeg, tmp_path, name):
    rgba = straight_rgba(ffmpeg, load(scene(GREY_TEXT)), name.format(tmp_path)).astype(float)
    alpha = rgba[..., 3:] / 255
    assert ((alpha > 0.05) & (alpha < 0.95)).sum() > 50
    assert np.abs((rgba[..., :3] - 128) * alpha).max() <= (0 if name.endswith("png") else 3)


def test_a_glow_survives_in_alpha(load, shoot, ffmpeg, tmp_path):
    loaded = load(scene(GREY_TEXT | {"color": "#ffb030", "effects": [{"kind": "glow", "radius": 0.1}]}))
    rgba, opaque = straight_rgba(ffmpeg, loaded, tmp_path / "glow.png").astype(float), codes(shoot(loaded))
    is_glow = shoot(loaded, transparent=True)[..., 3] == 0
    miss = np.abs(rgba[..., :3] * rgba[..., 3:] / 255 - opaque)
    assert opaque[is_glow].max() > 50 and miss[is_glow].max() < 1.5 and miss.max() < 16


@pytest.mark.parametrize("with_title", [False, True])
def test_smoke_does_not_dim_the_glow_round_it(load, shoot, ffmpeg, tmp_path, with_title):
    night = {"kind": "fireworks", "look": "night", "quality": "low", "smoke": True, "haze": True, "ambient_pace": 4}
    loaded = load(
        scene(night, GREY_TEXT | {"size": 0.1, "anchor": "bottom"})
        if with_title
        else scene({"kind": "scene", "file": "fire"})
    )
    rgba = straight_rgba(ffmpeg, loaded, tmp_path / "smoke.png", (160, 90), at="3").astype(float)[:70]
    picture, clip = rf.Picture(rf.Size(160, 90), "sdr"), rf.Clip.select(1, at="3")
    (opaque,) = rf.frames(loaded, picture, clip)
    assert np.abs(rgba[..., :3] * rgba[..., 3:] / 255 - codes(opaque.pixels)[:70]).max() < 2
