import base64
import gzip
import io
import pickle
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pydantic import TypeAdapter, ValidationError

from render_farm.drawing.svg import svg_ink
from render_farm.drawing.text.pinned_fonts import read_pinned
from render_farm.exact.hashes import digest
from render_farm.scene.assets import Asset, Assets
from render_farm.scene.logos import LogoFile, logo_of, with_fonts
from scripts import artwork_survey

RECT = '<rect width="10" height="10" {}/>'
RED, LIME, BLUE, BLACK, CLEAR = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0, 0, 0, 255], [0, 0, 0, 0]
STOPS = '<stop stop-color="#f00"/><stop offset="1" stop-color="#00f"/>'


def svg(body, prologue="", attributes='viewBox="0 0 10 10"'):
    return f'{prologue}<svg xmlns="http://www.w3.org/2000/svg" {attributes}>\n{body}</svg>'.encode()


def asset(data):
    return Asset("logo.svg", digest([data]), data)


def ink_of(data, assets=None):
    return logo_of(with_fonts(asset(data), assets or Assets(Path())))


def drawn(data, side=20, assets=None):
    ink = ink_of(data, assets)
    return ink.pixels(ink.page, side, side, side / ink.page[2])


def embedded(data):
    return f"data:image/png;base64,{base64.b64encode(data).decode()}"


def png(colour, kind="png"):
    Image.new("RGB", (4, 4), colour).save(file := io.BytesIO(), kind)
    return file.getvalue()


MIDDLES = {
    "classes over attributes": ("<style>.a{fill:lime}</style>" + RECT.format('class="a" fill="red"'), LIME),
    "specificity": ("<style>#b{fill:blue}.a{fill:lime}</style>" + RECT.format('class="a" id="b"'), BLUE),
    "important": ("<style>.a{fill:lime!important}</style>" + RECT.format('class="a" style="fill:red"'), LIME),
    "dark mode": ("<style>@media (prefers-color-scheme:dark){rect{fill:red}}</style>" + RECT.format(""), BLACK),
    "variables": ("<style>:root{--Brand:#00f}</style>" + RECT.format('fill="var(--Brand, red)"'), BLUE),
    "bad selector": ("<style>a:::b{fill:red}rect:last-child{fill:lime}</style>" + RECT.format(""), LIME),
    "bad value": ('<g fill="red">' + RECT.format('fill="blurple" stroke="null"') + "</g>", RED),
    "display p3": (RECT.format('fill="lime" style="fill:color(display-p3 .9175 .2003 .1386)"'), RED),
    "oklch": (RECT.format('fill="oklch(0.452 0.3132 264.05)"'), BLUE),
    "missing paint": (RECT.format('fill="url(#gone) blue"'), BLUE),
    "missing filter": (RECT.format('fill="red" filter="url(#gone)"'), RED),
    "unknown element": ("<description>exported</description><flowRoot><rect/></flowRoot>" + RECT.format(""), BLACK),
    "css transform": ('<rect width="2" height="2" style="transform:translateX(4px) translateY(4px)"/>', BLACK),
    "soft mask": (
        '<mask id="m">' + RECT.format('fill="#ccc"') + "</mask>" + RECT.format('mask="url(#m)"'),
        [0, 0, 0, 204],
    ),
    "blend": (RECT.format('fill="#ff0"') + RECT.format('fill="#0ff" style="mix-blend-mode:multiply"'), LIME),
    "filter on nothing": (
        '<filter id="f" filterUnits="userSpaceOnUse"><feFlood flood-color="#00f"/></filter><g filter="url(#f)"/>',
        BLUE,
    ),
    "marker": (
        '<marker id="m" overflow="visible"><circle r="3" fill="red"/></marker>'
        '<path d="M0 0L5 5" style="marker:url(#m)"/>',
        RED,
    ),
    "negative radius": (
        f'<radialGradient id="g" r="-1">{STOPS}</radialGradient>' + RECT.format('fill="url(#g)"'),
        BLUE,
    ),
    "bad arc flag": ('<path d="M0 1h10a5 9 0 7 1-10 0z"/>', CLEAR),
    "em": ('<rect font-size="3" width="1em" height="1em"/>', CLEAR),
    "overflow": ('<svg width="2" height="2" overflow="auto">' + RECT.format("") + "</svg>", BLACK),
    "line in its fallback": (
        f'<linearGradient id="g">{STOPS}</linearGradient><path d="M0 5h10" stroke="url(#g) lime" stroke-width="4"/>',
        LIME,
    ),
    "box of the unseen": (
        '<clipPath id="c" clipPathUnits="objectBoundingBox"><rect width=".7" height="1"/></clipPath>'
        f'<g clip-path="url(#c)">{RECT.format("""opacity="0" """)}<rect width="6" height="10"/></g>',
        BLACK,
    ),
    "origin of a clip": (
        '<clipPath id="c" transform="rotate(45)" transform-origin="5 5"><rect x="4" y="4" width="2" height="2"/>'
        "</clipPath>" + RECT.format('clip-path="url(#c)"'),
        BLACK,
    ),
    "bitmap": (f'<image width="10" height="10" href="{embedded(png("red", "bmp"))}"/>', RED),
    "svg within": (f'<image width="10" height="10" href="{embedded(svg(RECT.format("")))}"/>', BLACK),
    "loop": ('<g id="g"><use href="#g"/></g>' + RECT.format(""), BLACK),
}


