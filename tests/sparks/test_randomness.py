import math

import numpy as np
import pytest

from render_farm.exact.hashes import pcg3d, uniform3
from render_farm.layers.sparks.source import ticks_lived
from tests.sparks.scenes import drawing_of, effect_of, layer_of, listed, on_host

DRAWS = 40_000


def born(**emitter):
    return on_host(effect_of(burst=DRAWS, max_particles=DRAWS, **emitter))


def test_no_two_indices_collide_and_streams_share_no_word():
    assert len(set(map(tuple, pcg3d(0x5EED, np.arange(200_000), 0).T.tolist()))) == 200_000
    index = np.arange(50_000)
    assert not (pcg3d(0x5EED, index, 0)[:, None] == pcg3d(0x5EED, index, 1)).any()


def test_one_flipped_bit_of_the_index_flips_half_of_the_top_bits():
    index = np.arange(4096, dtype=np.uint32)
    flipped = np.array([pcg3d(0x5EED, index, 0) ^ pcg3d(0x5EED, index ^ np.uint32(1 << bit), 0) for bit in range(32)])
    assert 0.49 < np.bitwise_count(flipped >> 16).mean() / 16 < 0.51
    assert 0.30 < np.bitwise_count(flipped & 0xFF).mean() / 8 < 0.36


def test_a_draw_ignores_the_low_byte_and_is_flat():
    index = np.arange(400_000)
    draws = uniform3(0x5EED, index, 0)
    assert np.array_equal(draws * 2**32, pcg3d(0x5EED, index, 0) & 0xFFFFFF00)
    assert np.abs(np.bincount((draws[0] * 16).astype(int)) / 25_000 - 1).max() < 0.02


def test_a_particle_takes_its_numbers_from_the_published_words(device):
    effect = effect_of(cue={"salt": 0}, burst=8, lifetime=[1, 3], size=[2, 6], spin=[-1, 1])
    particle = listed(device, drawing_of(effect, seed=0x5EED, ticks=31))[7]
    shares = np.array([0x57DB1A, 0x6BF24C, 0x9D99FC]) / 2**24
    got = [0.5 / particle["life"], particle["size"], particle["angle"] / 0.5]
    assert got == pytest.approx([1, 2, -1] + shares * [2, 4, 2], rel=1e-5)


def test_a_cone_about_y_is_the_cone_about_z_turned_the_short_way():
    x, y, z = born(shape="cone", half_angle=1, axis=[0, 0, 1]).velocity
    assert np.allclose(born(shape="cone", half_angle=1).velocity, [x, z, -y])


def test_the_index_wraps():
    (emitter,) = layer_of(effect_of(burst=1, lifetime=[1e-6, 600])).effects[0].emitters
    lives = ticks_lived(emitter, 5, 0, DRAWS)
    assert ticks_lived(emitter, 5, 2**32 - 1, 3)[1:].tolist() == lives[:2].tolist()
    lifetimes = np.float32(1e-6) + np.float32(600) * uniform3(5, np.arange(DRAWS), 1)[0].astype(np.float32)
    assert np.array_equal(lives, 1 + np.full(37_000, 1 / 60, np.float32).cumsum().searchsorted(lifetimes))


@pytest.mark.parametrize("axis", [(0, 1, 0), (0, 0, -2), (1, -2, 3), (1e-5, 0, -1)])
@pytest.mark.parametrize("half_angle", [0, 0.4, 2.5])
def test_a_cone_is_filled_evenly(axis, half_angle):
    direction = born(shape="cone", axis=axis, half_angle=half_angle).velocity
    cosines = np.array(axis) / np.linalg.norm(axis) @ direction
    assert np.abs(np.linalg.norm(direction, axis=0) - 1).max() < 1e-5
    assert cosines.min() > math.cos(half_angle) - 1e-5
    for inner in np.array([0.25, 0.5, 0.75]) * half_angle if half_angle else ():
        share = (1 - math.cos(inner)) / (1 - math.cos(half_angle))
        assert (cosines > math.cos(inner)).mean() == pytest.approx(share, abs=0.01)


def test_a_point_emits_evenly_in_all_directions():
    direction = born().velocity
    assert np.linalg.norm(direction.mean(axis=1)) < 0.02
    for height in direction:
        assert ((height > 0.1) & (height < 0.7)).mean() == pytest.approx(0.3, abs=0.01)


@pytest.mark.parametrize("shape", ["sphere", "hemisphere"])
def test_a_ball_is_filled_evenly_and_emits_outwards(shape):
    particles = born(shape=shape, radius=2)
    distance = np.linalg.norm(particles.position, axis=0)
    assert distance.max() <= 2
    assert (distance < 1).mean() == pytest.approx(1 / 8, abs=0.01)
    assert np.allclose(particles.position / distance, particles.velocity, atol=1e-5)
    assert (particles.position[1] < 0).mean() == pytest.approx(0.5 if shape == "sphere" else 0, abs=0.01)


def test_a_box_is_filled_about_its_offset():
    place = born(shape="box", extent=[2, 4, 6], offset=[1, 0, 0]).position
    assert place.min(axis=1) == pytest.approx([0, -2, -3], abs=0.01)
    assert place.max(axis=1) == pytest.approx([2, 2, 3], abs=0.01)


def test_a_ring_flares_outwards_and_twists_anticlockwise():
    particles = born(shape="ring", radius=2, flare=math.pi / 2)
    assert np.allclose(particles.position, 2 * particles.velocity, atol=1e-5)
    assert np.abs(particles.position[1]).max() < 1e-6
    twisted = born(shape="ring", radius=1, flare=math.pi / 2, twist=math.pi / 2)
    assert np.allclose(np.cross(twisted.position.T, twisted.velocity.T), [0, 1, 0], atol=1e-5)
