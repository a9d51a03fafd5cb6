from dataclasses import replace

import numpy as np
import pytest

from render_farm.core.picture import Size
from render_farm.drawing.glare import Glare
from render_farm.drawing.glow import Glow, dots
from render_farm.drawing.paint.painting import Backdrop, DrawList, Painting
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.glare.glare_pass import TRACE, level_weights
from render_farm.gpu.glow.glow_pass import STEPS_PER_WHITE
from render_farm.gpu.renderer import Renderer
from tests.oracle import F, reciprocal, to_half
from tests.sparks.scenes import SIZE, draw


def spot(size, x=0.5, y=0.5, level=20, radius=0.02):
    centre = np.array([[x * size.width], [y * size.height]], F)
    return Glow(dots(centre, np.array([radius * size.height], F), np.zeros((2, 1), F), np.full((3, 1), level, F)))


def added(device, glare, size, **place):
    return (draw(device, [spot(size, **place), glare], size) - draw(device, [spot(size, **place)], size))[..., 1]


def taps(values, centres, offsets, mode):
    padded = np.pad(values, [(4, 4)] + [(0, 0)] * 2, mode)
    return [padded[centres + offset + 4] for offset in offsets]


def glare_twin(pixels, glare, size):
    """For a frame so small that each cell is a pixel."""
    peak = np.maximum(pixels[..., :3].max(axis=-1, keepdims=True), F(1e-9))
    quarter = pixels[..., :3] * (np.maximum(peak - F(glare.threshold), 0) * reciprocal(peak)) / 4
    steps = np.pad((quarter * F(STEPS_PER_WHITE)).astype(np.int64), [(1, 1), (1, 1), (0, 0)])
    levels = [(steps[1:, 1:] + steps[:-1, 1:] + steps[1:, :-1] + steps[:-1, :-1]).astype(F)]
    weights = (level_weights(glare.radius, size) * (glare.strength / STEPS_PER_WHITE)).astype(F)

    def five(values):
        return taps(values, 2 * np.arange(len(values) // 2 + 1), range(-2, 3), "constant")

    def three(values):
        return taps(values, np.arange(len(values)), range(-1, 2), "constant")

    def spline(values, count):
        shares = np.array([(0.125, 0.75, 0.125), (0, 0.5, 0.5)], F)[np.arange(count) % 2].T[..., None, None]
        return np.array(taps(values, np.arange(count) // 2, range(-1, 2), "edge")) * shares

    for _ in weights[1:]:
        a, b, c, d, e = five(levels[-1].swapaxes(0, 1))
        a, b, c, d, e = five(((a + e) / 16 + (b + d) / 4 + c * F(0.375)).swapaxes(0, 1))
        levels.append(np.floor(a / 16 + b / 4 + c * F(0.375) + d / 4 + e / 16 + F(0.5)))
    a, b, c = three(levels[0].swapaxes(0, 1))
    a, b, c = three(((a + c) / 4 + b / 2).swapaxes(0, 1))
    levels[0] = a / 4 + b / 2 + c / 4
    glow = levels[-1] * weights[-1]
    for level, weight in zip(levels[-2::-1], weights[-2::-1], strict=True):
        a, b, c = spline(glow.swapaxes(0, 1), level.shape[1])
        a, b, c = spline((a + c + b).swapaxes(0, 1), level.shape[0])
        glow = level * weight + (a + b + c)
    peak = np.maximum(glow.max(axis=-1, keepdims=True), F(1e-9))
    glow *= np.maximum(peak - F(TRACE), 0) * reciprocal(peak)
    glow = glow[:-1] + (glow[1:] - glow[:-1]) / 2
    return to_half(pixels[..., :3] + (glow[:, :-1] + (glow[:, 1:] - glow[:, :-1]) / 2))


def test_it_matches_its_twin(each_device):
    lights, glare = [spot(SIZE, 0.3, 0.4, radius=0.1), spot(SIZE, 0.99, 0.97, 90, 0.05)], Glare(0.7, 0.12, 0.6)
    expected = glare_twin(draw(each_device, lights), glare, SIZE)
    assert np.array_equal(draw(each_device, [*lights, glare])[..., :3], expected)


def test_it_adds_its_share_of_the_light_above_the_threshold_and_nothing_below(device):
    size = Size(280, 280)
    excess = np.maximum(draw(device, [spot(size, level=200)], size)[..., 1] - 1, 0).sum()
    assert added(device, Glare(0.5, 0.05), size, level=200).sum() == pytest.approx(0.5 * excess, rel=0.02)
    assert not added(device, Glare(0.5, 0.05), size, level=0.99).any()


def test_it_looks_the_same_at_any_size(device):
    profiles = []
    for side in (200, 400, 1100):
        glow = added(device, Glare(1, 0.08, 0), Size(side, side), radius=0.03)
        distance = np.hypot(*(np.mgrid[:side, :side] + 0.5) / side - 0.5)
        profiles.append([glow[distance < radius].sum() / side**2 for radius in (0.02, 0.04, 0.08, 0.16, 0.3)])
    assert np.allclose(profiles[1:], profiles[0], rtol=0.08)


def test_it_follows_a_small_light_smoothly_across_a_cell(device):
    size = Size(320, 1080)
    for x_px in (160, 162, 165):
        glow = added(device, Glare(1, 0.02, 0), size, x=x_px / 320, radius=0.003, level=50).sum(axis=0)
        assert np.average(np.arange(320) + 0.5, weights=glow) == pytest.approx(x_px, abs=0.1)


def test_distant_tiles_stay_blank(device):
    size = Size(320, 180)
    canvas = Canvas(device, size)
    Renderer(device).draw([Glare(0.3, 0.03, source=[spot(size)])], canvas)
    canvas.fetch()
    stamps = np.frombuffer(device.wgpu.queue.read_buffer(canvas.bands[0].stamps.wgpu), np.uint32)
    assert 4 < np.count_nonzero(stamps) < canvas.bands[0].tile_count / 10


def test_with_a_source_only_the_source_glares(device):
    white = Painting(DrawList(Backdrop.solid((1.0, 1.0, 1.0))))
    glare = Glare(1, 0.03, 0.5, source=[spot(SIZE)])
    alone, over_white = draw(device, [glare]), draw(device, [white, glare])
    assert np.array_equal(alone, draw(device, [spot(SIZE), replace(glare, source=())]))
    assert np.allclose(over_white[..., :3], alone[..., :3] + 1, rtol=2e-3) and over_white[0, 0, 0] == 1


def test_in_sdr_the_knee_comes_after_the_glare(device):
    hdr, sdr = (draw(device, [Glare(1, 0.1, has_knee=knee, source=[spot(SIZE)])])[..., :3] for knee in (False, True))
    assert hdr.max() > 1 > sdr.max()
    assert np.array_equal(sdr[hdr < 0.79], hdr[hdr < 0.79])
