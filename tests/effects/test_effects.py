"""Groups, mattes and effects."""

import io
import pickle
from fractions import Fraction

import numpy as np
import pytest
from PIL import Image

from render_farm.core.errors import InputError
from render_farm.core.picture import Size
from render_farm.effects.effect import effect_kinds
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.group.image import SparseImage
from render_farm.gpu.renderer import Renderer
from render_farm.scene.stack import LayerStack
from tests.effects.support import block, codes, scene

SLIDE = [{"at": 0, "over": 1, "ease": "linear", "set": {"transform": {"x": 0.5, "rotate": 40, "scale_x": 1.5}}}]


def test_filters_match_chromium(load, shoot, browser_page):
    cases = {f"blur({px}px)": [{"kind": "blur", "radius": px / 200}] for px in (1, 3, 8, 15)}
    shadow = {"kind": "shadow", "radius": 0.03, "offset": [0.05, 0.1], "color": "#000", "opacity": 0.8}
    cases["drop-shadow(10px 20px 6px rgba(0, 0, 0, 0.8))"] = [shadow]
    cases["hue-rotate(50deg) saturate(0.6) contrast(1.2)"] = [
        {"kind": "color", "hue": 50, "saturation": 0.6, "contrast": 1.2}
    ]
    browser_page.set_viewport_size({"width": 200, "height": 200})
    for css, effects in cases.items():
        browser_page.set_content(
            f"""<body style="margin:0;background:#4080c0"><div style="filter:{css};width:200px;height:200px">
            <div style="position:absolute;left:60px;top:70px;width:80px;height:60px;background:#d09040"></div>
            <div style="position:absolute;left:90px;top:60px;width:20px;height:80px;background:#203060"></div>"""
        )
        # A page that has not yet been painted cannot be captured.
        browser_page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        theirs = np.asarray(Image.open(io.BytesIO(browser_page.screenshot())).convert("RGB"))
        group = {
            "kind": "group",
            "effects": effects,
            "layers": [block("#d09040", 0.4, 0.3), block("#203060", 0.1, 0.4)],
        }
        miss = np.abs(codes(shoot(load(scene(block("#4080c0"), group)), size=(200, 200))) - theirs)
        assert miss.max() < 8 and miss.mean() < 0.5, css  # Chromium's blur is three boxes of whole pixels.


@pytest.mark.parametrize("sigma_px", [0.8, 1.4, 1.6, 7, 40])
def test_a_blur_keeps_its_sum_and_has_its_width(load, shoot, sigma_px):
    size = (400, 200)
    alpha = shoot(
        load(scene(block("#fff", 0.02, effects=[{"kind": "blur", "radius": sigma_px / 200}]))),
        size=size,
        transparent=True,
    )[..., 3]
    away = np.arange(400) - 199.5
    assert alpha.sum(axis=1) == pytest.approx(8, rel=0.01)  # The frame's edges go on for ever.
    assert np.sqrt((alpha[100] * away**2).sum() / 8 - 63 / 12) == pytest.approx(sigma_px, rel=0.03)


def test_a_group_fades_as_one(load, shoot):
    group = {"kind": "group", "opacity": 0.5, "layers": [block("#f00", 0.5), block("#00f", 0.25)]}
    row = codes(shoot(load(scene(block("#fff"), group))))[18]
    assert row[[0, 20, 32]] == pytest.approx(
        np.array([(255, 255, 255), (255, 127.5, 127.5), (127.5, 127.5, 255)]), abs=0.6
    )


def test_putting_layers_in_a_group_changes_neither_their_times_nor_their_light(load, shoot):
    layers = [block("#246", 0.5, start=1), {"kind": "fireworks", "ambient_pace": 6}]
    grouped = load(scene({"kind": "group", "start": 0.5, "layers": layers}))
    assert not shoot(grouped, 0.4)[..., :3].any()
    for alone, inside in zip(shoot(load(scene(*layers)), 0.9, 2), shoot(grouped, 0.9, 2), strict=True):
        assert inside == pytest.approx(alone, rel=0.003, abs=1e-4)


@pytest.mark.parametrize(
    ("mode", "inside", "outside"),
    [("alpha", 255, 0), ("luma", 128, 0), ("alpha-inverted", 0, 255), ("luma-inverted", 127, 255)],
)
def test_a_matte_cuts_by_alpha_or_luma(load, shoot, mode, inside, outside):
    row = codes(shoot(load(scene(block("#fff", matte=block("#808080", 0.5), matte_mode=mode)))))[18, :, 0]
    assert (row[32], row[4]) == pytest.approx((inside, outside), abs=0.6)


def test_a_matte_stays_put_on_the_scenes_clock_while_its_layer_moves(load, shoot):
    matte = block("#fff", 0.5, end=3)
    loaded = load(scene(block("#fff", 0.5, start=1, transform={"x": 0.25}, matte=matte)))
    shown, gone = shoot(loaded, 2.5, 3)
    assert np.flatnonzero(shown[18, :, 0] > 0.5).tolist() == list(range(32, 48)) and not gone[..., :3].any()


def test_effects_are_keyed_by_place_by_kind_or_from_within(load, shoot):
    key, dim = {"at": 1, "over": 2, "ease": "linear"}, {"exposure": -2}
    own = [{"kind": "color", "keys": [key | {"set": dim}]}]
    for text in (
        scene(block("#fff", effects=["color"], keys=[key | {"set": {"effects": {"0": dim}}}])),
        scene(block("#fff", effects=["color"], keys=[key | {"set": {"effects": {"color": dim}}}])),
        scene(block("#fff", start=0.5, effects=own)),
        scene(block("#fff"), effects=own),
    ):
        frames = shoot(pickle.loads(pickle.dumps(load(text))), 1, 2, 3)
        assert [frame[18, 32, 0] for frame in frames] == pytest.approx([1, 0.5, 0.25], abs=1e-3)


