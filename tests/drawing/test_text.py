import io
import pickle
from pathlib import Path

import numpy as np
import pytest
from bidi import get_display
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.areaPen import AreaPen
from fontTools.pens.boundsPen import BoundsPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont

from render_farm.core.errors import InputError
from render_farm.drawing.artwork.model import Bitmap, Gradient, colours_at
from render_farm.drawing.outlines.rings import area, bounds
from render_farm.drawing.text import pinned_fonts
from render_farm.drawing.text.direction import embedding_levels, visual_order
from render_farm.drawing.text.fonts import FontStyle, parse_font
from render_farm.drawing.text.line import measure, shape_line
from render_farm.exact.hashes import digest
from render_farm.scene.assets import Asset, Assets
from render_farm.scene.text_fonts import load_fonts, warn_of_unused

COLOUR_EMOJI = Path("/usr/share/fonts/truetype/noto/NotoColorEmoji.ttf")


def asset(name, data):
    return Asset(name, digest([data]), data)


def shaped(text, font="sans-serif", files=()):
    style = parse_font(font)
    return shape_line(text, style, load_fonts(Assets(Path()), [(text, style)], files))


def web_font(file, flavor):
    font = TTFont(io.BytesIO(file.data))
    font.flavor = flavor
    font.save(packed := io.BytesIO())
    return asset(f"{file.name}.{flavor}", packed.getvalue())


def block_font(family="Blocks", width=500, weight=400, layers=None):
    """A font whose `A` and rocket are rectangles, with colour layers for the rocket if they are given."""
    builder = FontBuilder(1000, isTTF=True)
    boxes = {".notdef": 100, "A": width, "rocket": 1000, "half": 500}
    builder.setupGlyphOrder(list(boxes))
    builder.setupCharacterMap({ord("A"): "A", ord("🚀"): "rocket"})
    glyphs = {}
    for name, right in boxes.items():
        pen = TTGlyphPen(None)
        pen.moveTo((0, 0))
        for point in (0, 700), (right, 700), (right, 0):
            pen.lineTo(point)
        pen.closePath()
        glyphs[name] = pen.glyph()
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics({name: (right, 0) for name, right in boxes.items()})
    builder.setupHorizontalHeader(ascent=900, descent=-300)
    builder.setupNameTable({"familyName": family, "styleName": "Regular"})
    builder.setupOS2(usWeightClass=weight)
    if layers:
        builder.setupCOLR({"rocket": layers})
        builder.setupCPAL([[(1, 0, 0, 1), (0, 0, 1, 1)]])
    builder.save(file := io.BytesIO())
    return asset(f"{family}-{weight}.ttf", file.getvalue())


@pytest.mark.parametrize(
    ("css", "style", "generic"),
    [
        ("", FontStyle(), "sans"),
        ("bold 11px 'SF Mono', monospace", FontStyle(("SF Mono", "monospace"), 700, size_px=11), "mono"),
        ("italic 300 serif", FontStyle(("serif",), 300, italic=True), "serif"),
        ("bold", FontStyle(weight=700), "sans"),
        ('"Courier New"', FontStyle(("Courier New",)), "mono"),
        ("Georgia", FontStyle(("Georgia",)), "serif"),
    ],
)
def test_css_font_strings(css, style, generic):
    assert (parse_font(css), parse_font(css).generic) == (style, generic)


def test_a_glyph_has_the_area_and_bounds_that_fonttools_finds():
    font = TTFont(io.BytesIO(pinned_fonts.read_pinned("Inter").data))
    glyphs, em = font.getGlyphSet(location={"wght": 700}), font["head"].unitsPerEm
    glyphs["O"].draw(area_pen := AreaPen(glyphs))
    glyphs["O"].draw(bounds_pen := BoundsPen(glyphs))
    left, bottom, right, top = (side / em for side in bounds_pen.bounds)
    line = shaped("O", "bold sans-serif")
    assert sum(map(area, line.rings)) == pytest.approx(abs(area_pen.value) / em**2, rel=0.003)
    assert line.ink == pytest.approx((left, -top, right, -bottom), abs=0.001)
    assert line.advance == pytest.approx(glyphs["O"].width / em, abs=0.001)


