"""The brightness ladder, the fades and the haze ceiling, measured on rendered frames."""

from fractions import Fraction

import numpy as np
import pytest

from render_farm import Clip, Picture, Size, frames, load_scene
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.renderer import Renderer
from render_farm.layers.fireworks.classic import system as system_module
from render_farm.layers.fireworks.classic.burst import build_particles
from render_farm.layers.fireworks.classic.kinds import Kind

# Tall enough that the smallest particle spans several pixels.
SIZE = Size(2000, 2000)
CUE = "color = '#0000ff'\napex = [0.5, 0.3]\n"


@pytest.fixture(scope="module")
def photograph(device):
    canvas, renderer = Canvas(device, SIZE), Renderer(device)

    def photograph(system, time_s, box=(600, 300, 1400, 1400)):
        renderer.draw(system.draw(Fraction(float(time_s)), "hdr"), canvas)
        return canvas.read()[box[1] : box[3], box[0] : box[2], :3].astype(np.float32)

    return photograph


@pytest.fixture
def lone(cued, monkeypatch):
    """A show, at exposure 1, of one steady particle of a kind, and that particle."""

    def lone(kind, cue="", keys="", *, trail=False):
        system = cued(CUE + cue, f"exposure = 1\n{keys}", size=SIZE)
        built = build_particles(system.show.fixed[0], system.world)
        speeds = np.hypot(*built.velocity) * (built.kind == kind) + (built.kind == kind)
        one = built.take([np.argsort(speeds)[-max(1, (built.kind == kind).sum() // 4)]])
        one.crowded_s, one.flicker_range = 0, 1
        one.trail_s *= trail
        monkeypatch.setattr(system_module, "build_particles", lambda shell, world: one)
        monkeypatch.setattr(system_module, "ROCKET_TAIL_S", 0)
        return system, one

    return lone


def at_life(one, life):
    return 1 + one.birth_s[0] + one.life_s[0] * life


@pytest.mark.parametrize(
    ("kind", "cue", "life", "level"),
    [
        (Kind.SPARK, "", 0.001, 2.2),
        (Kind.SPARK, "", 0.65, 0.9),
        (Kind.SPARK, "", 0.89, 0.15),
        (Kind.EMBER, "", 0.5, 0.35),
        (Kind.FLASH, "", 0.001, 2.1),
        (Kind.FLASH, "intensity = 'intro'", 0.001, 3.4),
        (Kind.SEEKER, "shell = 'glyph'\npoints = [[0.55, 0.3]]", 0.9, 1.3),
        (Kind.RELEASED, "shell = 'glyph'\npoints = [[0.55, 0.3]]", 0.001, 2.6),
    ],
)
def test_the_ladder(lone, photograph, kind, cue, life, level):
    system, one = lone(kind, cue)
    one.hue = [[1], [0], [0]]
    assert photograph(system, at_life(one, life)).max() == pytest.approx(level, rel=0.07)


def test_a_rocket_has_a_hot_head_and_a_tail_that_lingers(cued, photograph, monkeypatch):
    system = cued(CUE, "exposure = 1", size=SIZE)
    monkeypatch.setattr(system_module, "build_particles", lambda shell, world: build_particles(shell, world).take([]))
    rising = photograph(system, 0.65).max(axis=(1, 2))
    head = rising.argmax()
    assert rising[head] == pytest.approx(2.8 + 0.45 / 2, rel=0.1)
    assert 0.3 < rising[head + 30] < 0.45
    assert photograph(system, 1.2).max() > 0
    assert photograph(system, 1.451).max() == 0


def test_a_streak_is_unbroken_dimmer_than_its_head_and_fades_within_200_ms(lone, photograph):
    system, one = lone(Kind.SPARK, trail=True)
    one.terminal_velocity, one.velocity = 0, [[0.4], [0]]
    row = photograph(system, 1.45)[:, :, 2].max(axis=0)

    def passed_ago(seconds):
        return round(400 + 2000 * 0.4 * (1 - np.exp(-one.drag[0] * (0.45 - seconds))) / one.drag[0])

    trail = row[passed_ago(0.38) : passed_ago(0.06)]
    assert (np.diff(trail) >= -1e-3).all()
    assert trail.min() > 0
    assert 0.3 < trail.max() < 0.5 < row.max()
    assert row[passed_ago(0.2)] < 0.5 / np.e < row[passed_ago(0.12)]


def test_the_flash_fades_on_time(lone, photograph):
    system, _ = lone(Kind.FLASH)
    start, half, tenth, gone = (photograph(system, 1 + age_s).max() for age_s in (1e-4, 0.06, 0.18, 0.351))
    assert (half / start, tenth / start, gone) == pytest.approx((0.5, 0.1, 0), abs=0.03)


def test_smoke_is_all_but_black_until_a_later_burst_lights_it(lone, photograph):
    later = "[[layers.cues]]\nburst = 2.4\ncolor = '#ff0000'\napex = [0.55, 0.3]"
    dark = photograph(lone(Kind.SMOKE, "seed = 2")[0], 2.55)
    system, one = lone(Kind.SMOKE, f"seed = 2\n{later}")
    one.life_s = 3
    lit = photograph(system, 2.55)
    assert dark.max() < 0.001
    assert 0.08 * 0.05 < lit[..., 0].max() < 2 * 0.12 * 0.12
    assert lit[..., 0].max() > 8 * lit[..., 2].max()


def test_keep_clear_dims_sparks_but_not_seekers_or_rockets(lone, cued, photograph):
    everywhere = "keep_clear = [0, 0, 1, 1]"
    system, _ = lone(Kind.EMBER)
    ratio = photograph(lone(Kind.EMBER, keys=everywhere)[0], 1.9).sum() / photograph(system, 1.9).sum()
    assert ratio == pytest.approx(0.35, abs=0.002)
    word = "shell = 'glyph'\npoints = [[0.55, 0.3]]"
    kept, plain = (photograph(lone(Kind.SEEKER, word, keys)[0], 2.2) for keys in (everywhere, ""))
    assert (kept == plain).all()
    assert photograph(cued(CUE, everywhere, size=SIZE), 0.7).max() > 2.5 * 2.2


def render(scene, time_s, size=(480, 270), range="hdr"):
    (frame,) = frames(scene, Picture(Size(*size), range), Clip.select(1, at=time_s))
    return frame.pixels[..., :3].astype(np.float32)


@pytest.mark.parametrize("range", ["hdr", "sdr"])
def test_haze_behind_the_card_never_passes_the_ceiling(scene_of, range):
    keys = "ambient = false\nexposure = 4\nkeep_clear = 'desktop'\n"
    keys += "cues = [{ burst = 1, salvo = 6, spread = 0.5, apex = [0.5, 0.4] }]"
    for time_s in 1.06, 1.3:
        frame = render(scene_of(keys), time_s, range=range)
        assert 0.17 < frame[81:221, 135:345].max() <= 0.1801
        assert frame.max() > 0.8


def test_clearing_the_rectangle_restores_the_picture_exactly(scene_of):
    cue = "ambient = false\ncues = [{ burst = 1, apex = [0.5, 0.5] }]\n"
    cleared = scene_of(cue + "keep_clear = 'desktop'\nchanges = [{ at = 1.1, over = 0.3, keep_clear = 'none' }]")
    assert (render(cleared, 1.4) == render(scene_of(cue), 1.4)).all()
    assert render(cleared, 1.25).sum() < 0.8 * render(scene_of(cue), 1.25).sum()


def test_exposure_scales_hdr_can_be_keyed_and_leaves_sdr_alone(scene_of):
    dim, keyed = (
        scene_of("exposure = 1.5"),
        scene_of("exposure = 1.5\nkeys = [{ at = 0, over = 0.5, set = { exposure = 3 } }]"),
    )
    assert render(keyed, 0.8).sum() / render(dim, 0.8).sum() == pytest.approx(2, rel=0.01)
    assert (render(keyed, 0.8, range="sdr") == render(dim, 0.8, range="sdr")).all()
    assert 0.8 < render(dim, 0.6, range="sdr").max() < 1


@pytest.mark.parametrize("range", ["hdr", "sdr"])
def test_a_burst_shows_its_hue_at_300_ms(scene_of, range):
    frame = render(scene_of("ambient = false\ncues = [{ burst = 1, color = '#3d5bff' }]"), 1.3, range=range)
    for region in frame, frame[71:91, 230:250]:
        red, _, blue = region.sum(axis=(0, 1))
        assert blue > 4 * red


def test_the_preset_is_mostly_black_with_points_far_above_white():
    clip = Clip.select(10, fps=6)
    levels = np.array(
        [frame.pixels[..., :3].max(axis=-1) for frame in frames(load_scene("fireworks"), Picture(Size(320, 180)), clip)]
    )
    assert levels.max() * 203.0 > 800
    assert (levels > 1).mean(axis=(1, 2)).max() < 0.02
    assert np.median(levels, axis=(1, 2)).max() == 0


@pytest.mark.parametrize("shell", ["peony", "willow", "ring", "chrysanthemum"])
def test_film_has_ten_times_the_sparks_and_the_same_light_and_timing(scene_of, show, shell):
    keys = [
        f"ambient = false\nquality = '{quality}'\ncues = [{{ burst = 1, shell = '{shell}' }}]"
        for quality in ("high", "film")
    ]
    high, film = (show(each).describe(Fraction("1.7")) for each in keys)
    assert film["live"] >= 10 * high["live"]
    assert film["cues"] == high["cues"]
    clip = Clip(range(6, 19), Fraction(6))
    high_light, film_light = (
        sum(f.pixels[..., :3].sum(dtype=float) for f in frames(scene_of(each), Picture(Size(320, 180)), clip))
        for each in keys
    )
    assert film_light / high_light == pytest.approx(1, abs=0.15)


def test_glare_spreads_light_around_highlights(scene_of):
    plain, glaring = (render(scene_of(keys), 0.7) for keys in ("", "glare = { strength = 0.5 }"))
    assert (glaring.max(axis=-1) > 1e-3).sum() > 1.5 * (plain.max(axis=-1) > 1e-3).sum()
