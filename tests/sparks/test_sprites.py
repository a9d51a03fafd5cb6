import math

import numpy as np
import pytest

from render_farm.core.picture import Size
from render_farm.drawing.paint.painting import Backdrop, DrawList, Painting
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.renderer import Renderer
from render_farm.gpu.space import layouts
from tests.sparks import twins
from tests.sparks.scenes import SIZE, draw, drawing_of, effect_of, still

HEAD_ON = {"eye": [0, 0, 10], "target": [0, 0, 0]}
PX_PER_M = SIZE.height / 2 / math.tan(math.pi / 8) / 10
MIDDLE = (33, 50)
CLOUD = {"burst": 30, "shape": "sphere", "radius": 3, "size": [0.05, 2], "speed": [2, 6], "color": [1, 0.5, 0.2, 0.8]}
MIXTURE = (
    effect_of("smoke", **CLOUD, draw="billboard", blend="alpha", albedo=1, noise=0.9, angle=[0, 6]),
    effect_of("flame", **CLOUD, draw="stretched", noise=0.7, stretch=0.3, emission=3),
    effect_of(
        "ribbons", **{**CLOUD, "burst": 4, "size": 0.4}, draw="ribbon", points=6, trail=0.25, gravity=[0, -30, 0]
    ),
)


def picture(device, *effects, **table):
    return draw(device, drawing_of(*effects, camera=HEAD_ON, **table), transparent=True)


@pytest.mark.parametrize("rows", [1, 4])
def test_sprites_match_their_twin(each_device, rows):
    (space,) = drawing_of(*MIXTURE, ticks=21, camera=HEAD_ON, burn=0.4)
    pixels, settings, buffers = twins.draw_and_read(each_device, space, rows, transparent=True)
    sprites = buffers["sprites"][: settings["sprite_count"] * layouts.SPRITE.itemsize].view(layouts.SPRITE)
    assert np.array_equal(pixels, twins.sprite_frame(sprites, SIZE, 0.4))
    assert pixels[..., 3].max() > 0.7


def test_additive_sprites_add_their_colour_to_any_layer_beneath(device):
    glows = [still(name, [0, 0, z], size=3, draw="billboard", color=[2, 1, 0]) for name, z in (("a", 0), ("b", 1))]
    beneath = Painting(DrawList(Backdrop.solid((0.0, 0.0, 1.0))))
    pixels = draw(device, [beneath, *drawing_of(*glows, camera=HEAD_ON)])
    assert pixels[MIDDLE] == pytest.approx([4, 2, 1, 1], abs=2e-3)
    assert pixels[0, 0].tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize(("red_z", "expected"), [(1, [0.5, 0, 0.25, 0.75]), (-1, [0.25, 0, 0.5, 0.75])])
def test_alpha_sprites_are_laid_in_order_of_depth(device, red_z, expected):
    look = {"size": 3, "draw": "billboard", "blend": "alpha", "opacity": 0.5}
    pixels = picture(
        device, still("red", [0, 0, red_z], color="#f00", **look), still("blue", [0, 0, 0], color="#00f", **look)
    )
    assert pixels[MIDDLE] == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize(("z", "share"), [(2, 1), (0.1, 0.5), (-2, 0)])
def test_a_wall_hides_a_sprite_behind_it_and_half_of_one_sunk_in_it(device, z, share):
    wall = {"props": [{"size": [8, 8, 0.2], "at": [0, -4, 0]}]}
    glow = still("glow", [0, 0, z], size=1.5, draw="billboard")
    added = picture(device, glow, stage=wall) - picture(device, stage=wall)
    assert added[MIDDLE][0] == pytest.approx(share, abs=0.01)


def test_a_hidden_sprite_shows_by_as_much_as_an_edge_leaves_uncovered(device):
    post = {"props": [{"size": [0.57, 8, 0.2], "at": [0.2, -4, 3], "turn": 0.1}]}
    glow = still("glow", [0, 0, 0], size=3, draw="billboard")
    solid, bare = picture(device, stage=post), picture(device, glow)
    assert ((solid[..., 3] > 0) & (solid[..., 3] < 1) & (bare[..., 0] > 0.5)).any()
    assert np.allclose(
        (picture(device, glow, stage=post) - solid)[..., 0], bare[..., 0] * (1 - solid[..., 3]), atol=3e-3
    )


@pytest.mark.parametrize("size_m", [0.02, 0.3, 2])
def test_a_sprite_of_any_size_keeps_its_light_as_it_crosses_pixels(device, size_m):
    for x in (0, 0.03, 0.06):
        light = picture(device, still("dot", [x, x / 2, 0], size=size_m, draw="billboard", emission=50))[..., 0].sum()
        assert light == pytest.approx(50 * math.pi / 3 * (size_m / 2 * PX_PER_M) ** 2, rel=0.06)


def test_a_stretched_sprite_lies_along_its_velocity(device):
    streak = effect_of(burst=1, shape="cone", axis=[1, 1, 0], speed=10, size=0.5, draw="stretched", stretch=0.4)
    rows, columns = np.nonzero(picture(device, streak)[..., 0])
    assert np.corrcoef(rows, columns)[0, 1] < -0.95
    assert math.hypot(np.ptp(rows), np.ptp(columns)) == pytest.approx(4.5 * PX_PER_M, abs=2.5)


def test_a_ribbon_shows_no_joints(device):
    ribbon = effect_of(
        burst=1,
        shape="cone",
        axis=[1, 0, 0],
        offset=[-5, 0, 0],
        speed=10,
        size=0.6,
        lifetime=2,
        draw="ribbon",
        points=12,
        trail=1,
    )
    spine = picture(device, ribbon, ticks=62)[33, 15:78, 0]
    assert np.diff(spine).min() > 0 and np.abs(np.diff(spine, 2)).max() < 0.005 and spine[-1] > 0.7


def test_bands_change_no_bit(device):
    size = Size(72, 100)
    stage = {"props": [{"size": [9, 1, 9], "at": [0, -1, 0], "grid": 1}, {"mesh": "sphere", "size": [2, 3, 2]}]}
    drawing = drawing_of(*MIXTURE, ticks=9, stage=stage, glare={})
    assert np.array_equal(draw(device, drawing, size), draw(device, drawing, size, band_px=32))


def test_a_few_streaks_may_cross_the_whole_of_an_8k_frame(device):
    streaks = effect_of(burst=15, shape="cone", axis=[16, 9, 0], speed=2, size=0.02, draw="stretched", stretch=10)
    canvas = Canvas(device, Size(7680, 4320))
    Renderer(device).draw(drawing_of(streaks, camera=HEAD_ON), canvas)
    assert canvas.read()[2160, 3840, 0] == pytest.approx(15, rel=0.1)