@pytest.mark.parametrize("case", MIDDLES)
def test_it_is_drawn_as_a_browser_draws_it(case):
    body, colour = MIDDLES[case]
    assert drawn(svg(body))[10, 10].tolist() == pytest.approx(colour, abs=1)


@pytest.mark.parametrize(
    ("attributes", "page", "box"),
    [
        ('viewBox="-10 0 20 20"', (0, 0, 20, 20), (10, 0, 20, 10)),
        ('width="1in" height="48" viewBox="0 0 10 10"', (0, 0, 96, 48), (24, 0, 72, 48)),
        ('width="100%" height="100%" viewBox="0,0,5,5"', (0, 0, 5, 5), (0, 0, 5, 5)),
        ("", (0, 0, 10, 10), (0, 0, 10, 10)),
    ],
)
def test_the_page(attributes, page, box):
    ink = ink_of(svg(RECT.format(""), attributes=attributes))
    assert (ink.page, ink.box) == (pytest.approx(page, abs=0.1), pytest.approx(box, abs=0.1))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "shift_jis", "gzip"])
def test_encodings_and_line_ends_that_editors_save(encoding):
    text = svg("<style>.赤{fill:red}</style>" + RECT.format('class="赤"')).decode().replace("\n", "\r\n")
    data = (
        gzip.compress(text.encode())
        if encoding == "gzip"
        else f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>{text}'.encode(encoding)
    )
    assert drawn(data)[10, 10].tolist() == RED


@pytest.mark.parametrize("side", [20, 80])
def test_a_stroke_that_does_not_scale_is_in_pixels(side):
    line = (
        '<g transform="scale(5)" stroke-width="4" stroke="red">'
        '<path d="M0 1H2" vector-effect="non-scaling-stroke"/></g>'
    )
    assert drawn(svg(line), side)[:, 5, 3].sum() == 4 * 255


def test_nested_groups_survive_a_deep_zoom():
    body = '<g opacity=".999"><rect width=".1" height=".1"/>' * 5 + RECT.format('fill="red"') + "</g>" * 5
    assert (ink_of(svg(body)).pixels((8, 8, 8.5, 8.5), 16, 16) == RED).all()


def test_live_text_is_set_in_a_pinned_font_or_an_embedded_one():
    text = '<text y="9" font-size="8" font-family="Brand, sans-serif">iiii</text>'
    face = f"<style>@font-face{{font-family:Brand;src:url({embedded(read_pinned('JetBrains Mono').data)})}}</style>"
    assets = Assets(Path())
    file = with_fonts(asset(svg(text, attributes='viewBox="0 0 40 10"')), assets)
    assert list(assets.by_name) == ["font:Inter"]
    # Inter's i is a quarter of an em wide, and the monospace one is 0.6.
    assert logo_of(pickle.loads(pickle.dumps(file))).box[2] == pytest.approx(7.4, abs=0.5)
    assert ink_of(svg(face + text, attributes='viewBox="0 0 40 10"')).box[2] == pytest.approx(18.8, abs=0.5)


