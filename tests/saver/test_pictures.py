"""Pixels, against the format's own pictures and against a browser's canvas."""

import base64
import json
import math
from fractions import Fraction
from pathlib import Path

import imageio.v3 as iio
import numpy as np
import pytest

from render_farm import Clip, Picture, Size, hashes, load_scene
from render_farm.layers.saver.links import link_edges
from render_farm.scene.presets import preset_paths
from tests.paint.twin import lattice_hash
from tests.saver import gallery
from tests.saver.scenes import (
    CENTRE,
    DOT,
    layer,
    load,
    pixels,
    psnr,
    scene,
    segment,
    sequence,
    solid,
    srgb_bytes,
    system,
)

WINDOW = Size(960, 540)


def painted(picture):
    """Backgrounds change only down the frame."""
    return np.abs(picture - np.median(picture, axis=1, keepdims=True)).max(axis=2) > 6


# The scenes whose pictures hold no large glyphs and no trails of the older kind. Most of the error that is left is
# the browser's: it rounds each ghosting pass to 8 bits, and covers specks by samples.
@pytest.mark.parametrize("name", ["aurora", "constellation", "polygons", "snowfall", "warp-tunnel"])
def test_the_painted_pixels_of_a_reference_picture(saver_cases, name):
    source = saver_cases / "core" / f"{name}.json"
    theirs = iio.imread(source.with_suffix(".png"))[..., :3]
    ours = srgb_bytes(source, 4, WINDOW, viewport=WINDOW)
    assert psnr((ours - theirs)[painted(theirs) | painted(ours)]) > 27


def cast_of(moment, time_ms):
    for painter in moment.painters:
        entities, spec = painter.entities, painter.spec
        centre, size, alpha, rotation = entities.at(time_ms)
        columns = {"i": entities.index, "x": centre[:, 0], "y": centre[:, 1], "r": size / 2, "a": alpha}
        columns |= {"rotation": rotation, "heading": entities.heading(time_ms), "aspect": entities.aspect}
        columns["colour"] = np.array(spec.sprite.colors)[entities.colour_index]
        edges = link_edges(spec, spec.links, *centre.T, moment.viewport) if spec.links else None
        yield {
            "entities": [{name: column[i].item() for name, column in columns.items()} for i in entities.index],
            "edges": np.column_stack([edges.first, edges.offset_x, edges.offset_y]).tolist() if edges else [],
        }


def in_browser(page, document):
    moment = system(document, WINDOW, viewport=WINDOW).playing(Fraction(4))[0].moment
    warm_up = math.ceil(math.log(1 / 255, document["ghosting"])) if "ghosting" in document else 0
    times_ms = [4000 - back * 1000 / 60 for back in range(warm_up, -1, -1)]
    passes = [{"t": time_ms, "cast": list(cast_of(moment, time_ms))} for time_ms in times_ms]
    job = {"scene": document, "passes": passes, "w": 960, "h": 540}
    png = page.evaluate(Path(__file__).with_name("canvas.js").read_text(), job)
    return iio.imread(base64.b64decode(png))[..., :3]


def test_large_shapes_match_a_browsers_canvas(browser_page):
    for name in ("SHAPES", "FIGURES", "DRAWINGS", "TRAILS"):
        document = gallery.staged(getattr(gallery, name)) | {"referenceViewport": 540}
        theirs = in_browser(browser_page, document)
        difference = srgb_bytes(document, 4, WINDOW, viewport=WINDOW) - theirs
        assert painted(theirs).mean() > 0.2, name
        assert psnr(difference[painted(theirs)]) > 40, name


FIELD = {"type": "field", "scale": 2.5, "bands": ["#1b1a3a", "#0078bf", "#ffe800"], "octaves": 3, "warp": 0.4}
FIELD |= {"drift": {"period": 20000, "amount": 0.3}}
LOOKS = {
    "ghosting": {"ghosting": 0.6},
    "finish": {"finish": {"grain": 1, "dither": 1, "animate": True}},
    "smooth field": {"background": FIELD | {"quantize": 0}},
    "banded field": {"background": FIELD | {"quantize": 4}},
}


