"""Text sprites: the format's line breaking, reveals, and where the ink lands."""

import json

import pytest
from pytest import approx

from render_farm import Size, load_scene
from render_farm.core.errors import InputError
from render_farm.drawing.text.fonts import parse_font
from render_farm.drawing.text.line import shape_line
from render_farm.drawing.text.pinned_fonts import read_pinned
from render_farm.layers.saver.typesetting import break_lines, shown_lines, table_width_em
from tests.saver.scenes import CENTRE, layer, load, painters, scene

ORIGIN = {"x": 0, "y": 0}
BLOCK = {"kind": "textBlock", "text": "HH\nHHHH", "maxWidth": 1, "fontSize": 0.1, "font": "monospace"}


def test_the_table_of_widths():
    assert table_width_em("Hello world", is_mono=False) == approx(5.37)
    assert table_width_em("😀", is_mono=False) == approx(1.1)
    assert table_width_em("e\u0301🇫🇷👩\u200d🚀 ", is_mono=True) == approx(2.4)


def test_lines_fill_greedily_and_never_split_a_word():
    lines = break_lines("aa  bb cc\n \nunbreakable d", "Fira Code", 3.1)
    assert [line.text for line in lines] == ["aa bb", "cc", "", "unbreakable", "d"]


@pytest.mark.parametrize(
    ("mode", "progress", "shown"),
    [
        ("typewriter", 0, []),
        ("typewriter", 0.25, ["ab"]),
        ("typewriter", 0.625, ["ab cd", ""]),
        ("typewriter", 0.75, ["ab cd", "", "e\u0301"]),
        ("word", 0.2, ["ab"]),
        ("word", 1, ["ab cd", "", "e\u0301fg"]),
        ("line", 0.4, ["ab cd"]),
    ],
)
def test_reveals(mode, progress, shown):
    assert shown_lines(break_lines("ab cd\n\ne\u0301fg", "", 100), mode, progress) == shown


def only(sprite, **fields):
    return painters(scene(layer(sprite, **{"position": ORIGIN} | fields)))[0]


def test_a_block_is_anchored_by_its_widest_line_in_table_widths():
    plain = only(BLOCK | {"align": "right"}).bounds(0)[0]
    anchored = only(BLOCK | {"align": "right", "anchor": "bottom"}).bounds(0)[0]
    assert plain[2] == approx(1080, abs=12)
    assert anchored[:2] - plain[:2] == approx([-1080 + 2.4 * 108 / 2, -2 * 1.4 * 108])


def test_the_caret_follows_the_typed_text_and_blinks():
    typed = only(BLOCK | {"reveal": {"speed": 1, "caret": {"blink": 1}}})
    caret = typed.shapes(3000).records[-1]
    assert caret["box"] == approx([0.66, 0, 0.74, 1], abs=1e-3)
    assert caret["placement"] == approx([108, 0, 0, 108, 0, 1.4 * 108])
    assert (caret["opacity"], typed.shapes(3500).records[-1]["opacity"]) == (1, 0)


def test_glyphs_fade_in_one_after_another():
    fading = only(BLOCK | {"reveal": {"mode": "glyphFade", "progress": 0.25, "fade": 0.4}, "opacity": 0.5})
    assert fading.shapes(0).records["opacity"] * 2 == approx([0.625, 0.375, 0.125, 0, 0, 0], abs=1e-6)


def test_a_fonts_own_size_scales_with_the_viewport_and_bounds_are_the_inks():
    document = scene(
        layer({"kind": "text", "strings": ["Hg"], "font": "100px serif", "align": "left"}, position=ORIGIN)
    )
    line = shape_line("Hg", parse_font("serif"), load(document).layers[0].loaded_fonts)
    left, top, right, bottom = painters(document, size=Size(960, 540), viewport=Size(960, 540))[0].bounds(0)[0] / 50
    middle = line.baselines["middle"]
    assert (left, top + middle, right, bottom + middle) == approx(line.ink, abs=0.003)


def test_wide_text_is_squeezed_and_flipped_text_is_mirrored():
    label = {"kind": "text", "strings": ["HHHHHHHH"], "align": "left", "maxWidth": 0.1}
    squeezed = only(label, size=[0.1, 0.1]).bounds(0)[0]
    mirrored = only(label, size=[0.1, 0.1], flip=True, motion={"type": "drift", "speed": [0.1, 0.1], "angle": 180})
    assert squeezed[2] == approx(108, abs=2)
    assert mirrored.bounds(0)[0, 0] == approx(-squeezed[2])


def test_a_character_that_no_font_has_is_refused_at_loading_even_behind_a_key():
    keys = [{"t": 9000, "path": "layers.0.sprite.text", "value": "\U00013000"}]
    with pytest.raises(InputError, match=r"U\+13000"):
        load(scene(layer(BLOCK, position=CENTRE), timeline={"keys": keys}))


def test_every_font_is_named_by_digest_the_scenes_own_too(tmp_path):
    (pinned,) = load(scene(layer(BLOCK))).layers[0].loaded_fonts.pinned
    assert list(load(scene(layer(BLOCK))).asset_digests.values()) == [pinned.digest]
    (tmp_path / "own.ttf").write_bytes(read_pinned(pinned.name).data)
    (tmp_path / "scene.json").write_text(json.dumps(scene(layer(BLOCK), fonts=["own.ttf"])))
    assert load_scene(tmp_path / "scene.json").asset_digests["own.ttf"] == pinned.digest
