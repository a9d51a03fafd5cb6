import itertools
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from render_farm import InputError
from render_farm.exact.hashes import digest
from render_farm.layers.fireworks import ambient
from render_farm.layers.fireworks.classic.budget import Budget
from render_farm.layers.fireworks.classic.burst import build_particles
from render_farm.layers.fireworks.classic.planner import ClassicPlanner
from render_farm.layers.fireworks.palette import sorted_hues, sweep_index, to_oklab
from render_farm.scene.colours import parse_colour


def ambient_shells(system, until_s):
    return [launch.shell for launch in system.show._scheduler.launches(until_s) if launch.shell]


def fingerprints(system, shells):
    return [(shell.break_s, digest([build_particles(shell, system.world).table])) for shell in shells]


def test_waits_are_poisson_within_bounds():
    waits_s = [ambient.wait_s(unit) for unit in np.random.default_rng(1).random(10_000)]
    assert (min(waits_s), max(waits_s)) == (0.9, 5.2)
    assert np.mean(waits_s) == pytest.approx(2.2, abs=0.15)


def test_zones_get_their_shares():
    apexes = np.array([ambient.choose_apex(seed, None)[0] for seed in range(4000)])
    x, y = apexes.T
    assert ((x > 0.34) & (x < 0.66)).mean() == pytest.approx(0.18, abs=0.03)
    for side in x < 0.34, x > 0.66:
        assert side.mean() == pytest.approx(0.28 + 0.13, abs=0.03)
        assert (side & (y > 0.4)).mean() == pytest.approx(0.13 * 22 / 28, abs=0.03)


def test_no_apex_lies_in_or_beside_the_kept_clear_rectangle(show):
    x, y = np.array([shell.order.apex for shell in ambient_shells(show("keep_clear = 'mobile'"), 1800)]).T
    assert len(x) > 900
    assert not ((x > 0.08) & (x < 0.92) & (y > 0.20) & (y < 0.92)).any()


def test_the_mix_of_kinds_doubles_duos_and_silver(show):
    system = show()
    shells = ambient_shells(system, 3600)
    kinds = Counter(shell.order.kind for shell in shells)
    for kind, share in ClassicPlanner.ambient_mix.items():
        assert kinds[kind] / len(shells) == pytest.approx(share, abs=0.04)
    doubles = [(a, b) for a, b in itertools.pairwise(shells) if b.launch_s - a.launch_s < 0.33]
    assert len(doubles) / (len(shells) - len(doubles)) == pytest.approx(0.18, abs=0.03)
    assert all(
        b.launch_s - a.launch_s >= 0.12 and (a.order.apex[0] < 0.5) != (b.order.apex[0] < 0.5) for a, b in doubles
    )
    hues = sorted_hues(system._layer.palette)
    duos = [[hues.index(hue) for hue in shell.order.hues] for shell in shells if len(shell.order.hues) == 2]
    assert len(duos) / len(shells) == pytest.approx(0.12, abs=0.03)
    assert {abs(first - second) for first, second in duos} == {1}
    assert np.mean([shell.order.is_silver for shell in shells]) == pytest.approx(0.03, abs=0.015)
    swept = zip(shells[:60], itertools.cycle([0, 1, 2, 3, 2, 1]))
    assert all(shell.order.is_silver or shell.order.hues[0] == hues[index] for shell, index in swept)
    assert (
        max(
            sum(o.launch_s <= shell.launch_s < o.break_s + 0.2 for o in shells[max(0, i - 6) : i + 1])
            for i, shell in enumerate(shells)
        )
        <= 3
    )


def test_the_palette_is_swept_from_cool_to_warm_whatever_its_order():
    cool_to_warm = [parse_colour(text) for text in ("#42cfff", "#3d5bff", "#a142ff", "#ff2fd6")]
    assert sorted_hues(cool_to_warm[::-1]) == list(map(to_oklab, cool_to_warm))
    assert [sweep_index(step, 1) for step in range(3)] == [0, 0, 0]
    assert {sweep_index(step, 6) for step in range(10)} == set(range(6))


def test_ambient_shells_restricts_the_kinds(show):
    shells = ambient_shells(show("ambient_shells = ['heart', 'star', 'glyph']"), 60)
    assert {shell.order.kind for shell in shells} == {"heart", "star"}


@pytest.mark.parametrize("seed", range(1, 9))
def test_a_clip_opens_on_a_rising_shell(show, seed):
    x, y = show(seed=seed).sky_at(Fraction(0)).rocket_paths[:, 0, 0]
    assert 0 < x < 16 / 9
    assert 0.1 < y < 0.9


