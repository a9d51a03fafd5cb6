from fractions import Fraction

import numpy as np
import pytest

from render_farm.core.errors import InputError
from render_farm.core.picture import Picture, Size
from render_farm.drawing.particles.motion import curl_noise
from render_farm.drawing.particles.on_host import as_columns
from render_farm.exact.hashes import digest
from render_farm.gpu.particles import room, store
from render_farm.gpu.renderer import Renderer
from render_farm.layers.sparks.pool import Span
from render_farm.layers.sparks.show import Simulation
from render_farm.layers.sparks.system import SparksSystem
from render_farm.pipeline.frame_renderer import FrameRenderer
from render_farm.scene.load import load_scene
from render_farm.scene.stack import LayerStack
from tests.sparks.scenes import SIZE, batch_of, drawing_of, effect_of, layer_of, listed, on_host, show_after

PATH = {"origin": [[0, [0, 1, 0]], [2, [2, 2, 0]], [4, [0, 1, 1]]]}
SPRITE = {"draw": "stretched", "stretch": 2}  # Whose `reach` is its velocity.
BUSY = {
    "rate": 200,
    "lifetime": [0.3, 0.9],
    "speed": [1, 3],
    "inherit": 0.5,
    "gravity": [0, -9, 0],
    "drag": 0.5,
    "turbulence": {"strength": 2, "detail": 2},
    "vortex": {"strength": 1},
    "attractor": {"strength": 1},
    "flutter": 1,
    "bounce": {},
    **SPRITE,
}


def test_the_device_and_the_host_run_the_same_formulas_and_count_the_same_particles(each_device):
    effect = effect_of(cue=PATH, **BUSY, shape="ring", radius=1, flare=0.4, twist=1, warp={"strength": 0.3})
    got, expected = listed(each_device, drawing_of(effect, ticks=100)), on_host(effect, ticks=100)
    assert np.allclose(got["position"].T, expected.position, atol=1e-4)
    assert np.allclose(got["reach"].T, expected.velocity, atol=1e-3)


def test_the_step_is_the_plain_one(device):
    effect = effect_of(burst=50, lifetime=2, speed=[1, 4], gravity=[1, -5, 0], drag=2, **SPRITE)
    first, later = (listed(device, drawing_of(effect, ticks=ticks)) for ticks in (1, 61))
    position, velocity = first["position"].astype(float), first["reach"].astype(float)
    for _ in range(60):
        velocity = (velocity + np.array([1, -5, 0]) / 60) / (1 + 2 / 60)
        position += velocity / 60
    assert np.allclose(later["position"], position, atol=1e-5)


@pytest.mark.parametrize("look", [{}, {"draw": "ribbon", "points": 5}, {"rate": 1e9, "lifetime": [0.01, 0.9]}])
def test_kept_particles_equal_fresh_ones_whatever_came_before(device, monkeypatch, look):
    """Also with slots that wrap, span pages and run short, and with a seek in several dispatches."""
    emitter = {key: value for key, value in (BUSY | look).items() if key != "stretch"}
    layer = layer_of(effect_of(cue=PATH, **emitter))
    ticks = [*range(1, 130, 7), Fraction(261, 2), 130, 131, Fraction(525, 4), 140, 90, 300]
    fresh = [listed(device, SparksSystem(layer, SIZE).draw(Fraction(tick, 60), "hdr")).tobytes() for tick in ticks[-8:]]
    monkeypatch.setattr(store, "MAX_BINDING_BYTES", 4096)
    monkeypatch.setattr(store, "_MOST_TICKS", 16)
    monkeypatch.setattr("render_farm.layers.sparks.batches.slots_needed", lambda _: 40)
    system, renderer = SparksSystem(layer, SIZE), Renderer(device)
    kept = [listed(device, system.draw(Fraction(tick, 60), "hdr"), renderer).tobytes() for tick in ticks]
    assert kept[-8:] == fresh


def test_a_neighbour_changes_no_bit_and_another_seed_does(device):
    alone = listed(device, drawing_of(effect_of(**BUSY), ticks=240))
    noisy = effect_of("noisy", {"every": 0.3, "duration": 0.2}, rate=1e6, max_particles=77, **SPRITE)
    beside = listed(device, drawing_of(effect_of(**BUSY), noisy, ticks=240))
    assert beside[: len(alone)].tobytes() == alone.tobytes()
    assert listed(device, drawing_of(effect_of(**BUSY), ticks=240, seed=2)).tobytes() != alone.tobytes()


def test_the_state_hash_follows_the_forces_and_needs_no_device():
    states = {digest(SparksSystem(layer_of(effect_of(rate=9, drag=drag)), SIZE).state(Fraction(1))) for drag in (0, 1)}
    assert len(states) == 2


def test_a_burst_thins_by_lifetime_and_leaves_one_free_span(device):
    burst = effect_of(burst=500, lifetime=[0.2, 0.8], **SPRITE)
    lifetimes = (1 / 60) / listed(device, drawing_of(burst, ticks=2))["life"]
    assert batch_of(burst, ticks=31).live == (lifetimes > 0.5).sum() > 0
    assert show_after(50, burst).pool.free_spans == [Span(0, 1000)]