def test_an_included_scene_keeps_its_effects_and_they_count_in_the_digest(load, shoot, tmp_path):
    inner = scene(block("#fff"), effects=[{"kind": "color", "exposure": -1}])
    (tmp_path / "inner.toml").write_text(f"version = 1\n{inner}")
    assert shoot(load(scene({"kind": "scene", "file": "inner.toml"})))[18, 32, 0] == pytest.approx(0.5, abs=1e-3)
    others = scene(block("#fff")), scene(block("#fff"), effects=["color"]), scene(block("#fff", effects=["color"]))
    assert len({load(text).digest for text in (inner, *others)}) == 4


def test_a_sweep_only_adds_light_and_keeps_the_marks_colour(load, shoot):
    plain = shoot(load(scene(block("#2a6df4", 0.8, 0.5))), size=(160, 90))
    keys = [{"at": 0, "over": 1, "ease": "linear", "set": {"position": 1}}]
    swept = load(scene(block("#2a6df4", 0.8, 0.5, effects=[{"kind": "sweep", "position": 0, "keys": keys}])))
    start, early, middle, late = shoot(swept, 0, 0.005, 0.5, 0.995, size=(160, 90))
    assert all(np.abs(codes(frame) - codes(plain)).max() < 1 for frame in (start, early, late))
    assert (middle >= plain - 1e-3).all() and middle[45, 80, :3].min() > 0.8
    red, _, blue, _ = middle[45, 88]
    assert blue > 1.3 * plain[45, 88, 2] and red < 0.1 * blue
    assert middle[20, 85:95, 2].max() > 0.01  # It blooms past the edge.


def test_a_vignette_darkens_corners_and_grain_keeps_the_mean(load, shoot):
    frame = shoot(load(scene(block("#fff"), effects=["vignette"])))
    assert (frame[18, 32, 0], frame[0, 0, 0]) == pytest.approx((1, 0.5), abs=0.01)
    grainy = load(scene(block("#808080", 0.5), effects=[{"kind": "grain", "size": 0.03, "rate": 10}]))
    first, held, second = map(codes, shoot(grainy, 0, 0.09, 0.1))
    assert np.array_equal(first, held) and not np.array_equal(first, second) and not first[:, :16].any()
    assert first[:, 16:48].mean() == pytest.approx(128, abs=1) and 2 < first[:, 16:48].std() < 8


def test_every_effect_is_the_same_alone_in_a_run_in_bands_and_on_each_adapter(load, shoot, device, each_device):
    effects = [{"kind": kind} | ({"radius": 0.06} if kind == "blur" else {}) for kind in effect_kinds()]
    mark = block("#e8590c", 0.3, 0.3, gain=1.5, keys=SLIDE, effects=effects, matte=block("#fff", 0.9))
    loaded, size = load(scene(mark)), Size(101, 75)
    alone = shoot(loaded, 0.3, size=size)
    assert alone[..., :3].any()
    renderer, stack = Renderer(each_device), LayerStack(loaded, size)
    canvas = Canvas(each_device, size, band_px=32)
    for time_s in ("1", "0", "0.7", "0.3"):
        renderer.draw(stack.draw(Fraction(time_s), "hdr"), canvas)
    assert np.array_equal(canvas.read(), alone)


def test_an_effect_works_only_where_it_reaches_and_a_still_one_not_again(load, shoot, monkeypatch):
    written, write = [], SparseImage.write
    monkeypatch.setattr(
        SparseImage, "write", lambda *given, **bound: written.append(given[4]) or write(*given, **bound)
    )
    corners = [block("#fff", 0.05, 0.05, anchor=anchor) for anchor in ("top-left", "bottom-right")]
    fade = [{"at": 0, "set": {"opacity": 0.5}}]
    loaded = load(scene({"kind": "group", "layers": corners, "effects": ["shadow", "glow"], "keys": fade}))
    shoot(loaded, 0, size=(640, 360))
    count = len(written)
    assert written[-1].mean() < 0.1
    shoot(loaded, 0, 0.5, 1, 2, size=(640, 360))
    assert len(written) == 2 * count


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"effects": ["blurr"]}, r"effects\[0\]: unknown effect 'blurr': did you mean 'blur'"),
        ({"effects": [{"kind": "blur", "radius": 9}]}, r"effects\[0\].radius: should be less"),
        ({"effects": ["blur"], "keys": [{"at": 0, "set": {"effects": {"1": {"radius": 0}}}}]}, "no one effect '1'"),
        ({"effects": [{"kind": "blur", "keys": [{"at": 0, "set": {"size": 0}}]}]}, "no value 'size'"),
        ({"matte": {"kind": "text"}}, r"matte.text: Field required"),
        ({"matte_mode": "luma"}, "needs a matte"),
    ],
)
def test_a_slip_is_named(load, keys, message):
    with pytest.raises(InputError, match=message):
        load(scene(block("#fff", **keys)))


def test_groups_cannot_nest_without_end(load):
    layer = block("#fff")
    for _ in range(60):
        layer = {"kind": "group", "layers": [layer]}
    with pytest.raises(InputError, match="deep"):
        load(scene(layer))
