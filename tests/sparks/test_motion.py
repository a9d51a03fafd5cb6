from fractions import Fraction

import numpy as np
import pytest

from render_farm.core.picture import Size
from render_farm.exact.hashes import digest
from render_farm.layers.sparks.births import indices, newborns
from render_farm.layers.sparks.forces import CurlNoise
from render_farm.layers.sparks.pool import AGE, INDEX, LIFETIME, POSITION, SPIN, VELOCITY, Span
from render_farm.layers.sparks.show import Show
from render_farm.scene.load import load_scene
from render_farm.scene.stack import LayerStack
from tests.sparks.scenes import drawing_of, effect_of, layer_of, only_source, show_after

F = np.float32
BUSY = {
    "rate": 200,
    "lifetime": [0.3, 0.9],
    "speed": [1, 3],
    "gravity": [0, -5, 0],
    "drag": 0.5,
    "turbulence": {"strength": 2},
    "vortex": {"strength": 1},
    "bounce": {},
}


def particles_after(ticks, *effects, **table):
    return only_source(show_after(ticks, *effects, **table)).particles


def test_a_replay_is_exact_and_another_seed_differs():
    first, again, other = (particles_after(240, effect_of(**BUSY), seed=seed).tobytes() for seed in (1, 1, 2))
    assert first == again != other


def test_a_neighbour_changes_no_bit():
    alone = particles_after(240, effect_of(**BUSY))
    noisy = effect_of("noisy", {"every": 0.3, "duration": 0.2}, rate=1e6, max_particles=77)
    assert show_after(240, noisy, effect_of(**BUSY)).cues[1].sources[0].particles.tobytes() == alone.tobytes()


def test_a_step_of_no_time_changes_no_bit():
    source = only_source(show_after(50, effect_of(rate=200, gravity=[0, -5, 0], drag=0.5)))
    before = source.particles.tobytes()
    source.step(F(0))
    assert source.particles.tobytes() == before


def test_a_particle_retires_when_its_age_reaches_its_lifetime():
    source = only_source(show_after(1, effect_of(burst=1, lifetime=1)))
    live = [source.live]
    for _ in range(4):
        source.step(F(0.25))
        live.append(source.live)
    assert live == [1, 1, 1, 1, 0]


def test_the_step_is_the_plain_one_particle_at_a_time():
    """Slots are reused too: far more particles pass through than the range holds."""
    source = only_source(
        show_after(100, effect_of(rate=600, max_particles=40, lifetime=[0.02, 0.2], gravity=[1, -5, 0], drag=2))
    )
    dt, gravity = F(1 / 60), np.array([1, -5, 0], F)
    unborn, slots = iter(newborns(source.emitter, source.seed, indices(0, 1000)).T), []
    for _ in range(100):
        slot = 0
        while slot < len(slots):
            particle = slots[slot]
            particle[AGE] += dt
            if particle[AGE] >= particle[LIFETIME]:
                slots[slot] = slots[-1]
                slots.pop()
                continue
            particle[VELOCITY] = (particle[VELOCITY] + gravity * dt) / (1 + 2 * dt)
            particle[POSITION] += particle[VELOCITY] * dt
            slot += 1
        slots += [next(unborn) for _ in range(min(10, 40 - len(slots)))]
    assert source.granted > 400
    assert np.array(slots).T.tobytes() == source.particles.tobytes()


def test_a_burst_thins_by_lifetime_and_leaves_one_free_span():
    burst = effect_of(burst=500, lifetime=[0.2, 0.8])
    lifetimes = particles_after(1, burst)[LIFETIME]
    later = particles_after(31, burst)
    assert later.shape[1] == (lifetimes > later[AGE][0]).sum() > 0
    assert show_after(50, burst).pool.free_spans == [Span(0, 1000)]


def test_curl_noise_has_no_divergence_and_about_its_strength():
    (emitter,) = layer_of(effect_of(rate=1, turbulence={"strength": 3, "scale": 2})).effects[0].emitters
    noise, points = CurlNoise(emitter.turbulence, 9), np.random.default_rng(1).uniform(-4, 4, (3, 5000)).astype(F)
    steps = np.eye(3, dtype=F)[:, :, None] * F(0.002)
    slopes = np.array([(noise.at(points + step, 1.0) - noise.at(points - step, 1.0)) / 0.004 for step in steps])
    assert np.abs(np.trace(slopes)).mean() < 0.005 * np.abs(slopes).mean()
    assert np.linalg.norm(noise.at(points, 1.0), axis=0).mean() == pytest.approx(3, rel=0.3)


def test_a_vortex_turns_anticlockwise_and_an_attractor_pulls():
    ring = {"burst": 20, "shape": "ring", "radius": 2, "speed": 0, "cue": {"origin": [5, 0, 0]}}
    swirled = particles_after(2, effect_of(**ring, vortex={"strength": 60, "core": 0.001}))
    assert np.allclose(np.cross(swirled[POSITION].T - [5, 0, 0], swirled[VELOCITY].T), [0, 2, 0], atol=1e-3)
    pulled = particles_after(2, effect_of(**ring, attractor={"strength": 60, "core": 0.001}))
    assert np.allclose(pulled[VELOCITY].T, ([5, 0, 0] - pulled[POSITION].T) / 2, atol=0.01)


