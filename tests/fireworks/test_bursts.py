from fractions import Fraction

import numpy as np
import pytest

from render_farm import heart_outline, outline_burst, polygon_outline, star_outline
from render_farm.exact.colour import oklab_to_linear
from render_farm.layers.fireworks.classic.burst import ascent_hue, build_particles
from render_farm.layers.fireworks.classic.kinds import Kind, curves_at, death_gate
from render_farm.layers.fireworks.classic.motion import flicker_noise, moment_of, spring_offset
from render_farm.layers.fireworks.classic.paint import life_colours
from render_farm.layers.fireworks.classic.recipes import RECIPES
from render_farm.layers.fireworks.classic.stars import ring_directions, sphere_directions

STARS = (Kind.SPARK, Kind.EMBER)


def particles(system, *kinds):
    built = build_particles(system.show.fixed[0], system.world)
    return built.take(np.flatnonzero(np.isin(built.kind, kinds))) if kinds else built


def live(system, time_s, *kinds):
    moment = system.sky_at(Fraction(str(time_s))).moment
    return moment.take(np.isin(moment.particles.kind, kinds))


def test_a_sphere_is_balanced():
    directions = sphere_directions(320, 1.0)
    assert np.hypot(*directions.mean(axis=1)) < 0.02
    assert np.mean(np.hypot(*directions) ** 2) == pytest.approx(2 / 3, abs=0.01)


def test_a_ring_is_round_and_even():
    directions = ring_directions(180, 1.0)
    np.testing.assert_allclose(np.hypot(*directions), 1)
    np.testing.assert_allclose(np.diff(np.unwrap(np.arctan2(*directions[::-1]))), 2 * np.pi / 180)


@pytest.mark.parametrize("seed", range(1, 6))
def test_a_burst_opens_before_it_droops(cued, seed):
    def extents(shell):
        system = cued(f"shell = '{shell}'", seed=seed, size=(1000, 1000))
        x, y = live(system, 1.34, *STARS).position - [[0.5], [0.3]]
        return np.percentile(abs(x), 95), -np.percentile(y, 5), np.percentile(y, 95)

    sideways, up, down = extents("peony")
    assert sideways > 0.04
    assert up > max(0.03, 0.35 * down)
    sideways, up, down = extents("ring")
    assert sideways > max(up, 0.7 * down)


@pytest.mark.parametrize(
    ("quality", "counts"), [("high", (320, 200, 180)), ("mid", (200, 130, 120)), ("low", (120, 80, 70))]
)
def test_tiers_set_the_counts_and_shells_their_ember_shares(cued, quality, counts):
    for shell, count, share in zip(("peony", "willow", "ring"), counts, (0.15, 0.8, 0.1), strict=True):
        stars = particles(cued(f"shell = '{shell}'", f"quality = '{quality}'"), *STARS)
        assert (len(stars), (stars.kind == Kind.EMBER).sum()) == (count, round(count * share))


def test_the_heart_is_a_heart():
    x, y = heart_outline().T
    assert np.hypot(x, y).max() <= 1.0001
    assert abs(x[y.argmin()]) < 0.05
    assert x[y > 0.55].min() < -0.2 < 0.2 < x[y > 0.55].max()
    assert not ((abs(x) < 0.05) & (y > 0.75)).any()


def test_the_star_has_five_tips_and_one_points_up():
    radii = np.hypot(*outline_burst(star_outline(), 200).T)
    assert ((radii > np.roll(radii, 1)) & (radii > np.roll(radii, -1))).sum() == 5
    assert radii.max() == pytest.approx(1)
    assert radii.min() > 0.4
    assert tuple(star_outline()[0]) == (0, 1)


def test_an_outline_is_centred_scaled_flipped_and_walked_by_perimeter():
    square = polygon_outline([(10, 10), (14, 10), (14, 14), (10, 14)])
    np.testing.assert_allclose(np.abs(square), 0.5**0.5)
    with_extra_corners = polygon_outline([(10, 10), (10.1, 10), (13, 10), (14, 10), (14, 14), (10, 14)])
    np.testing.assert_allclose(outline_burst(with_extra_corners, 37), outline_burst(square, 37), atol=1e-12)
    assert outline_burst([(0, 1), (1, 0), (-1, 0)], 3)[0].tolist() == [0, -1]


def test_pattern_shells_are_crisp(cued):
    system = cued("shell = 'shape'\npoints = [[-1, -1], [1, -1], [1, 1], [-1, 1]]")
    sparks = particles(system, Kind.SPARK)
    assert len(set(sparks.drag)) == 1
    assert len(sparks) == round(260 * 0.95)
    to_edge = np.abs(sparks.velocity).max(axis=0)
    assert to_edge.max() / to_edge.min() < 1.06 * 1.03 / (0.94 * 0.97)
    speeds = np.hypot(*particles(cued("shell = 'heart'"), Kind.SPARK).velocity)
    assert speeds.min() / speeds.max() < 0.5


@pytest.mark.parametrize("points", ["", "points = [[1, 1], [1, 1]]"])
def test_a_shape_with_nothing_to_draw_is_a_sphere(cued, points):
    speeds = np.hypot(*particles(cued(f"shell = 'shape'\n{points}"), *STARS).velocity)
    assert len(speeds) > 50
    assert speeds.min() < 0.2 * speeds.max()