def test_ghosting_fields_and_the_finish_match_a_browsers_canvas(browser_page):
    for name, look in LOOKS.items():
        document = gallery.staged(gallery.SHAPES) | {"referenceViewport": 540} | look
        ours = srgb_bytes(document, 4, WINDOW, viewport=WINDOW, field_blocks=True)
        assert psnr(ours - in_browser(browser_page, document)) > 36, name


def test_the_lattice_hash():
    for i, j, seed, word in ((0, 0, 1, 2328593439), (1, 2, 3, 1631111411), (-1, -1, 71, 1944717469)):
        assert lattice_hash(np.array([i]), np.array([j]), seed)[0] == word


@pytest.mark.parametrize(
    ("seed", "at", "u", "v", "colour"),
    [
        (1, 0, 0, 0, (255, 232, 0)),
        (1, 1.234, 0.77, 0.21, (255, 232, 0)),
        (4294967295, 39.999, 0.013, 0.5, (27, 26, 58)),
    ],
)
def test_the_colours_of_the_thermal_field(saver_cases, seed, at, u, v, colour):
    field = json.loads((saver_cases / "newer" / "thermal-field.json").read_text("utf-8"))["background"]
    picture = srgb_bytes(scene(layer(opacity=0), background=field, seed=seed), at, (400, 400))
    assert picture[int(400 * v), int(400 * u)] == pytest.approx(colour, abs=0.2)


@pytest.mark.parametrize(("ghosting", "gain"), [(0.9, 10), (0.95, 20)])
def test_what_ghosting_settles_at(ghosting, gain):
    sky = {"type": "gradient", "stops": [{"at": at, "color": "#000"} for at in (0, 1)]}
    sky["band"] = {"color": "#fff", "height": 0.1}
    light = layer(position=CENTRE, opacity=0.04, blend="lighter")
    veil = layer(position={"x": 0.2, "y": 0.5}, opacity=0.04)
    picture = srgb_bytes(scene(light, veil, background=sky, ghosting=ghosting), 3)[..., 0] / 255
    expected = 0.04 * gain, 0.04 / (1 - ghosting * 0.96), 1 / (1 + ghosting)
    assert (picture[45, 80], picture[45, 32], picture[88, 80]) == pytest.approx(expected, abs=0.002)


def test_every_case_and_preset_draws(saver_cases):
    sources = [path for path in [*saver_cases.glob("*/*"), *preset_paths().values()] if path.suffix == ".json"]
    for source in (path for path in sources if not path.name.endswith(".entities.json")):
        (painting,) = system(source).draw(Fraction(7), "hdr")
        coat = painting.picture.draw_list_at(420) if hasattr(painting.picture, "draw_list_at") else painting.picture
        assert sum(map(len, coat.batches)), source.name


def test_presets_load_without_a_warning(caplog):
    assert len([load_scene(path) for path in preset_paths().values() if path.suffix == ".json"]) >= 5
    assert caplog.text == ""


GHOSTED = gallery.EVERY_SPRITE | {"ghosting": 0.4, "finish": {"grain": 0.5, "animate": True}}
THINNING = scene(*gallery.SHAPES[:2], ghosting=0.6, timeline={"keys": [{"t": 0, "path": "ghosting", "value": 0}]})
PLAYLIST = sequence(
    segment("a", THINNING, {"type": "morph", "dur": 500}, 1000),
    segment(
        "b", scene(*gallery.SHAPES[:2], ghosting=0.3, background=solid("#432")), {"type": "fade", "dur": 500}, 1000
    ),
    segment("c", gallery.staged(gallery.LETTERING), {"type": "fade", "dur": 500}, 1000),
    loop=True,
)
SMALL = Picture(Size(96, 54))


