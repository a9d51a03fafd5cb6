import math
from fractions import Fraction

import numpy as np
import pytest

from render_farm.layers.fireworks.classic.flight import ROCKET_DRAG, rocket_positions, solve_climb, solve_flight
from render_farm.layers.fireworks.classic.kinds import Kind
from render_farm.layers.fireworks.world import GRAVITY


def test_without_drag_the_climb_is_ballistic():
    assert solve_climb(0.75, GRAVITY, drag=0) == pytest.approx(math.sqrt(2 * 0.75 / GRAVITY), rel=1e-12)


def test_drag_makes_a_rocket_faster_and_its_climb_shorter():
    flight = solve_flight((0.5, 1.05), (0.5, 0.3), (0, 0), 0.1, None, 1, 0)
    assert -flight.velocity_y > math.sqrt(2 * GRAVITY * 0.75)
    assert flight.climb_s < math.sqrt(2 * 0.75 / GRAVITY)
    assert flight.gravity == pytest.approx(GRAVITY, rel=1e-12)
    terminal = GRAVITY / ROCKET_DRAG
    assert abs((flight.velocity_y - terminal) * math.exp(-ROCKET_DRAG * flight.climb_s) + terminal) < 1e-9


@pytest.mark.parametrize("climb_s", [None, 0.3, 5.0])
@pytest.mark.parametrize(("start", "apex"), [((0.5, 1.05), (0.5, 0.3)), ((0.2 * 1.9, 1.05), (0.75 * 1.9, 0.25))])
def test_small_steps_of_the_forces_reach_the_apex(start, apex, climb_s):
    flight = solve_flight(start, apex, (0.05, -0.02), 0.0, climb_s, 1, 0.7)
    position, velocity, step_s = (
        np.array(start),
        np.array([flight.velocity_x, flight.velocity_y]),
        flight.climb_s / 4000,
    )
    for _ in range(4000):
        velocity = (velocity + np.array([flight.wind_x, flight.gravity]) * step_s) / (1 + ROCKET_DRAG * step_s)
        position += velocity * step_s
    np.testing.assert_allclose(position, apex, atol=0.002)
    np.testing.assert_allclose(rocket_positions(np.array(flight), np.array(flight.break_s)), apex, atol=1e-9)


@pytest.mark.parametrize("size", [(1920, 1080), (1080, 1920), (1000, 1000), (3000, 500)])
@pytest.mark.parametrize("timing", ["burst = 2.37", "beat = 4", "burst = 2.37, at = 1", "burst = 2.37, flight = 0.4"])
def test_a_cued_burst_happens_on_time_and_at_its_apex(show, size, timing):
    cue = f"{{ {timing}, apex = [0.8, 0.25], from = [0.1, 1.05] }}"
    keys = f"ambient = false\ntempo = 120\nfirst_beat = 0.37\ncues = [{cue}]"
    system = show(keys, size=size)
    before, after = (system.sky_at(Fraction("2.37") + Fraction(side, 1000)) for side in (-1, 1))
    assert Kind.SPARK not in before.moment.particles.kind
    sparks = after.moment.position[:, after.moment.particles.kind == Kind.SPARK]
    apex = np.array([[0.8 * size[0] / size[1]], [0.25]])
    assert sparks.size
    assert np.abs(sparks - apex).max() < 0.01
    assert np.abs(before.rocket_paths[:, 0] - apex).max() < 0.01


def test_a_cue_describes_its_flight_and_break(show):
    (shell,) = show("ambient = false\ncues = [{ at = 1, flight = 0.56, intensity = 'intro' }]").describe(Fraction(0))[
        "cues"
    ]
    assert (shell["launch"], shell["flight"], shell["break"]) == (1, 0.56, 1.7)
