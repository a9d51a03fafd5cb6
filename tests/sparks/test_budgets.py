import random
from fractions import Fraction
from itertools import pairwise

import pytest

from render_farm.core.errors import InputError
from render_farm.layers.sparks.pool import Pool, Span
from render_farm.layers.sparks.show import Simulation
from render_farm.layers.sparks.system import SparksSystem
from tests.sparks.scenes import SIZE, effect_of, layer_of, only_source, show_after


def history(ticks, *effects, **table):
    """For each effect, its counts after each tick."""
    show, counts = Simulation(layer_of(*effects, **table)), []
    for tick in range(ticks):
        show.run_to(tick + 1)
        counts.append(show.describe()["effects"])
    return list(zip(*counts, strict=True))


def test_the_allocator_stays_sound_under_churn():
    chance, pool, held = random.Random(5), Pool(500), []
    for _ in range(3000):
        if held and chance.random() < 0.45:
            pool.release(held.pop(chance.randrange(len(held))))
        else:
            was_full, span = pool.reserved == 500, pool.reserve(chance.randint(1, 90))
            assert (span is None) == was_full
            held += [span] if span else []
        assert all(span.size for span in pool.free_spans)
        assert all(a.end < b.start for a, b in pairwise(pool.free_spans))
        spans = sorted(held + pool.free_spans)
        assert [span.start for span in spans] + [500] == [0] + [span.end for span in spans]
    for span in held:
        pool.release(span)
    assert pool.free_spans == [Span(0, 500)]


def test_a_share_takes_the_lowest_span_that_fits_or_else_the_last_largest():
    pool = Pool(100)
    pool.free_spans = [Span(0, 5), Span(10, 20), Span(40, 20), Span(70, 8)]
    assert pool.reserve(50) == Span(40, 20)
    assert pool.reserve(6) == Span(10, 6)


def test_a_double_free_is_an_error():
    pool = Pool(30)
    spans = [pool.reserve(10) for _ in range(3)]
    for span in spans[:2]:
        pool.release(span)
    for span in spans[:2]:
        with pytest.raises(ValueError, match="already free"):
            pool.release(span)


@pytest.mark.parametrize("rate", [1e6, 1e12])
def test_a_greedy_effect_sits_on_its_share_and_its_neighbour_is_never_refused(rate):
    greedy, modest = history(120, effect_of(rate=rate, max_particles=64), effect_of("modest", rate=30))
    assert {counts["live"] for counts in greedy} == {64}
    assert all(before["refused"] < after["refused"] for before, after in pairwise(greedy))
    assert greedy[-1]["requested"] == pytest.approx(min(2 * rate, 120 * (2**32 - 1)), rel=1e-6)
    assert (modest[-1]["granted"], modest[-1]["refused"]) == (60, 0)


def test_greed_changes_nothing_but_the_count_of_refusals():
    a, b = (
        only_source(show_after(90, effect_of(rate=rate, max_particles=64, lifetime=[0.2, 0.5]))) for rate in (1e5, 1e9)
    )
    assert a.births.tolist() == b.births.tolist() and a.granted > 200


def test_a_share_larger_than_the_pool_gets_the_pool_and_the_next_gets_nothing(caplog):
    system = SparksSystem(layer_of(effect_of(burst=500), effect_of("late", rate=60), pool=100), SIZE)
    first, late = system.describe(Fraction(1, 6))["effects"]
    assert (first["reserved"], first["live"], first["refused"], first["short_starts"]) == (100, 100, 400, 1)
    assert (late["reserved"], late["live"], late["refused"], late["short_starts"]) == (0, 0, 10, 1)
    assert "no room for the full share of the effect 'one'" in caplog.text


def test_a_stopped_effect_drains_gradually_and_frees_its_range():
    (counts,) = history(130, effect_of(cue={"duration": 1}, rate=300, lifetime=[0.5, 1]))
    live = [tick["live"] for tick in counts[59:]]
    assert counts[59]["emitting"] and not counts[60]["emitting"]
    assert all(0 <= before - after < 20 for before, after in pairwise(live))
    assert (live[0] > 200, live[-1], counts[-1]["reserved"], counts[-1]["granted"]) == (True, 0, 0, 300)


def test_removing_an_effect_frees_its_range_at_once():
    (counts,) = history(31, effect_of(cue={"remove_after": 0.5}, rate=60, lifetime=9))
    assert [(tick["live"], tick["reserved"]) for tick in counts[-2:]] == [(30, 1000), (0, 0)]


def test_a_ribbon_is_charged_for_its_points():
    ((counts,),) = history(1, effect_of(burst=100, max_particles=100, draw="ribbon", points=8))
    assert (counts["live"], counts["refused"]) == (12, 88)


@pytest.mark.parametrize(("overlap", "granted", "most_live"), [(True, [6, 12], 3), (False, [2, 4], 1)])
def test_cues_repeat_and_the_default_pool_has_room(overlap, granted, most_live):
    cue = {"start": 0.5, "every": 0.25, "overlap": overlap}
    (counts,) = history(210, effect_of(cue=cue, burst=1, lifetime=0.7))
    assert [counts[29]["granted"], counts[30]["granted"]] == [0, 1]
    assert [counts[119]["granted"], counts[209]["granted"]] == granted
    assert (max(tick["live"] for tick in counts), counts[-1]["short_starts"]) == (most_live, 0)


def test_an_emitter_waits_its_delay_and_an_effect_runs_its_times():
    (counts,) = history(200, effect_of(cue={"every": 1, "times": 2}, rate=60, delay=0.25, duration=0.5))
    assert [counts[tick]["granted"] for tick in (14, 15, 59, 199)] == [0, 1, 30, 60]


@pytest.mark.parametrize(
    ("emitter", "message"),
    [
        ({"max_particles": 0}, r"emitters\[0\].max_particles: should be greater"),
        ({"max_particles": 10**9}, "max_particles: should be less"),
        ({"lifetime": 0}, r"lifetime\[0\]: should be greater"),
        ({"speed": [2, 1]}, "speed: the minimum, 2.0, is above"),
        ({"rate": -1}, "rate: should be greater"),
        ({"rate": float("inf")}, "rate: should be a finite number"),
        ({"burst": 3}, "either burst or rate"),
        ({"drag": -1}, "drag: should be greater"),
        ({"shape": "cone", "axis": [0, 0, 0]}, "axis: a direction cannot be zero"),
        ({"shape": "cone", "half_angle": 30}, "half_angle: should be less"),
        ({"half_angle": 1}, "half_angle does nothing unless shape is"),
        ({"noise": 1}, "noise does nothing unless draw is"),
        ({"size_curve": []}, "size_curve: should have from 1"),
        ({"size_curve": [[1, 1], [0, 1]]}, "keys cannot decrease"),
        ({"size_curve": [[float("nan"), 1]]}, "size_curve.*finite"),
        ({"color": "red"}, "color.*'red' is not a colour"),
        ({"cue": {"every": 1}}, "must stop"),
        ({"cue": {"times": 2}}, "times needs every"),
        ({"cue": {"duration": 1}, "delay": 2}, "would never start"),
        ({"cue": {"every": 0.02, "duration": 600}}, "over 4096 emitters"),
        ({"cue": {"every": 1, "duration": 9}, "max_particles": 10**6}, "over the limit of 1048576"),
    ],
)
def test_errors_name_the_field(emitter, message):
    with pytest.raises(InputError, match=message):
        layer_of(effect_of(**{"rate": 1, **emitter}))