def test_sparks_go_from_white_to_their_hue_and_hold_it(cued):
    sparks = particles(cued("color = '#42cfff'"), Kind.SPARK)
    white, early, middle, late = (
        life_colours(moment_of(sparks, sparks.life_s * life)) for life in (0.02, 0.35, 0.5, 0.71)
    )
    assert (white[0] > 0.7 * white[2]).all()
    assert (middle[2] > 3 * middle[0]).all()
    assert (early == late).all()


def test_the_ascent_is_tinted_by_its_own_shell(cued):
    red, cyan = (oklab_to_linear(ascent_hue(cued(f"color = '{hue}'").show.fixed[0])) for hue in ("#ff0000", "#42cfff"))
    assert red[0] > red[2]
    assert cyan[2] > cyan[0]


def test_two_colours_share_the_sparks_and_silver_strobes(cued):
    duo = particles(cued("color = ['#ff0000', '#0000ff']"), Kind.SPARK)
    assert 0.4 < (duo.hue[1] > 0.1).mean() < 0.6
    assert 0.02 < duo.is_strobe.mean() < 0.12
    silver = particles(cued("silver = true"), Kind.SPARK)
    assert silver.is_strobe.all()
    assert np.hypot(*silver.hue[1:]).max() < 0.04


def test_depth_dims_shrinks_and_slows_but_does_not_thin(cued):
    near, far = (live(cued(f"depth = {depth}"), 1.3, *STARS, Kind.FLASH, Kind.SMOKE) for depth in (0, 1))
    assert len(near.level) == len(far.level)
    assert (far.level < 0.75 * near.level).all()
    assert (far.size < 0.75 * near.size).all()
    assert np.hypot(*far.particles.velocity).max() < 0.85 * np.hypot(*near.particles.velocity).max()


def test_the_spring_settles_without_overshoot():
    offsets = spring_offset(0.15, 0.0, np.linspace(0, 3, 301))
    assert np.abs(offsets[70:]).max() < 0.01
    assert offsets.min() > -0.05 * 0.15


def test_noise_repeats_and_varies_with_its_seed():
    cycles = np.linspace(0, 50, 999, dtype=np.float32)
    first, again, other = (flicker_noise(np.full(999, seed), cycles) for seed in (1, 1, 2))
    assert (first == again).all()
    assert abs(np.corrcoef(first, other)[0, 1]) < 0.4
    assert 0 <= first.min() < 0.2 < 0.8 < first.max() < 1


def test_nothing_is_removed_while_it_shines():
    np.testing.assert_allclose(death_gate(np.array([0, 0.9, 0.95, 1])), [1, 1, 0.5, 0], atol=1e-12)
    dying = np.array([kind for kind in Kind if kind != Kind.SEEKER], np.float32)
    assert curves_at(dying, np.full_like(dying, 0.9999))[0].max() < 1e-3


@pytest.mark.parametrize("quality", ["high", "film"])
@pytest.mark.parametrize("shell", RECIPES)
def test_every_particle_is_finite_and_gone_before_its_shell_is_dropped(cued, shell, quality):
    system = cued(f"shell = '{shell}'\n" + "text = 'A'" * (shell == "glyph"), f"quality = '{quality}'")
    built, planned = particles(system), system.show.fixed[0]
    assert np.isfinite(built.table).all()
    assert planned.break_s + (built.birth_s + built.life_s).max() < planned.end_s


@pytest.mark.parametrize("quality", ["low", "high"])
def test_seekers_pop_hold_their_targets_and_fall(cued, quality):
    targets = np.stack([np.linspace(0.2, 0.8, 40), np.linspace(0.3, 0.5, 40)])
    system = cued(
        f"shell = 'glyph'\nrelease = 3\npoints = {targets.T.tolist()}", f"quality = '{quality}'", size=(999, 999)
    )
    for time_s, error in (1.25, 0.016), (1.9, 0.004), (2.99, 0.002):
        assert np.abs(live(system, time_s, Kind.SEEKER).position - targets).max() < error
    assert not len(live(system, 3.3, Kind.SEEKER).particles)
    assert (live(system, 3.85, Kind.RELEASED).position[1] > targets[1] + 0.05).all()
    assert len(live(system, 1.3, *STARS).particles)
    assert len(live(system, 1.3, Kind.SMOKE).particles) == 1


def test_an_svg_keeps_its_own_colours_and_black_shows(cued, tmp_path):
    bars = '<rect width="4" height="4" fill="#f00"/><rect x="6" width="4" height="4"/>'
    (tmp_path / "logo.svg").write_text(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 10 4">{bars}</svg>')
    seekers = live(cued("svg = 'logo.svg'\nbox = [0.5, 0.5]", size=(999, 999)), 2.4, Kind.SEEKER)
    x, colours = seekers.position[0], life_colours(seekers)
    assert (x.min(), x.max()) == pytest.approx((0.25, 0.75), abs=0.012)
    assert not (abs(x - 0.5) < 0.045).any()
    np.testing.assert_allclose(colours[:, x < 0.5].T - (1, 0, 0), 0, atol=1e-4)
    assert colours[:, x > 0.5].min() > 0.8