def test_curl_noise_has_no_divergence_and_about_its_strength():
    emitter = as_columns(batch_of(effect_of(burst=1, turbulence={"strength": 3, "scale": 2})).emission.emitter)
    points = np.random.default_rng(1).uniform(-4, 4, (3, 5000))

    def noise(at):
        return curl_noise(emitter, "turbulence", 6, at, 60)

    slopes = np.array([(noise(points + step) - noise(points - step)) / 0.004 for step in np.eye(3)[:, :, None] * 0.002])
    assert np.abs(np.trace(slopes)).mean() < 0.005 * np.abs(slopes).mean()
    assert np.linalg.norm(noise(points), axis=0).mean() == pytest.approx(3, rel=0.3)


def test_a_vortex_turns_anticlockwise_and_an_attractor_pulls():
    ring = {"burst": 20, "shape": "ring", "radius": 2, "speed": 0, "cue": {"origin": [5, 0, 0]}}
    swirled = on_host(effect_of(**ring, vortex={"strength": 60, "core": 0.001}), ticks=2)
    assert np.allclose(np.cross(swirled.position.T - [5, 0, 0], swirled.velocity.T), [0, 2, 0], atol=1e-3)
    pulled = on_host(effect_of(**ring, attractor={"strength": 60, "core": 0.001}), ticks=2)
    assert np.allclose(pulled.velocity.T, ([5, 0, 0] - pulled.position.T) / 2, atol=0.01)


def test_a_bounce_gives_back_its_share_and_ends_at_rest_on_the_floor():
    ball = effect_of(
        burst=1, speed=0, offset=[0, 2, 0], size=0.2, lifetime=9, gravity=[0, -10, 0], bounce={"restitution": 0.5}
    )
    assert on_host(ball, ticks=56).position[1, 0] - 0.1 == pytest.approx(1.9 * 0.25, rel=0.1)
    at_rest = on_host(ball, ticks=240)
    assert (at_rest.position[1, 0], at_rest.grip[0]) == (pytest.approx(0.1), 0)


def test_a_moving_effect_leaves_an_unbroken_trail_and_carries_what_is_attached(device):
    cue = {"origin": [[0, [0, 0, 0]], [1, [60, 0, 0]]]}
    assert np.diff(np.sort(on_host(effect_of(cue=cue, rate=6000, speed=0), ticks=10).position[0])).max() < 0.1
    assert on_host(effect_of(cue=cue, rate=60, speed=0, inherit=0.5), ticks=10).velocity[0] == pytest.approx(30)
    carried = drawing_of(effect_of(cue=cue, burst=1, speed=0, attached=True, **SPRITE), ticks=Fraction(21, 2))
    assert listed(device, carried)["position"][0] == pytest.approx([10.5, 0, 0])


def test_a_frame_between_ticks_lies_between_them(device):
    effect = effect_of(**{**BUSY, "rate": None, "burst": 50, "lifetime": 2, "offset": [0, 9, 0], "spin": 3})
    before, middle, after = (listed(device, drawing_of(effect, ticks=t)) for t in (20, Fraction(81, 4), 21))
    for name in ("position", "life", "angle"):
        assert np.allclose(middle[name], 0.75 * before[name] + 0.25 * after[name], atol=1e-5)


def test_a_ribbon_follows_its_own_particle_as_others_retire(device):
    ribbons = effect_of(rate=30, lifetime=[0.3, 1], draw="ribbon", points=7, trail=0.25)
    particles, pieces = on_host(ribbons, ticks=100), listed(device, drawing_of(ribbons, ticks=100))
    heads, tails = ((pieces["position"] + sign * pieces["reach"]).reshape(-1, 6, 3).T for sign in (1, -1))
    assert np.allclose(heads[:, 0], particles.position, atol=1e-5)
    assert np.allclose(heads[:, 1:], tails[:, :-1], atol=1e-5)
    assert np.allclose(tails[:, -1], particles.velocity * np.maximum(particles.spun_s - 16 / 60, 0), atol=1e-5)


def test_a_count_that_the_adapter_cannot_hold_is_refused_before_the_first_frame(device, monkeypatch, tmp_path):
    monkeypatch.setattr(room, "spare_memory_bytes", lambda: 64e6)
    monkeypatch.setattr(room, "_reservable_bytes", lambda *_: 64e6)
    emitter = '{ burst = 10_000_000, max_particles = 10_000_000, draw = "point" }'
    layer = f'{{ kind = "sparks", start = 5, effects = [{{ name = "a", emitters = [{emitter}] }}] }}'
    (tmp_path / "late.toml").write_text(f'version = 1\nlayers = [{{ kind = "group", layers = [{layer}] }}]')
    with pytest.raises(InputError, match=r"may hold 10,000,000 particles, and .* has the memory for 2,000,000"):
        FrameRenderer(LayerStack(load_scene(tmp_path / "late.toml"), SIZE), Picture(SIZE), device)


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
    stepped, seeking = show_after(300, *effects, **pool), Simulation(layer_of(*effects, **pool))
    seeking.run_to(300)
    assert (digest(seeking.state()), seeking.describe()) == (digest(stepped.state()), stepped.describe())