def test_a_bounce_gives_back_its_share_and_ends_at_rest_on_the_floor():
    ball = effect_of(
        burst=1,
        speed=0,
        offset=[0, 2, 0],
        size=0.2,
        spin=5,
        lifetime=9,
        gravity=[0, -10, 0],
        bounce={"restitution": 0.5},
    )
    source, heights = only_source(show_after(1, ball)), []
    for _ in range(240):
        source.step()
        heights.append(source.particles[POSITION][1, 0] - 0.1)
    assert min(heights) == pytest.approx(0, abs=1e-6) == heights[-1]
    assert max(heights[40:]) == pytest.approx(1.9 * 0.25, rel=0.1)
    assert abs(source.particles[SPIN][0]) < 1e-3


def test_a_moving_effect_leaves_an_unbroken_trail_and_carries_what_is_attached():
    cue = {"origin": [[0, [0, 0, 0]], [1, [60, 0, 0]]]}
    trail = particles_after(10, effect_of(cue=cue, rate=6000, speed=0))
    assert np.diff(np.sort(trail[POSITION][0])).max() < 0.1
    assert particles_after(10, effect_of(cue=cue, rate=60, speed=0, inherit=0.5))[VELOCITY][0] == pytest.approx(30)
    (space,) = drawing_of(effect_of(cue=cue, burst=1, speed=0, attached=True), ticks=Fraction(21, 2))
    assert space.batches[0].position[:, 0] == pytest.approx([10.5, 0, 0])


def test_a_frame_between_ticks_lies_between_them():
    effect = effect_of(**{**BUSY, "rate": None, "burst": 50, "lifetime": 2})
    before, middle, after = (drawing_of(effect, ticks=t)[0].batches[0] for t in (20, Fraction(81, 4), 21))
    assert np.allclose(middle.position, 0.75 * before.position + 0.25 * after.position, atol=1e-6)
    assert np.allclose(middle.life, 0.75 * before.life + 0.25 * after.life)


def test_a_ribbon_follows_its_own_particle_as_others_retire():
    ribbons = effect_of(rate=30, lifetime=[0.3, 1], draw="ribbon", points=7, trail=0.25)
    particles = particles_after(100, ribbons)
    (pieces,) = drawing_of(ribbons, ticks=100)[0].batches
    heads, tails = ((pieces.position + sign * pieces.reach).reshape(3, 6, -1) for sign in (1, -1))
    assert np.allclose(heads[:, 0], particles[POSITION], atol=1e-6)
    assert np.allclose(heads[:, 1:], tails[:, :-1], atol=1e-6)
    assert np.allclose(tails[:, -1], particles[VELOCITY] * np.maximum(particles[AGE] - 16 / 60, 0), atol=1e-5)
    assert particles[INDEX].view(np.uint32).max() > particles.shape[1]


@pytest.mark.parametrize("preset", ["sparks", "magic-swirl", "rocket-trail"])
def test_seeking_forwards_or_back_gives_the_state_of_a_full_run(preset):
    scene, size = load_scene(preset), Size(16, 9)
    stepped = LayerStack(scene, size)
    states = [stepped.state_hash(Fraction(tick, 60)) for tick in range(500)]
    seeking = LayerStack(scene, size)
    for tick in (400, 499, 401, 3, 330):
        assert seeking.state_hash(Fraction(tick, 60)) == states[tick]
    for tick in (498, 430, 499):
        assert digest(stepped.state(Fraction(2 * tick + 1, 120))) == states[tick]
    assert len(set(states)) == 500


@pytest.mark.parametrize("cue", [{}, {"overlap": False}, {"remove_after": 0.3}, {"times": 3}])
@pytest.mark.parametrize("pool", [{}, {"pool": 150}])
def test_a_seek_that_forecasts_whole_runs_gives_the_state_of_a_full_run(cue, pool):
    emitters = [
        {"burst": 90, "max_particles": 50, "lifetime": [0.05, 0.5], "delay": 0.1},
        {"burst": 0, "max_particles": 5},
        {"rate": 170, "max_particles": 15, "lifetime": [0.01, 0.13]},  # Some runs fill the share, and some do not.
        {"rate": 1e9, "max_particles": 8, "lifetime": 0.05},
        {"rate": 7, "max_particles": 24, "lifetime": 0.25, "draw": "ribbon", "points": 4, "duration": 0.15},
    ]
    effects = [
        {"name": "a", "every": 0.2, "duration": 0.25, "emitters": emitters, **cue},
        {"name": "b", "every": 0.7, "duration": 0.5, "emitters": emitters[:3]},
    ]
    stepped, seeking = show_after(300, *effects, **pool), Show(layer_of(*effects, **pool))
    seeking.run_to(300)
    assert (digest(seeking.state()), seeking.describe()) == (digest(stepped.state()), stepped.describe())
