"""Blends, ramps, images, groups, backgrounds and the finish, against their definitions."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image as Pillow

from render_farm.core.errors import InputError
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.paint import builders as make
from render_farm.drawing.paint.painting import Backdrop, DrawList, Field, Finish, Painting
from render_farm.drawing.paint.shapes import joined
from render_farm.drawing.paint.sources import Image, LinearGradient, Outline, RadialGradient, Ramp
from render_farm.drawing.treatment import Treatment
from render_farm.exact.colour import srgb_to_linear
from render_farm.gpu.buffers import MAX_BINDING_BYTES
from render_farm.gpu.paint.texels import copy_sizes
from tests.paint import twin
from tests.paint.support import BLACK, DUSK, RAMP, SIZE, STAR, WHITE, draw, encoded, light, same_bits

HERE = make.place([(0, 0)])
FRAME = Outline.of([np.array([(0, 0), (75, 0), (75, 70), (0, 70)])])
Y, X = np.indices(SIZE[::-1]) + 0.5
GREY = Backdrop.solid((0.5, 0.5, 0.5))


def wash(colour, opacity=1.0):
    return make.fills(HERE, FRAME, colour, opacity)


@pytest.mark.parametrize(
    ("blend", "in_skia"),
    [
        ("source-over", (160, 128, 112)),
        ("lighter", (192, 192, 208)),
        ("screen", (160, 160, 196)),
        ("multiply", (64, 96, 108)),
    ],
)
def test_blends_work_on_encoded_values(device, blend, in_skia):
    coat = DrawList(
        Backdrop.solid((64 / 255, 128 / 255, 192 / 255)), [wash((1, 128 / 255, 32 / 255), 0.5).styled(blend=blend)]
    )
    assert np.abs(encoded(draw(device, Painting(coat))) * 255 - in_skia).max() < 0.7


def test_each_shape_is_held_to_white_or_to_the_headroom(device):
    glare = joined([wash(WHITE)] * 4).styled(blend="lighter")
    dimmed = draw(device, Painting(DrawList(BLACK, [glare, wash((0, 0, 0), 0.5)])))
    assert encoded(dimmed) == pytest.approx(0.5, abs=1e-3)
    assert (draw(device, Painting(DrawList(BLACK, [glare]))) == 1).all()
    assert (draw(device, Painting(DrawList(BLACK, [glare]), headroom_stops=2))[..., :3] == 4).all()


def test_all_256_greys_come_back(device):
    greys = np.arange(256) / 255
    bars = make.boxes(make.place([(x, 0) for x in range(256)]), (0, 0, 1, 1), np.repeat(greys[:, None], 3, axis=1))
    assert (
        np.abs(encoded(draw(device, Painting(DrawList(BLACK, [bars])), size=(256, 1)))[0, :, 0] - greys).max()
        < 0.1 / 255
    )


def test_order_keys_interleave_batches(device):
    red, green = (make.discs([(20, 20), (30, 20)], 9, colour) for colour in [(1, 0, 0), (0, 1, 0)])
    frame = light(device, joined([red, green], [[0, 3], [1, 2]]))
    assert frame[20, [14, 25, 36], :2].tolist() == [[0, 1], [1, 0], [1, 0]]


@pytest.mark.parametrize(
    ("spread", "fold"),
    [("pad", lambda t: t), ("repeat", lambda t: t % 1), ("reflect", lambda t: np.abs((t + 1) % 2 - 1))],
)
def test_linear_ramps_interpolate_colour_and_alpha_apart(device, spread, fold):
    ramp = Ramp([0.1, 0.5, 0.5, 1], [(1, 0, 0, 1), (0, 0, 0, 0.2), (0.5, 0, 0, 1), (1, 0, 0, 0)])
    frame = light(device, make.fills(HERE, FRAME, paint=LinearGradient(ramp, (20.2, 20), (40.2, 30), spread)))
    place = fold(((X - 20.2) * 20 + (Y - 20) * 10) / 500)
    red, alpha = (np.interp(place, ramp.positions, ramp.rgba[:, channel]) for channel in (0, 3))
    assert np.abs(frame[..., [0, 3]] - np.dstack([red * alpha, alpha])).max() < 1e-3


@pytest.mark.parametrize("focus", [(40, 30), (48, 36), (60, 30), (70, 30)])
def test_radial_ramps_take_the_largest_circle(device, focus):
    ramp = Ramp([0, 1], [(0, 0, 0, 1), (1, 1, 1, 1)])
    frame = light(device, make.fills(HERE, FRAME, paint=RadialGradient(ramp, (40, 30), 20, focus)))
    x, y, to_x, to_y = X - focus[0], Y - focus[1], 40 - focus[0], 30 - focus[1]
    terms = zip((x * to_x + y * to_y).flat, (x * x + y * y).flat, strict=True)
    roots = [np.roots([to_x**2 + to_y**2 - 400, -2 * ahead, square]) for ahead, square in list(terms)[::7]]
    places = np.array([max(root.real[root.imag == 0], default=-1) for root in roots])
    assert np.abs(frame.reshape(-1, 4)[::7, [0, 3]] - np.column_stack([places.clip(0, 1), places >= 0])).max() < 2e-3


def test_a_ramp_of_no_length_paints_nothing(device):
    paint = LinearGradient(Ramp([0], [(1, 1, 1, 1)]), (5, 5), (5, 5))
    assert not light(device, make.fills(HERE, FRAME, paint=paint)).any()


def noise(height, width):
    return np.dstack([np.random.default_rng(0).random((height, width, 3)), np.ones((height, width))]).astype(np.float16)


def test_an_image_at_its_own_size_keeps_its_texels(device):
    frame = light(device, make.images(make.place([(7, 9)], 0, 49, 31), Image(noise(31, 49))))
    assert np.abs(frame[9:40, 7:56] - noise(31, 49)).max() < 2e-5
    assert frame[..., 3].sum() == 31 * 49


@pytest.mark.parametrize(("height", "width", "filter"), [(14, 15, "BILINEAR"), (560, 150, "BOX")])
def test_images_are_enlarged_and_shrunk_as_pillow_does(device, height, width, filter):
    rgba = noise(height, width)
    expected = Pillow.fromarray(rgba[..., 0].astype(np.float32)).resize(SIZE, Pillow.Resampling[filter])
    assert (
        np.abs(light(device, make.images(make.place([(0, 0)], 0, *SIZE), Image(rgba)))[..., 0] - expected).max() < 2e-3
    )


def test_a_shrunk_checkerboard_is_an_even_grey(device):
    board = np.repeat((np.indices((1001, 777)).sum(axis=0) % 2)[..., None], 4, axis=2)
    frame = light(device, make.images(make.place([(-30, -40)], 0.2, 143, 131), Image(board)))
    assert np.abs(frame[10:60, 10:60] - 0.5).max() < 0.01


def test_a_photograph_that_fills_a_4k_frame_fits_the_device_and_loses_no_detail():
    full_sizes = np.arange(3840, 16000, 97)[:, None] * [16, 9] // 16
    sizes = copy_sizes(full_sizes, np.broadcast_to(1 / np.array([3840, 2160]), full_sizes.shape))
    assert (sizes >= (3840, 2160)).all()
    assert sizes.prod(axis=1).max() * 8 < MAX_BINDING_BYTES


def test_groups_fade_as_wholes_and_are_clipped(device):
    pairs = make.discs([(15, 20), (25, 20), (45, 50), (55, 50)], 10, WHITE)
    clips = make.boxes(make.place([(0, 0), (0, 0)]), [(0, 0, 75, 70), (0, 0, 50.5, 70)], WHITE)
    alpha = light(device, make.groups(pairs, [0, 0, 1, 1], [0.5, 0.25], clips=clips)[0])[..., 3]
    assert alpha[20, [8, 20, 32]].tolist() == [0.5, 0.5, 0.5]
    assert alpha[50, [40, 49, 50, 51]].tolist() == [0.25, 0.25, 0.125, 0]


def test_an_opaque_group_paints_what_its_members_would(device):
    members = joined([make.discs([(50, 40)], 20, WHITE, soft=True), make.discs([(20, 50)], 9, WHITE)])
    assert np.array_equal(light(device, make.grouped(make.grouped(members))), light(device, members))


def test_a_backdrop_sorts_its_stops_and_lays_its_band(device):
    backdrop = Backdrop(((0.8, (1, 0, 0)), (0.2, (0, 0, 0)), (0.8, (0.5, 0, 0))), band=(2.5 / 70, (0, 1, 0)))
    column = encoded(draw(device, Painting(DrawList(backdrop))))[:, 74]
    assert np.abs(column[:67, 0] - np.interp(Y[:67, 0] / 70, [0.2, 0.8, 0.8], [0, 1, 0.5])).max() < 1e-3
    assert column[66:, 1] == pytest.approx([0, 0.5, 1, 1], abs=1e-3)


@pytest.mark.parametrize("levels", [0, 5])
def test_a_field_on_cells_is_stretched_over_the_frame(device, levels):
    field = Field(((0, 0, 0), (1, 1, 1)), 9, 2.0, levels=levels, cells=(15, 14))
    y, x = ((np.indices((14, 15)) + 0.5) / 7).astype(np.float32)
    values = twin.field_values(field, x, y)
    cells = Pillow.fromarray(np.minimum(np.floor(values * 5), 4) / 4 if levels else values)
    expected = cells.resize(SIZE, Pillow.Resampling.NEAREST if levels else Pillow.Resampling.BILINEAR)
    assert np.abs(encoded(draw(device, Painting(DrawList(field)), band_px=32))[..., 0] - expected).max() < 1e-3


def test_a_smooth_field_is_within_a_code_of_its_value_at_each_pixel(device):
    field = Field(((0, 0, 0), (1, 1, 1)), 9, 0.54, octaves=3, warp=0.4)
    y, x = ((np.indices((240, 300)) + 0.5) * (0.54 / 240)).astype(np.float32)
    error = encoded(draw(device, Painting(DrawList(field)), size=(300, 240)))[..., 0] - twin.field_values(field, x, y)
    assert np.abs(error).max() < 1 / 255


def test_grain_moves_by_its_step_and_has_a_texel_to_a_unit(device):
    still = Painting(DrawList(GREY), finish=Finish(grain=1, seed=71))
    tile = draw(device, still, size=(256, 256))
    assert encoded(tile)[0, :4, 0] == pytest.approx(0.5 + 0.175 * (np.array([130, 67, 81, 69]) / 127.5 - 1), abs=3e-4)
    assert same_bits(draw(device, replace(still, finish=Finish(1, 0, 71, 12)), size=(50, 50)), tile[11:61, 194:244])
    assert same_bits(draw(device, replace(still, view=Affine.scaling(2)), size=(50, 50))[1::2, ::2], tile[:25, :25])


def test_a_layer_can_be_laid_over_the_canvas_in_linear_light(device):
    dot = Painting(DrawList(None, [make.discs([(20, 20)], 9, (0.5, 0.5, 0.5))]), mixes_in_light=True)
    under = draw(device, Painting(DrawList(DUSK)))
    frame = draw(device, Painting(DrawList(DUSK)), dot.treated(Treatment(0.25, 4, transform=Affine.translation(30, 0))))
    assert frame[20, 50, :3] == pytest.approx(0.75 * under[20, 50, :3] + srgb_to_linear(np.array(0.5)), rel=2e-3)
    assert same_bits(frame[:, :40], under[:, :40])


def test_a_picture_with_a_background_moves_whole(device):
    picture = Painting(DrawList(DUSK))
    frame = draw(device, picture.treated(Treatment(transform=Affine.translation(20, -10))), transparent=True)
    assert same_bits(frame[:60, 20:], draw(device, picture)[10:, :55])
    assert not frame[60:].any() and not frame[:, :20].any()


@pytest.mark.parametrize(("count", "beside"), [(11_980, 8), (59_900, 40)])
def test_a_tile_just_under_the_limit_is_painted_to_its_last_shape(each_device, count, beside):
    fancy = [
        make.images(make.place([(beside, 8)]), Image(noise(3, 3))),
        make.fills(make.place([(beside, 8)], 0, 0.01, 0.01), FRAME, paint=RadialGradient(RAMP, (0, 0), 9)),
    ]
    crowd = make.discs(np.full((count, 2), 8), 4, WHITE, soft=True)
    last = make.boxes(HERE, (2, 2, 14, 14), (0, 1, 0))
    assert light(each_device, make.grouped(joined(fancy)), crowd, last)[8, 8].tolist() == [0, 1, 0, 1]


def test_too_many_shapes_on_one_tile_are_refused(device):
    with pytest.raises(InputError, match="overlap one 16x16 tile"):
        light(device, make.discs(np.full((60_001, 2), 8), 4, WHITE, soft=True))


def test_the_last_shape_shows_on_a_tile_with_as_many_gradients_as_are_allowed(device):
    ramp = LinearGradient(Ramp([0, 1], [(1, 0, 0, 1), (0, 0, 1, 1)]), (-1, 0), (1, 0))
    crowd = make.fills(make.place(np.full((9_999, 2), 8), 0, 3, 3), STAR, paint=ramp)
    assert (light(device, crowd, wash(WHITE), size=(16, 16)) == 1).all()


def test_groups_nested_too_deeply_are_refused(device):
    shapes = wash(WHITE)
    for _ in range(65):
        shapes = make.grouped(shapes)
    with pytest.raises(InputError, match="nested 65 deep"):
        light(device, shapes)