def test_kerning_ligatures_and_marks():
    assert shaped("AV").advance < shaped("A").advance + shaped("V").advance - 0.03
    assert len(shaped("fi", "serif").glyphs) == 1
    assert len(shaped("=>", "monospace").rings) == 3
    assert shaped("q\u0301").advance == shaped("q").advance
    assert shaped("q\u0301").ink[1] < shaped("q").ink[1] - 0.1


def test_arabic_joins_and_runs_right_to_left():
    word = shaped("محمد")
    assert [glyph.text_index for glyph in word.glyphs] == [3, 2, 1, 0]
    assert sum(area(ring) > 0 for ring in word.rings) == 1


@pytest.mark.parametrize(
    "text", ["abc שלום 123 def", "שלום abc (def)!", "a (שלום) [b] ג", "مرحبا 12.5% x", "a \u2067b אב\u2069 c"]
)
def test_mixed_directions_are_ordered_as_by_the_unicode_bidi_crate(text):
    def plain(chars):
        return "".join(chars).translate(str.maketrans(")]", "([", "\u2067\u2069"))

    assert plain(text[index] for index in visual_order(embedding_levels(text))) == plain(get_display(text))


def test_a_fresh_install_has_symbols_scripts_and_emoji_and_names_each_font(caplog):
    assets, text = Assets(Path()), "a ✦★♥→∑░ नमस्ते ไทย 👨‍👩‍👧 🇫🇷"
    fonts = pickle.loads(pickle.dumps(load_fonts(assets, [(text, FontStyle())])))
    assert {"font:Inter", "font:Noto Emoji", "font:Noto Sans Thai"} <= assets.by_name.keys()
    assert not {"font:Noto Sans CJK", "font:Noto Sans Arabic"} & assets.by_name.keys()
    assert all(file.digest == digest([file.data]) for file in assets.by_name.values())
    assert shape_line(text, FontStyle(), fonts).advance == measure(text, FontStyle(), fonts) > 10
    assert "--font" in caplog.text


def test_a_missing_character_is_an_error_that_says_how_to_supply_it(monkeypatch):
    with pytest.raises(InputError, match=r"U\+13000 EGYPTIAN HIEROGLYPH A001.*--font"):
        shaped("a𓀀")
    installed = pinned_fonts.read_pinned
    monkeypatch.setattr(pinned_fonts, "read_pinned", lambda name: None if name == pinned_fonts.CJK else installed(name))
    with pytest.raises(InputError, match=r"U\+82B1.*render-farm\[cjk\]"):
        shaped("花")


def test_cjk_comes_from_the_extra():
    pytest.importorskip("manimgx_fonts_cjk")
    assert shaped("花火").advance == 2


def test_own_fonts_are_chosen_by_family_and_weight_and_others_fill_in():
    files = [block_font(), block_font(width=900, weight=700)]
    assert shaped("A", "Blocks", files).ink == pytest.approx((0, -0.7, 0.5, 0), abs=1e-4)
    assert shaped("A", "bold blocks", files).advance == pytest.approx(0.9, abs=1e-4)
    assert shaped("Ab", "Blocks", files).advance == pytest.approx(0.5 + shaped("b").advance, abs=1e-4)
    assert shaped("A", "italic Blocks", files).ink[2] > 0.6
    baselines = shaped("A", "Blocks", files).baselines
    assert [baselines[name] for name in ("top", "middle", "bottom")] == pytest.approx([-0.75, -0.25, 0.25], abs=1e-4)


