import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

from render_farm.drawing.artwork.ink import ink_points, ink_raster
from render_farm.drawing.artwork.model import Shape
from render_farm.drawing.artwork.outline_ink import OutlineInk
from render_farm.drawing.artwork.regions import labelled
from render_farm.drawing.artwork.smooth_gradients import with_smooth_gradients
from render_farm.drawing.artwork.tracing import stippled_ink, traced
from render_farm.drawing.outlines.rings import area, box_ring
from render_farm.exact.hashes import digest
from render_farm.scene.assets import Asset
from render_farm.scene.logos import logo_of

FRAME = OutlineInk((Shape((box_ring((0, 0, 8, 4)), box_ring((1, 1, 4, 3))[::-1]), (1.0, 0.5, 0.0)),))


def logo(data, on_dark=True):
    if isinstance(data, str):
        data = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{data}</svg>'.encode()
    return logo_of(Asset("logo", digest([data]), data), on_dark)


def seen(data, on_dark=True):
    """Over black, indexed by x and y out of 100."""
    rgba = (ink := logo(data, on_dark)).pixels(ink.page, 100, 100)
    return np.rint(rgba[..., :3] * (rgba[..., 3:] / 255)).swapaxes(0, 1)


def test_a_raster_is_premultiplied_linear_light():
    raster = ink_raster(FRAME, 4, 2)
    assert raster[..., 3] == pytest.approx(np.array([[0.75, 0.5, 1, 1]] * 2), abs=0.005)
    assert raster[0, 1] == pytest.approx([0.5, 0.108, 0, 0.5], abs=0.005)


def test_points_are_even_and_so_is_any_first_part_of_them():
    points = ink_points(FRAME, 5200)
    assert points.spacing == pytest.approx((26 / 5200) ** 0.5, rel=0.01)
    for count in 5200, 520:
        cells = np.histogram2d(*points.places[:, :count], bins=(8, 4), range=((0, 8), (0, 4)))[0]
        assert cells[1:4, 1:3].sum() <= 0.002 * count
        # Chance alone would be off by its square root.
        assert cells[4:].std() < 0.5 * (count / 26) ** 0.5
    assert ink_points(FRAME, 5200, edge_weight=3).is_edge.mean() > 2 * points.is_edge.mean()


def test_ink_is_traced_and_stippled():
    assert sorted(map(area, traced(FRAME).rings)) == pytest.approx([-6, 32], rel=0.01)
    assert stippled_ink(FRAME).colours_rec709[:, 0] == pytest.approx([1, 0.216, 0], abs=0.01)


def test_regions_share_sides():
    rows = ["#.#.#.#", "#.#.#..", "#####.#", ".....#."]
    regions, count = labelled(np.array([list(row) for row in rows]) == "#")
    assert (count, regions[0, ::2].tolist(), regions[2, 6], regions[3, 5]) == (5, [1, 1, 1, 2], 3, 4)


def test_a_stem_that_touches_a_coloured_dot_turns_light_and_the_dot_stays():
    picture = seen('<rect x="40" y="35" width="14" height="55"/><circle cx="47" cy="27" r="12" fill="#d22"/>')
    assert picture[47, 70].min() > 230
    assert picture[47, 25].tolist() == [0xDD, 0x22, 0x22]


def test_an_all_but_clear_backdrop_counts_for_nothing():
    body = '<rect width="100" height="100" fill="#fff" opacity=".01"/><rect x="30" y="30" width="40" height="40"/>'
    assert seen(body)[50, 50].min() > 230
    assert logo(body).box == pytest.approx((30, 30, 70, 70), abs=0.2)


def test_dark_within_light_is_kept_and_a_dark_badge_rises_only_a_little():
    picture = seen(
        '<circle cx="25" cy="50" r="22" fill="#fc0"/><circle cx="25" cy="50" r="8"/>'
        '<circle cx="75" cy="50" r="22"/><circle cx="75" cy="50" r="8" fill="#fff"/>'
    )
    assert (picture[25, 50].max(), picture[75, 50].min()) == (0, 255)
    assert 70 < picture[75, 35].min() < 110


def test_a_dark_colour_keeps_its_hue_and_a_shadow_stays_dark():
    picture = seen(
        '<rect x="5" y="5" width="30" height="30" fill="#001f5b"/>'
        '<rect x="55" y="55" width="30" height="30" opacity=".25"/>'
        '<rect x="50" y="50" width="30" height="30" fill="#f80"/>'
    )
    red, green, blue = picture[20, 20]
    assert 90 < red < green < blue
    assert picture[83, 83].max() == 0


@pytest.mark.parametrize("kind", ["png", "jpeg"])
def test_a_logo_comes_off_a_white_ground_with_no_fringe(kind):
    image = Image.new("RGB", (800, 800), "white")
    pen = ImageDraw.Draw(image)
    pen.ellipse((80, 240, 400, 560), outline="#0a64dc", width=80)
    pen.rectangle((480, 240, 560, 560), "black")
    pen.rectangle((600, 240, 720, 560), "#ffe9a0")
    image.reduce(4).save(file := io.BytesIO(), kind, quality=90)
    picture = seen(file.getvalue())
    assert picture[2, 2].max() == picture[30, 50].max() == 0
    assert picture[15, 50].tolist() == pytest.approx([10, 100, 220], abs=6)
    assert picture[82, 50].tolist() == pytest.approx([255, 233, 160], abs=6)
    assert picture[:55, :, 0].max() < 80
    assert picture[65, 50].min() > 230
    assert seen(file.getvalue(), on_dark=False)[65, 50].max() < 6
    assert logo(file.getvalue()).box == pytest.approx((20, 60, 180, 140), abs=3)


def test_a_slow_gradient_gets_its_levels_back_and_flat_colour_stays():
    ramp = np.linspace(10, 22, 400)
    rgba = np.full((96, 400, 4), 255, np.uint8)
    rgba[:48, :, :3], rgba[48:, :, :3] = np.rint(ramp)[:, None], (232, 89, 12)
    smooth = with_smooth_gradients(rgba) * 255
    assert np.abs(smooth[10, 50:-50, 0] - ramp[50:-50]).max() < 0.1
    assert smooth[48:] == pytest.approx(rgba[48:], abs=1e-4)


def test_a_white_card_is_a_ground_but_a_white_frame_is_part_of_the_mark():
    dot = '<circle cx="50" cy="50" r="9" fill="#d22"/>'
    assert logo('<rect x="5" y="20" width="90" height="60" fill="#fff"/>' + dot).box == pytest.approx(
        (41, 41, 59, 59), abs=0.3
    )
    assert logo('<rect width="100" height="100" fill="none" stroke="#fff" stroke-width="9"/>' + dot).box == (
        0,
        0,
        100,
        100,
    )


def test_the_points_of_translucent_ink_add_up_to_the_light_that_it_shows_over_black():
    points = ink_points(
        logo('<rect width="40" height="9" fill="#fff"/><rect x="60" width="40" height="9" fill="#fff" opacity=".5"/>'),
        4000,
    )
    light, is_veiled = points.colours_rec709[1], points.places[0] > 50
    assert light[is_veiled].sum() / light[~is_veiled].sum() == pytest.approx(0.216, rel=0.03)