@pytest.mark.parametrize("document", [GHOSTED, PLAYLIST, PLAYLIST | {"bed": THINNING}], ids=["ghosted", "cuts", "bed"])
def test_a_frame_alone_on_any_adapter_equals_that_of_a_full_run(each_device, document):
    loaded, rate = load(document), Fraction(24 if document is GHOSTED else 8)
    numbers = range(8 if document is GHOSTED else 20)
    full = list(hashes(loaded, SMALL, Clip(numbers, rate)))
    assert len({frame.pixel_hash for frame in full}) == len(full)
    for number in numbers[1::8]:
        assert list(hashes(loaded, SMALL, Clip(range(number, number + 1), rate), adapter=each_device.name)) == [
            full[number]
        ]


def test_a_thumbnail_is_the_large_picture_made_small():
    document = gallery.staged(gallery.SHAPES + gallery.LETTERING)
    large = srgb_bytes(document, 2, (640, 360)).reshape(90, 4, 160, 4, 3).mean(axis=(1, 3))
    assert psnr(srgb_bytes(document, 2, (160, 90)) - large) > 36


def test_only_headroom_lets_additive_layers_pass_white():
    document = scene(*[layer(position=CENTRE, blend="lighter")] * 3)
    assert pixels(document, range="hdr")[45, 80, 0] == 1
    assert pixels(document, range="hdr", headroom_stops=2)[45, 80, 0] == pytest.approx(4, rel=0.002)
    assert pixels(document, range="sdr", headroom_stops=2)[45, 80, 0] <= 1


def test_a_field_is_smooth_unless_blocks_are_asked_for():
    field = {"type": "field", "scale": 4, "bands": ["#000", "#f00", "#fff"], "drift": {"period": 10000}}
    document = scene(layer(opacity=0), background=field)
    blocks = pixels(document, 0.25, (384, 192), field_blocks=True)
    assert (blocks[::2, ::2] == blocks[1::2, 1::2]).all()
    assert (blocks == pixels(document, 0.2, (384, 192), field_blocks=True)).all()
    smooth = pixels(document, 0.25, (384, 192))
    assert (smooth[::2, ::2] != smooth[1::2, 1::2]).any()
    assert (smooth == blocks).mean() > 0.9


RED, GREEN = (scene(layer(DOT | {"color": colour}, position=CENTRE)) for colour in ("#ff0000", "#00ff00"))
FADE = sequence(segment("out", RED, {"type": "fade", "dur": 1000}), segment("in", GREEN))


def test_a_fade_mixes_encoded_values():
    assert srgb_bytes(FADE, 2.5)[45, 80] == pytest.approx([127.5, 127.5, 0], abs=0.2)


def test_over_a_bed_the_outgoing_scene_lies_on_top():
    picture = srgb_bytes(FADE | {"bed": scene(layer(opacity=0), background=solid("#0000ff"))}, 2.5)
    assert picture[45, 80] == pytest.approx([127.5, 63.75, 63.75], abs=0.2)
    assert picture[0, 0] == pytest.approx([0, 0, 255], abs=0.2)


@pytest.mark.parametrize("blend", ["lighter", "screen", "multiply"])
def test_during_a_fade_a_blend_does_not_reach_the_bed(blend):
    dot = scene(layer(DOT | {"color": "#ff0000"}, position=CENTRE, blend=blend))
    fade = sequence(segment("out", scene(layer(opacity=0)), {"type": "fade", "dur": 1000}), segment("in", dot))
    picture = srgb_bytes(fade | {"bed": scene(layer(opacity=0), background=solid("#0000ff"))}, 2.5)
    assert picture[45, 80] == pytest.approx([127.5, 0, 127.5], abs=0.2)


def test_a_stroked_drawing_that_spans_the_screen_takes_any_radius():
    def spanning(radius):
        stroke = {"color": "#f00", "width": 0.1}
        sprite = {"kind": "polygon", "radius": [radius] * 2, "color": "#fff", "path": "M-1 -1L1 0L0 1Z"}
        return srgb_bytes(scene(layer(sprite | {"span": "screen", "stroke": stroke}, position=CENTRE)))

    assert spanning(1e-320)[45, 80] == pytest.approx([255] * 3, abs=0.5)
