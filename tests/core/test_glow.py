import numpy as np
import pytest

from render_farm.core.errors import InputError
from render_farm.core.picture import Size
from render_farm.delivery.colour.signal import HDR10
from render_farm.drawing.glow import Ceiling, Glow, dots, joined, trails
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.treatment import Treatment
from render_farm.gpu.canvas import MAX_LOOP_TURNS, Canvas
from render_farm.gpu.convert.converter import Converter
from render_farm.gpu.renderer import Renderer
from tests import oracle

SIZE = Size(93, 70)
F = np.float32


def draw(device, layers, size=SIZE, **options):
    canvas = Canvas(device, size, **options)
    Renderer(device).draw(layers, canvas)
    return canvas.read().copy()


def random_splats(seed, count=40):
    rng = np.random.default_rng(seed)

    def uniform(low, high, *shape):
        return rng.uniform(low, high, (*shape, count)).astype(F)

    path = uniform(-10, 100, 2, 1) + np.cumsum(uniform(-12, 12, 2, 4), axis=1)
    return joined(
        dots(uniform(-10, 100, 2), uniform(0.2, 14), uniform(-6, 6, 2), uniform(0, 3, 3)),
        trails(path, uniform(0, 1, 4), uniform(0.2, 5), uniform(0, 2, 3)),
    )


def white_dots(x, y, radius_px, level=1.0, count=1):
    return dots(
        np.tile(F([[x], [y]]), count),
        np.full(count, radius_px, F),
        np.zeros((2, count), F),
        np.full((3, count), level, F),
    )


def test_layers_match_the_oracle_bit_for_bit(each_device):
    ceiling = Ceiling((20.5, 10, 60, 44.2), 0.18, 9)
    layers = [Glow(random_splats(1)), Glow(random_splats(2), has_knee=True), Glow(random_splats(3), True, ceiling)]
    assert draw(each_device, layers).tobytes() == oracle.glow_frame(layers, SIZE).tobytes()


def test_bands_and_the_order_of_splats_change_no_bit(each_device):
    splats = random_splats(4)
    backwards = splats._make(field[..., ::-1] for field in splats)
    assert draw(each_device, [Glow(backwards)], band_px=32).tobytes() == draw(each_device, [Glow(splats)]).tobytes()


def test_a_frame_keeps_nothing_of_the_one_before(each_device):
    canvas, renderer = Canvas(each_device, SIZE), Renderer(each_device)
    for layers in [Glow(random_splats(5))], [Glow(white_dots(9, 9, 3))], []:
        renderer.draw(layers, canvas)
        assert canvas.read().tobytes() == oracle.glow_frame(layers, SIZE).tobytes()


def test_a_splat_larger_than_the_frame_lights_all_of_it_once(device):
    frame = draw(device, [Glow(white_dots(320, 180, 1e5))], Size(640, 360))
    assert (frame == 1).all()


def test_a_trail_has_no_beads_at_its_joints(device):
    x = np.array([5, 9, 10, 25, 26.5, 50, 88], F)
    path = np.stack([x, np.full_like(x, 30.5)])[..., None]
    line = draw(device, [Glow(trails(path, np.ones((7, 1), F), F([5]), np.ones((3, 1), F)))])[30, 10:84, 1]
    np.testing.assert_allclose(line, 1, atol=0.01)


def test_a_speck_keeps_its_light_as_it_crosses_pixels(device):
    sums = [
        draw(device, [Glow(white_dots(20 + step / 8, 20 + step / 16, 0.4))])[..., 1].sum(dtype=float)
        for step in range(8)
    ]
    assert min(sums) > 0.75 * max(sums) > 0


def test_any_amount_of_light_stays_finite(device):
    frame = draw(device, [Glow(white_dots(40.5, 30.5, 9, level=1e30, count=50))])
    assert np.isfinite(frame).all()
    assert frame[30, 40, 0] == 4096


def test_a_tile_too_crowded_to_draw_is_refused_not_cut_short(each_device):
    with pytest.raises(InputError, match="overlap one 8x8 tile"):
        draw(each_device, [Glow(white_dots(4, 4, 1, count=MAX_LOOP_TURNS + 1))], Size(8, 8))


def test_a_frame_of_very_many_splats_can_be_checked_and_then_converted(each_device):
    count, size = MAX_LOOP_TURNS + 1, Size(512, 16)
    spread = white_dots(0, 8, 1, level=1e-3, count=count)._replace(centre_px=F([np.arange(count) % 512, [8] * count]))
    canvas = Canvas(each_device, size)
    Renderer(each_device).draw([Glow(spread)], canvas)
    assert Converter(each_device, size, HDR10.conversion()).convert(canvas).light.peak_nits > 0


def test_transparent_light_has_no_coverage(device):
    layers = [Glow(random_splats(6))]
    clear = draw(device, layers, transparent=True)
    assert not clear[..., 3].any()
    assert (clear[..., :3] == draw(device, layers)[..., :3]).all()


def test_a_treatment_moves_and_dims_the_light(device):
    moved = Glow(white_dots(10.25, 10.25, 8)).treated(Treatment(0.5, 4, transform=Affine(2, 0, 0, 2, 30, 0)))
    assert draw(device, [moved])[20, 50, 0] == pytest.approx(2, rel=0.02)
