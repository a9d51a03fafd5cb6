"""Shape layers, against their areas and lengths by geometry."""

import math

import numpy as np
import pytest

from render_farm import InputError
from render_farm.exact.colour import linear_to_srgb

SHAPE = '[[layers]]\nkind = "shape"\n'
SIZE = (200, 100)


@pytest.fixture
def draw(load, shoot):
    return lambda keys, *times: shoot(load(SHAPE + keys.replace("; ", "\n")), *times, size=SIZE, transparent=True)


@pytest.mark.parametrize(
    ("keys", "area"),
    [
        ("", 200 * 100),
        ("width = 0.5; height = 0.5; radius = 0.2", 100 * 50 - (4 - math.pi) * 20 * 20),
        ("width = 0.5; height = 0.5; radius = 1", 50 * 50 + math.pi * 25 * 25),
        ('shape = "ellipse"', math.pi * 100 * 50),
        ('shape = "ellipse"; aspect = 1', math.pi * 50 * 50),
        ('path = "M0 0 H2 L1 2 Z"', 100 * 100 / 2),
        ('path = "M0 0 H2 L1 2 Z"; aspect = 2', 200 * 100 / 2),
        ('path = "M3 7 H9"; width = 0.5; stroke = "#fff"; stroke_width = 0.1', 100 * 10 + math.pi * 25),
        ('width = 0.5; height = 0.5; stroke = "#fff"; stroke_width = 0.1', 110 * 60 - 90 * 40),
        ('fill = "#ffffff80"', 200 * 100 * 128 / 255),
    ],
)
def test_areas(draw, keys, area):
    assert draw(keys)[..., 3].sum() == pytest.approx(area, rel=0.003)


def test_a_stroke_draws_on_clockwise_from_the_top(draw):
    ring = (
        'shape = "ellipse"; aspect = 1; height = 0.8; stroke = "#fff"; stroke_width = 0.1; cap = "butt"; stroke_end = 0'
    )
    key = 'keys = [{ at = 0, ease = "linear", set = { stroke_end = 1 } }]'
    alphas = [frame[..., 3] for frame in draw(f"{ring}; {key}", 0, 0.25, 0.5, 1)]
    assert [alpha.sum() for alpha in alphas] == pytest.approx(np.array([0, 0.25, 0.5, 1]) * math.tau * 400, rel=0.003)
    assert alphas[1][:50, 100:].sum() == pytest.approx(alphas[1].sum(), rel=0.01)


def test_a_stroke_goes_through_a_paths_parts_in_turn(draw):
    lines = 'path = "M0 0H4 M0 1H4"; width = 0.8; stroke = "#fff"; stroke_width = 0.1; cap = "butt"'
    alpha = draw(f"{lines}; stroke_start = 0.25; stroke_end = 0.625")[..., 3]
    assert [alpha[:50, 100:].sum(), alpha[50:, :60].sum(), alpha.sum()] == pytest.approx([800, 400, 1200], rel=0.003)


def test_gradients_are_even_in_srgb(draw):
    down, across = (np.arange(100) + 0.5) / 100, (np.arange(200) + 0.5) / 200
    assert linear_to_srgb(draw('fill = ["#000", "#fff"]')[:, 7, 0]) == pytest.approx(down, abs=0.003)
    stopped = draw('fill = ["#000", "#fff"]; angle = 0; stops = [0.5, 1]')[7, :, 0]
    assert linear_to_srgb(stopped) == pytest.approx(np.maximum(2 * across - 1, 0), abs=0.003)
    radial = draw('fill = ["#000", "#fff"]; gradient = "radial"; center = "top-left"')[..., 0]
    assert linear_to_srgb(radial.diagonal()) == pytest.approx(down * math.sqrt(2 / 5), abs=0.003)


def test_a_gradient_to_nothing_keeps_its_colour(draw):
    alpha, plain = draw('fill = ["#f00", "transparent"]')[50, 0], draw('fill = "#ff00007e"')[0, 0]
    assert alpha == pytest.approx(plain, abs=0.005)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("stroke_width = 0.1", "stroke_width needs a stroke"),
        ("keys = [{ at = 0, set = { stroke_end = 1 } }]", "stroke_end needs a stroke"),
        ('shape = "ellipse"; radius = 0.1', "radius needs a rectangle"),
        ('fill = "#000"; angle = 3', "angle needs a linear gradient"),
        ('fill = ["#000", "#fff"]; stops = [0]', "stops: should be one for each colour"),
        ('fill = "#000"; keys = [{ at = 0, set = { fill = ["#000", "#fff"] } }]', "as many colours"),
        ('fill = "navy"', "fill: 'navy' is not a colour"),
        ('path = "M1 1"', "path: has no length"),
        ('path = "M0 0 X"', "path: "),
    ],
)
def test_faults_are_named(draw, keys, message):
    with pytest.raises(InputError, match=message):
        draw(keys)