@pytest.mark.parametrize("shells", ["[]", "['palm', 'glitter', 'crossette', 'chrysanthemum']"])
def test_the_pool_never_overflows_and_counts_what_it_refuses(show, shells):
    system = show(f"ambient_pace = 30\nquality = 'low'\nambient_shells = {shells}")
    seen = [system.describe(Fraction(tick, 20)) for tick in range(200)]
    assert 0.5 * 1280 < max(each["live"] for each in seen) <= 1280
    refusals = [each["refused"] for each in seen]
    assert refusals == sorted(refusals)
    assert refusals[0] < refusals[-1]
    assert show().describe(Fraction(600))["refused"] == 0


def test_a_shell_twenty_over_its_room_loses_exactly_twenty(cued):
    (shell,) = cued().show.fixed
    granted = Budget(shell.star_count + 3 - 20).grant(shell)
    assert granted.star_count == shell.star_count - 20
    assert granted.refused == 20 + shell.ash_count - granted.ash_count


def test_editing_a_cue_changes_no_other_shell(show):
    first, last = "{ burst = 1, salvo = 3 }", "{ burst = 2, finale = 12 }"
    before = show(f"ambient_pace = 9\ncues = [{first}, {last}]")
    after = show(f"ambient_pace = 9\ncues = [{first}, {{ burst = 1.5, fan = 40 }}, {last}]")
    others = [shell for shell in after.show.fixed if shell.order.cue != 1]
    assert fingerprints(after, others) == fingerprints(before, before.show.fixed)
    assert fingerprints(after, ambient_shells(after, 4)) == fingerprints(before, ambient_shells(before, 4))


def test_groups_are_placed_and_timed(cued):
    salvo, fan, finale = (cued(group).show.fixed for group in ("salvo = 3\nover = 1", "fan = 5", "finale = 20"))
    np.testing.assert_allclose([(s.order.apex[0], s.break_s) for s in salvo], [(0.15, 1), (0.5, 1.5), (0.85, 2)])
    assert len({shell.flight[:2] for shell in fan}) == 1
    assert fan[0].order.apex[1] == fan[4].order.apex[1] > fan[2].order.apex[1]
    breaks_s = [shell.break_s for shell in finale]
    assert (breaks_s[0], breaks_s[-1]) == (1, 4)
    assert sum(time_s > 2.5 for time_s in breaks_s) > 10
    assert len({shell.order.kind for shell in finale}) > 2


def test_changes_switch_the_ambient_show_its_size_and_its_clearing(show):
    changes = (
        "[{ at = 20, ambient = false }, { at = 40, ambient = true, ambient_intensity = 0, keep_clear = 'mobile' }]"
    )
    shells = ambient_shells(show(f"changes = {changes}"), 200)
    assert not [shell for shell in shells if 20 <= shell.launch_s < 40]
    assert all(shell.order.scale > 0.8 for shell in shells if shell.launch_s < 20)
    late = [shell.order for shell in shells if shell.launch_s >= 40]
    assert late
    assert all(order.scale == 0.7 and (order.apex[1] < 0.2 or abs(order.apex[0] - 0.5) > 0.42) for order in late)


def test_a_loop_has_no_seam(show):
    system = show("loop = 6.1\ncues = [{ burst = 5.8 }, { burst = 0.2 }]")
    assert digest(system.state(Fraction(1))) == digest(system.state(Fraction("13.2")))
    end, start = (system.sky_at(Fraction(time)).moment.position for time in ("6.099999", "6.1"))
    assert start.shape[1] > 300
    np.testing.assert_allclose(np.sort(end), np.sort(start), atol=1e-4)


@pytest.mark.parametrize(
    ("cue", "words"),
    [
        ("apex = [0.5, 0.5]", "needs a time"),
        ("beat = 1", "needs a tempo"),
        ("burst = 1, shell = 'glyph'", "needs points, text or svg"),
        ("burst = 1, text = '\U0010fffd'", "cues[0]: no font has"),
        ("burst = 1, svg = 'absent.svg'", "cannot read"),
        ("burst = 1, at = 1", "after `at`"),
        ("burst = 1, salvo = 2, fan = 2", "only one of salvo and fan"),
        ("burst = 1, over = 2", "over applies only to"),
        ("burst = 5, text = 'A', release = 2", "release is a time in the show"),
        ("burst = 1, apex = [0.5, 1.5]", "above the start"),
        ("burst = 1, colour = '#fff'", "did you mean 'color'"),
    ],
)
def test_a_bad_cue_is_refused_with_its_cause(scene_of, cue, words):
    with pytest.raises(InputError) as caught:
        scene_of(f"cues = [{{ {cue} }}]")
    assert words in str(caught.value)


def test_a_cue_with_no_text_fires_nothing(show):
    assert show("ambient = false\ncues = [{ burst = 1, text = ' ' }]").show.fixed == []