@pytest.mark.parametrize(
    "link",
    [
        '<image width="10" height="10" href="{}"/>',
        '<filter id="f"><feImage href="{}"/></filter>' + RECT.format('filter="url(#f)"'),
    ],
)
@pytest.mark.parametrize("is_within", [False, True])
def test_a_linked_file_is_left_out_with_a_warning(link, is_within, tmp_path):
    (tmp_path / "photo.png").write_bytes(png("red"))
    data, assets = svg(link.format(tmp_path / "photo.png")), Assets(tmp_path)
    if is_within:
        data = svg(f'<image width="10" height="10" href="{embedded(data)}"/>')
    assert not drawn(data, assets=assets).any()
    assert "reads no other file" in "".join(assets.warnings)


@pytest.mark.parametrize(
    ("body", "warning"),
    [
        ("<style>@keyframes a{to{fill:red}}</style>", "animation"),
        ("<rect><animate/></rect>", "animation"),
        ("<foreignObject>Words</foreignObject>", "foreignObject"),
        (RECT.format('style="clip-path:circle()"'), "CSS shape"),
        (RECT.format('style="mix-blend-mode:color-dodge"'), "makes of CPU"),
    ],
)
def test_what_a_browser_would_show_otherwise_gets_a_warning(body, warning):
    with_fonts(asset(svg(body)), assets := Assets(Path()))
    assert warning in "".join(assets.warnings)


LAUGHS = '<!ENTITY a0 "ha">' + "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(9))
REFUSED = {
    "entity 'x' names another file": svg("&x;", '<!DOCTYPE svg [<!ENTITY x SYSTEM "other.txt">]>'),
    "holds other entities": svg("<desc>&a9;</desc>", f"<!DOCTYPE svg [{LAUGHS}]>"),
    "expands too far": svg("&a;" * 9000, f'<!DOCTYPE svg [<!ENTITY a "{"x" * 9000}">]>'),
    "100 deep": svg("<g>" * 5000 + "</g>" * 5000),
    "32 MiB": gzip.compress(bytes(33 << 20), 1),
    "more than 1 s": svg('<filter id="f"><feMorphology radius="9"/></filter>' + RECT.format('filter="url(#f)"')),
    "shows nothing": svg(""),
    "not well-formed SVG": b"<svg",
    "PDF or Illustrator": b"%PDF-1.6",
    "not <svg>": b"<html/>",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_drawn_is_refused_with_its_cause(cause, monkeypatch):
    monkeypatch.setattr(svg_ink, "MAX_DRAWING_S", 1)
    with pytest.raises(ValidationError, match=f"logo.svg.*{cause}"):
        TypeAdapter(LogoFile).validate_python(asset(REFUSED[cause]), context=Assets(Path()))


def test_filters_and_arcs_are_the_same_with_the_cpus_features_off(monkeypatch):
    body = (
        '<filter id="f"><feTurbulence baseFrequency=".4"/><feSpecularLighting specularExponent="3.7">'
        '<feDistantLight azimuth="33" elevation="41"/></feSpecularLighting><feBlend in2="SourceGraphic" mode="hue"/>'
        f'<feGaussianBlur stdDeviation=".1"/></filter><radialGradient id="g" fx=".3">{STOPS}</radialGradient>'
        '<path d="M1 5a4 3 21 1 1 7 2z" fill="url(#g)" stroke="red" transform="rotate(7) skewX(3)" filter="url(#f)"/>'
    )
    usual = drawn(svg(body), 200)
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.cpu.hwcaps=-FMA,-AVX2,-AVX")
    assert len(np.unique(usual)) > 100
    assert (drawn(svg(body), 200) == usual).all()


@pytest.mark.skipif(not artwork_survey.OUTSIDE.is_dir(), reason="the outside files are not in ../shared/outside")
def test_a_sample_of_outside_files_matches_chromium(browser_page):
    """`scripts/artwork_survey.py` tries them all."""
    files = [*list(artwork_survey.logos().items())[5::20], *list(artwork_survey.svg_suite().items())[3::90]]
    files += artwork_survey.archived("pngsuite", ".png").items()
    assert [fault[:2] for fault in artwork_survey.survey(browser_page, dict(files))] == []