def test_a_font_that_no_text_names_replaces_the_generic_families():
    assert shaped("A", "serif", [block_font()]).advance == 0.5
    assert shaped("A", "Inter", [block_font()]).advance == shaped("A").advance
    texts = [("A", parse_font("Blocks")), ("A", parse_font("monospace"))]
    fonts = load_fonts(Assets(Path()), texts, [block_font()])
    assert [measure(*text, fonts) for text in texts] == pytest.approx([0.5, 0.6], abs=1e-4)


def test_no_font_is_swapped_or_ignored_in_silence(caplog):
    texts = [("b", parse_font("Futura"))]
    warn_of_unused(load_fonts(Assets(Path()), texts, [block_font()]), texts)
    load_fonts(Assets(Path()), texts)
    assert "Futura, so Inter is used" in caplog.text
    assert "font = 'Blocks'" in caplog.text


@pytest.mark.parametrize("data", [b"", b"not a font", b"wOF2" + bytes(60), block_font().data[:300]])
def test_a_file_that_is_no_font_is_refused(data):
    with pytest.raises(InputError, match=r"bad\.ttf"):
        shaped("A", files=[asset("bad.ttf", data)])


def test_colr_layers():
    red, ink = shaped("🚀", files=[block_font(layers=[("rocket", 0), ("half", 0xFFFF)])]).art
    assert (red.paint, ink.paint) == ((1, 0, 0), None)
    assert bounds(ink.rings) == pytest.approx((0, -0.7, 0.5, 0), abs=1e-4)


@pytest.mark.parametrize(
    "gradient",
    [
        {"Format": 4, "x0": 0, "y0": 0, "x1": 400, "y1": 0, "x2": 0, "y2": 100},
        {"Format": 6, "x0": 0, "y0": 0, "r0": 0, "x1": 0, "y1": 0, "r1": 400},
    ],
)
def test_colr_gradients_under_a_transform(gradient):
    filled = {"Format": 10, "Glyph": "half", "Paint": gradient | {"ColorLine": {"ColorStop": [(0, 0), (1, 1)]}}}
    (shape,) = shaped("🚀", files=[block_font(layers={"Format": 14, "dx": 200, "dy": 0, "Paint": filled})]).art
    assert isinstance(shape.paint, Gradient)
    assert bounds(shape.rings) == pytest.approx((0.2, -0.7, 0.7, 0), abs=1e-3)
    assert colours_at(shape, np.array([[0.3, 0.0]]))[0] == pytest.approx([0.75, 0, 0.25, 1], abs=1e-3)


@pytest.mark.skipif(not COLOUR_EMOJI.exists(), reason="needs Debian's fonts-noto-color-emoji")
def test_bitmap_emoji_keep_their_colours_and_leave_digits_alone():
    line = shaped("1 👍🏽", files=[asset("emoji.ttf", COLOUR_EMOJI.read_bytes())])
    (shape,) = line.art
    assert isinstance(shape.paint, Bitmap)
    red, _, blue, _ = shape.paint.pixels.rgba[80, 60]
    assert red > blue
    assert len(line.rings) == 1


@pytest.mark.parametrize("flavor", ["woff", "woff2"])
def test_a_web_font_sets_text_as_the_font_in_it_does(flavor):
    line = shaped("AA", files=[web_font(block_font(width=620), flavor)])
    assert (line.advance, line.ink) == (
        shaped("AA", files=[block_font(width=620)]).advance,
        pytest.approx((0, -0.7, 1.24, 0), abs=1e-3),
    )


@pytest.mark.parametrize(("font", "faked"), [("400", []), ("bold", ["bold"]), ("italic 700", ["bold", "italic"])])
def test_a_faked_bold_or_italic_gets_a_warning(font, faked):
    assets = Assets(Path())
    load_fonts(assets, [("A", parse_font(f"{font} Blocks")), ("B", parse_font(f"{font} Inter"))], [block_font()])
    assert sorted(assets.warnings) == [
        f"Blocks has no {look}, so one is faked: give its {look} font file" for look in faked
    ]
