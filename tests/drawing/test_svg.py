import pytest

from render_farm.core.errors import InputError
from render_farm.drawing.artwork.model import artwork_bounds, shapes
from render_farm.drawing.outlines.rings import area
from render_farm.drawing.svg.read import read_svg

RECT = '<rect width="10" height="10" {}/>'


def svg(body, prologue="", attributes='viewBox="0 0 100 100"'):
    return f'{prologue}<svg xmlns="http://www.w3.org/2000/svg" {attributes}>\n{body}</svg>'.encode()


@pytest.mark.parametrize(
    ("body", "colour"),
    [
        (RECT.format(""), (0, 0, 0)),
        (f'<g fill="red">{RECT.format("")}</g>', (1, 0, 0)),
        ("<style>.a{fill:lime}</style>" + RECT.format('class="a" fill="red"'), (0, 1, 0)),
        ("<style>#b{fill:blue}.a{fill:lime}</style>" + RECT.format('class="a" id="b"'), (0, 0, 1)),
        ("<style>.a{fill:lime}</style>" + RECT.format('class="a" style="fill:red"'), (1, 0, 0)),
        ("<style>.a{fill:lime!important}</style>" + RECT.format('class="a" style="fill:red"'), (0, 1, 0)),
        ("<style>@media (prefers-color-scheme:dark){rect{fill:red}}</style>" + RECT.format(""), (0, 0, 0)),
        ("<style>:root{--Brand:#0ff}</style>" + RECT.format('fill="var(--Brand, red)"'), (0, 1, 1)),
        (RECT.format('fill="url(#gone) blue"'), (0, 0, 1)),
    ],
)
def test_the_cascade(body, colour):
    (shape,) = read_svg(svg(body), "a.svg").artwork
    assert shape.paint == colour


@pytest.mark.parametrize(
    ("attributes", "page", "ink"),
    [
        ('viewBox="-10 0 20 20"', (0, 0, 20, 20), (10, 0, 20, 10)),
        ('width="1in" height="48" viewBox="0 0 10 10"', (0, 0, 96, 48), (24, 0, 72, 48)),
        ('width="100%" height="100%" viewBox="0,0,5,5"', (0, 0, 5, 5), (0, 0, 5, 5)),
        ("", (0, 0, 10, 10), (0, 0, 10, 10)),
    ],
)
def test_the_page(attributes, page, ink):
    picture = read_svg(svg(RECT.format(""), attributes=attributes), "a.svg")
    assert (picture.box, artwork_bounds(picture.artwork)) == (pytest.approx(page), pytest.approx(ink))


def test_holes_and_clips_are_cut_from_the_geometry():
    body = '<clipPath id="c"><rect width="20" height="40"/></clipPath>'
    body += '<path clip-path="url(#c)" fill-rule="evenodd" d="M0 0h40v40h-40zM10 10h20v20h-20z"/>'
    (shape,) = shapes(read_svg(svg(body), "a.svg").artwork)
    assert sum(map(area, shape.rings)) == 600


def test_a_masks_shapes_keep_and_remove_in_paint_order():
    coats = zip([50, 40, 30, 25, 20, 10], ["#fff", "#000", "#fff", "#fff", "#000", "#fff"], strict=True)
    body = "".join(f'<rect width="{side}" height="{side}" fill="{fill}"/>' for side, fill in coats)
    (shape,) = read_svg(svg(f'<mask id="m">{body}</mask><path d="M0 0h99v99H0z" mask="url(#m)"/>'), "a.svg").artwork
    assert sum(map(area, shape.rings)) == 2500 - 1600 + 900 - 400 + 100


def test_a_shared_clip_in_box_units_follows_each_shape():
    body = '<clipPath id="c" clipPathUnits="objectBoundingBox"><rect width=".5" height="1"/></clipPath>'
    body += "".join(f'<rect width="{width}" height="1" clip-path="url(#c)"/>' for width in (10, 40))
    assert [area(shape.rings[0]) for shape in read_svg(svg(body), "a.svg").artwork] == [5, 20]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encodings_and_line_ends_that_editors_save(encoding):
    data = svg(RECT.format('id="é"')).decode().replace("\n", "\r\n").encode(encoding)
    assert artwork_bounds(read_svg(data, "a.svg").artwork) == (0, 0, 10, 10)


LAUGHS = '<!ENTITY a0 "ha">' + "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(9))
USES = RECT.format('id="g0"') + "".join(f'<g id="g{n + 1}">' + f'<use href="#g{n}"/>' * 10 + "</g>" for n in range(9))
TANGLE = " ".join(f"{n * 7919 % 1009},{n * n * 31 % 997}" for n in range(20_000))

REFUSED = {
    '<text id="t">.*outlines': svg('<text id="t">Hi</text>'),
    "line 2: <rect>.*<filter>": svg('<filter id="f"/>' + RECT.format('filter="url(#f)"')),
    "<foreignObject>": svg("<foreignObject/>"),
    "<animate>": svg('<rect width="1" height="1"><animate/></rect>'),
    "<path>.*markers": svg('<path d="M0 0h9" marker-end="url(#m)"/>'),
    "mix-blend-mode": svg(RECT.format('style="mix-blend-mode:multiply"')),
    "<mask.*partial opacity": svg(
        f'<mask id="m">{RECT.format("""fill="grey" """)}</mask>' + RECT.format('mask="url(#m)"')
    ),
    "'blurple' is not": svg(RECT.format('fill="blurple"')),
    "<path>.*needs 2": svg('<path d="M0 0L1"/>'),
    "<image>.*another file": svg('<image href="photo.png" width="1" height="1"/>'),
    "<use>.*another file": svg('<use href="other.svg#a"/>'),
    "<rect>.*another file": svg(RECT.format('fill="url(other.svg#a)"')),
    "@import": svg('<style>@import "other.css";</style>'),
    "entity 'x' names another file": svg("&x;", '<!DOCTYPE svg [<!ENTITY x SYSTEM "other.txt">]>'),
    "holds other entities": svg("<desc>&a9;</desc>", f"<!DOCTYPE svg [{LAUGHS}]>"),
    "expands too far": svg("&a;" * 9000, f'<!DOCTYPE svg [<!ENTITY a "{"x" * 9000}">]>'),
    "expands to more than": svg(USES),
    "refers to itself": svg('<g id="g"><use href="#g"/></g>'),
    "100 deep": svg("<g>" * 5000 + "</g>" * 5000),
    "dashes": svg('<path d="M0 0H99" stroke="red" stroke-dasharray="1e-9"/>'),
    "cross itself": svg(f'<polygon points="{TANGLE}"/>'),
    "is not a length": svg(f'<circle r="{"1" * 100_000}!"/>'),
    "transform .* cannot be read": svg(RECT.format(f'transform="{"a" * 100_000}"')),
    "scaled too far": svg(RECT.format('transform="scale(1e30) scale(1e30)"')),
    "viewBox": svg("", attributes='viewBox="0 0 0 0"'),
    "not well-formed": b"\x89PNG",
    "not <svg>": b"<html/>",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_or_must_not_be_drawn_is_refused_by_name(cause):
    with pytest.raises(InputError, match=f"^logo.svg: .*{cause}"):
        read_svg(REFUSED[cause], "logo.svg")
