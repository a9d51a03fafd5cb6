"""Every adapter must match the NumPy twins bit for bit, and the twins the published values."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from render_farm.core.picture import Size
from render_farm.drawing.outlines.affine import IDENTITY, Affine
from render_farm.drawing.paint import builders as make
from render_farm.drawing.paint.painting import DrawList, Field, Finish, Ghosted, Painting
from render_farm.drawing.paint.shapes import BLENDS
from render_farm.exact.colour import linear_to_srgb, srgb_to_linear
from render_farm.gpu.paint import classes
from render_farm.gpu.paint.underlay import backdrop_rows
from tests.oracle import to_half
from tests.paint import twin
from tests.paint.support import DUSK, SIZE, draw, menagerie, same_bits

F = np.float32
THERMAL = Field(((0.1, 0.1, 0.2), (0, 0.5, 0.7), (1, 0.9, 0), (1, 0.3, 0.7)), 1, 2.2, (0, 0.3), 3, 0.4, levels=4)


@pytest.mark.parametrize("seed", range(4))
def test_every_shape_over_a_backdrop_with_headroom_grain_and_knee(each_device, seed):
    painting = Painting(DrawList(DUSK, menagerie(seed)), finish=Finish(0.8, 0.5, 71), headroom_stops=2, has_knee=True)
    expected = twin.coat_frame(each_device, painting, SIZE, float(linear_to_srgb(np.array(4.0))))
    assert same_bits(draw(each_device, painting, band_px=32), expected)


def test_every_shape_on_a_clear_sheet(each_device):
    painting = Painting(DrawList(None, menagerie(5)), view=Affine(0.9, 0.2, -0.1, 1.1, 3.3, -4.1))
    assert same_bits(draw(each_device, painting, transparent=True), twin.coat_frame(each_device, painting, SIZE, 1))


def test_the_kernel_for_soft_light_alone_at_an_even_width(each_device, monkeypatch):
    monkeypatch.setattr(classes, "_MIN_SOFT_ENTRIES", 1)
    rng = np.random.default_rng(1)
    glow = make.discs(rng.uniform(0, 70, (20, 2)), 30, rng.random((20, 3)), 0.7, soft=True).styled(blend="lighter")
    painting = Painting(DrawList(DUSK, [glow]))
    size = Size(74, 70)
    assert same_bits(draw(each_device, painting, size=size), twin.coat_frame(each_device, painting, size, 1))


def test_ghosting_between_two_ticks(each_device):
    def draw_list_at(tick):
        return DrawList(DUSK, [make.discs([(35 + 3 * tick, 35)], 90, (0.9, 0.5, 0.2), 0.3, soft=True)])

    ticks = [np.zeros((SIZE.height, SIZE.width, 4), F)]
    for tick in range(4):
        rows, kept = (part.astype(F) for part in backdrop_rows(DUSK, SIZE.height, 1 - 0.8 * bool(tick)))
        under = rows[:, None] + ticks[-1] * kept[:, None, None]
        ticks.append(twin.through_plate(twin.shade(each_device, draw_list_at(tick).batches, IDENTITY, under, 1, True)))
    painting = Painting(Ghosted(draw_list_at, 0.8, Fraction(23, 600)))
    expected = twin.finish(ticks[-2] * F(0.7) + ticks[-1] * F(0.3), painting, is_opaque=True)
    assert same_bits(draw(each_device, painting), expected)


@pytest.mark.parametrize(("scale", "step_px"), [(2.2, 1), (0.15, 4)])
def test_a_field(each_device, scale, step_px):
    painting = Painting(DrawList(replace(THERMAL, scale=scale)))
    expected = twin.finish(twin.field_pixels(painting.picture.background, SIZE, step_px), painting, is_opaque=True)
    assert same_bits(draw(each_device, painting, band_px=32), expected)


@pytest.mark.parametrize("blend", BLENDS)
def test_a_moved_picture_over_another(each_device, blend):
    under, picture = Painting(DrawList(DUSK)), Painting(DrawList(THERMAL))
    placement = Affine.scaling(0.43).then(Affine.rotation(0.3)).then(Affine.translation(30, 9))
    light = twin.moved(draw(each_device, picture), placement) * F([1.5, 1.5, 1.5, 0.75])
    expected = to_half(twin.blend(draw(each_device, under).astype(F), light, BLENDS.index(blend)))
    over = replace(picture, placement=placement, gain=2.0, opacity=0.75, blend=blend)
    assert same_bits(draw(each_device, under, replace(over, mixes_in_light=True), band_px=32), expected)
    if blend != "lighter":
        moved = twin.moved(draw(each_device, picture), placement)
        expected = to_half(twin.mixed(draw(each_device, under).astype(F), moved, 2.0, 0.75, BLENDS.index(blend)))
    assert same_bits(draw(each_device, under, over, band_px=32), expected)


def test_the_decoding_curve_is_within_a_tenth_of_a_float16_step():
    values = np.linspace(0, 16, 200_001, dtype=F)
    np.testing.assert_allclose(twin.decode(values), srgb_to_linear(values), rtol=4e-5)


@pytest.mark.parametrize(
    ("seed", "time_ms", "u", "v", "value"),
    [
        (1, 0, 0, 0, 0.536938466059),
        (1, 1200, 0.77, 0.21, 0.511273691004),
        (42, 123400, -0.3, 2.4, 0.613063985214),
        (4294967295, 39900, 0.013, 0.5, 0.147607832205),
    ],
)
def test_field_values_are_those_of_the_saver_format(seed, time_ms, u, v, value):
    turn = 2 * np.pi * time_ms / 40000
    x, y = F([2.2 * u + 0.3 * np.sin(turn)]), F([2.2 * v + 0.3 * np.cos(turn)])
    assert twin.field_values(replace(THERMAL, seed=seed), x, y)[0] == pytest.approx(value, abs=2e-5)


def test_grain_and_dither_tiles_are_those_of_the_saver_format():
    grain, dither = twin.overlay_bytes(*np.indices((8, 8))[::-1], 71)
    assert grain[0, :4].tolist() == [130, 67, 81, 69]
    ranks = np.array([[0, 32, 8, 40, 2, 34, 10, 42], [63, 31, 55, 23, 61, 29, 53, 21]])
    assert np.array_equal(dither[[0, 7]], np.floor(255 * (ranks + 0.5) / 64 + 0.5))
