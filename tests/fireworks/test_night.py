import functools
import itertools
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from render_farm import InputError, Picture, SceneOptions, Size, load_scene
from render_farm.drawing.night import FRAME_M, TAILS
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.renderer import Renderer
from render_farm.layers.fireworks.model.cues import CLASSIC_SHELLS
from render_farm.layers.fireworks.model.shell_design import stock_designs
from render_farm.layers.fireworks.night import ballistics
from render_farm.layers.fireworks.system import system_of
from render_farm.pipeline.frame_renderer import FrameRenderer
from render_farm.scene.stack import LayerStack

SIZE = Size(320, 180)
SCENERY = 'smoke = true\nhaze = true\nsky = true\nshore = "city"\nwater = true\n'
LONE_STAR = """
lens_glare = 0
wind = {wind}
shells.lone = {{ launch = "wire", stars = [{{ count = {count}, reach = 0, burn = 12, {keys} }}] }}
"""


@pytest.fixture
def night(scene_of):
    return lambda keys="", cues="": scene_of(f'look = "night"\nambient = false\n{keys}\ncues = [{cues}]')


@pytest.fixture
def shoot(device):
    def frames(scene, *times, size=SIZE, range="hdr", device=device, **picture):
        renderer = FrameRenderer(LayerStack(scene, size), Picture(size, range, **picture), device)
        drawn = [renderer.draw(Fraction(str(time))).read().astype("f4") for time in times]
        return drawn if len(drawn) > 1 else drawn[0]

    return frames


def lone(count=1, wind=0, keys='colors = "#fff"'):
    return LONE_STAR.format(count=count, wind=wind, keys=keys)


def centre(frame):
    """Of the light, in fractions of the frame."""
    light = frame[..., :3].sum(axis=2)
    return [
        ((np.arange(light.shape[1 - axis]) + 0.5) @ light.sum(axis)) / light.sum() / light.shape[1 - axis]
        for axis in (0, 1)
    ]


def test_the_night_has_every_classic_shell_and_a_pyrotechnicians_range():
    more = [
        "brocade",
        "kamuro",
        "strobe",
        "crackle",
        "horsetail",
        "pistil",
        "changing",
        "comet",
        "mine",
        "fan",
        "fountain",
        "waterfall",
    ]
    assert {*stock_designs(), "glyph"} == {*CLASSIC_SHELLS, *more}


@pytest.mark.parametrize("shell", stock_designs())
def test_a_shell_comes_and_goes_without_a_pop(night, shoot, shell):
    scene = night(cues=f'{{ burst = 6, shell = "{shell}" }}')
    (planned,) = system_of(scene.layers[0], SIZE).show.fixed
    before, burning, last = shoot(scene, planned.launch_s - 0.01, 6.9, planned.end_s - 0.02)
    assert not before[..., :3].any()
    assert burning[..., :3].sum() > 10
    assert last[..., :3].sum() < 0.001 * burning[..., :3].sum()


@pytest.mark.parametrize("size", [SIZE, Size(180, 320), Size(200, 200)])
@pytest.mark.parametrize("depth", [0, 0.8])
def test_a_cue_breaks_at_its_time_and_place(night, shoot, size, depth):
    scene = night("lens_glare = 0", f"{{ burst = 4, apex = [0.3, 0.25], depth = {depth} }}")
    before, after = shoot(scene, 3.98, 4.08, size=size)
    assert after[..., :3].sum() > 20 * before[..., :3].sum()
    assert centre(after) == pytest.approx([0.3, 0.25], abs=0.012)


def test_the_closed_form_is_what_stepping_gives():
    place, velocity = np.zeros(3), np.array([40.0, 90, -20])
    for _ in range(20_000):
        velocity = velocity + 1e-4 * (1.5 * ((3, 0, 1) - velocity) - (0, 9.8, 0))
        place += 1e-4 * velocity
    terminal = ballistics.terminal_velocity((3, 0, 1), 1.5)
    assert ballistics.travelled(np.array([[40.0], [90], [-20]]), terminal, 1.5, 2.0)[:, 0] == pytest.approx(
        place, abs=0.02
    )


def test_a_star_falls_at_its_terminal_speed_in_the_wind(night, shoot):
    cue = '{ burst = 0, shell = "lone", apex = [0.5, 0.9] }'  # Near eye level, where drifting away does not show.
    scene = night(lone(wind=-5, keys='drag = 2, scatter = 0, colors = "#fff"'), cue)
    moved = np.subtract(*map(centre, shoot(scene, 3.5, 2.5)))
    assert moved * (FRAME_M * 16 / 9, FRAME_M) == pytest.approx([-5, 9.8 / 2], abs=0.25)


def test_quality_sets_the_number_of_sparks_and_not_their_light(night, shoot):
    scenes = [night(f'quality = "{quality}"', '{ burst = 0, shell = "willow" }') for quality in ("low", "high", "film")]
    low, high, film = (system_of(scene.layers[0], SIZE).describe(Fraction(1))["live"] for scene in scenes)
    assert 2.5 * low < high < film / 8
    light = [shoot(scene, 1)[..., :3].sum() for scene in scenes]
    assert light == pytest.approx([light[1]] * 3, rel=0.02)


def test_a_small_frame_is_a_large_one_reduced(shoot):
    scene = load_scene("finale")
    small, large = (shoot(scene, 7.9, size=size)[..., :3] for size in (SIZE, Size(1280, 720)))
    small, large = (frame.reshape(18, len(frame) // 18, 32, -1, 3).mean(axis=(1, 3)) for frame in (small, large))
    assert small.sum() == pytest.approx(large.sum(), rel=0.03)
    assert np.abs(small - large).sum() < 0.08 * large.sum()


def test_little_of_the_finale_is_above_white_and_its_stars_are_far_above(shoot):
    peaks = [
        frame[..., :3].max(axis=2) for frame in shoot(load_scene("finale"), 1, 3, 5, 7, 9, 11, size=Size(1280, 720))
    ]
    assert np.median([(peak > 1).mean() for peak in peaks]) < 0.03
    assert min(peak.max() for peak in peaks) > 10


def test_a_star_keeps_its_hue_in_hdr_and_burns_to_white_in_sdr(night, shoot):
    scene = night(
        lone(keys='colors = "#f00", brightness = 60').replace("glare = 0", "glare = 1"), '{ burst = 0, shell = "lone" }'
    )
    hdr, sdr = shoot(scene, 1)[..., :3], shoot(scene, 1, range="sdr")[..., :3]
    row, column = np.unravel_index(hdr[..., 0].argmax(), hdr.shape[:2])
    assert hdr[row, column, 0] > 20
    assert np.abs(hdr[row, column, 1:]).max() < 0.002 * hdr[row, column, 0]
    assert sdr.max() <= 1
    assert sdr[row, column].min() > 0.85
    assert sdr[row, column + 5, 0] > 20 * sdr[row, column + 5, 1]


def test_a_pile_of_light_saturates_and_never_wraps(night, shoot):
    peaks = [
        shoot(
            night(lone(count, keys='colors = "#fff", brightness = 100, scatter = 0'), '{ burst = 0, shell = "lone" }'),
            1,
        )
        for count in (1, 30, 700, 2000, 5000)
    ]
    assert np.isfinite(peaks).all()
    assert all((more >= fewer).all() for fewer, more in itertools.pairwise(peaks))
    assert peaks[-1].max() == peaks[-2].max()


def test_frames_are_the_same_on_every_adapter_in_any_order_and_in_bands(shoot, each_device, monkeypatch):
    scene = load_scene("skyline")
    alone = shoot(scene, 3.5)
    monkeypatch.setattr("render_farm.pipeline.frame_renderer.Canvas", functools.partial(Canvas, band_px=64))
    assert np.array_equal(shoot(scene, 9, 0, 3.5, device=each_device)[-1], alone)


def test_buffers_give_what_their_copies_in_textures_do(shoot, device, monkeypatch):
    scene = load_scene("skyline")
    usual = shoot(scene, 3.5)
    monkeypatch.setattr(device, "is_software", not device.is_software)
    assert np.array_equal(shoot(scene, 3.5), usual)


def test_narrowing_the_sparks_to_those_alight_loses_none(night, device):
    scene = night(cues='{ burst = 0, shell = "brocade" }, { burst = 0, shell = "fountain" }')
    system = system_of(scene.layers[0], SIZE)
    (narrowed,) = system.draw(Fraction(4), "hdr")
    ((_, joined),) = system._joined.values()
    every = joined.lists["sparks"].batches.copy()
    assert every.dtype == TAILS
    every["clock_s"], every["parts"] = 4, np.rint(1 / every["step"])
    assert (every["stars"] * every["parts"]).sum() > 1.2 * (narrowed.sparks["stars"] * narrowed.sparks["parts"]).sum()

    def drawn(layer):
        canvas = Canvas(device, SIZE)
        Renderer(device).draw([layer], canvas)
        return canvas.read().copy()

    assert np.array_equal(drawn(narrowed), drawn(replace(narrowed, sparks=every)))


def test_a_loop_has_no_seam_in_its_shells_smoke_or_water(scene_of, shoot):
    last, first, again = shoot(scene_of(f'look = "night"\nloop = 7\nambient_pace = 3\n{SCENERY}'), 6.9999, 0, 7)
    assert np.array_equal(first, again)
    assert np.abs(first - last).sum() < 0.01 * first[..., :3].sum()


def test_smoke_lingers_drifts_and_is_lit_by_a_later_shell(night, shoot):
    later = '{ burst = 7, apex = [0.85, 0.3], color = "#0f0" }'
    # Smoke has alpha only in a group, which an effect makes.
    scene = night("smoke = 2\nwind = -6\neffects = ['color']", f"{{ burst = 0, apex = [0.4, 0.3] }}, {later}")
    early, late = (frame[:, :200] for frame in shoot(scene, 4, 8, transparent=True))
    assert centre(late[..., [3, 3, 3]])[0] < centre(early[..., [3, 3, 3]])[0] - 0.04
    clear = shoot(night("wind = -6", later), 8, transparent=True)[:, :200]
    assert not clear[..., 3].any()
    lit = (late - clear)[late[..., 3] > 0.02].mean(axis=0)
    assert lit[1] > 1e-4
    assert lit[1] > 5 * max(lit[0], lit[2])


def test_water_mirrors_a_burst_beneath_it_and_moves(night, shoot):
    scene = night(SCENERY, '{ burst = 0, apex = [0.25, 0.4], color = "#f00" }')
    now, soon = (frame[155:, :, 0] for frame in shoot(scene, 1, 1.4))
    assert now[:, 60:100].mean() > 5 * now[:, 220:260].mean()
    assert np.corrcoef(now[:, 60:100].ravel(), soon[:, 60:100].ravel())[0, 1] < 0.9


def test_bursts_light_the_layers_beneath(shoot):
    def sky(amount):
        options = SceneOptions(overrides=(f"layers.1.illuminate={amount}", "layers.1.haze=0", "layers.1.smoke=0"))
        return shoot(load_scene("skyline", options), 3.5)[100:120, :, 2].mean()

    assert sky(2) > 1.3 * sky(0)


def test_a_keyed_camera_moves_near_things_more_than_far_ones(night, shoot):
    keys = "keys = [{ at = 1, over = 0.001, set = { camera.x = 60 } }]"

    def shift(depth):
        scene = night(lone() + keys, f'{{ burst = 0, shell = "lone", depth = {depth} }}')
        return np.subtract(*map(centre, shoot(scene, 1, 1.001)))[0] * FRAME_M * 16 / 9

    assert (shift(0), shift(1)) == pytest.approx((60, 60 * 520 / 850), abs=1)


def test_a_logo_burns_in_its_own_colours_and_keeps_its_gap(night, shoot, tmp_path):
    (tmp_path / "logo.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 40">'
        '<path d="M0 0h48v40h-48z" fill="#f00"/><path d="M52 0h48v40h-48z" fill="#0f0"/></svg>'
    )
    scene = night(
        cues='{ burst = 0, release = 3, svg = "logo.svg", on_dark = false, apex = [0.5, 0.5], box = [0.5, 0.9] }'
    )
    assert system_of(scene.layers[0], SIZE).describe(Fraction(2))["particles"]["lettering"] >= 40_000
    frame = shoot(scene, 2)[..., :3]
    left, gap, right = (
        frame[65:115, columns].mean(axis=(0, 1)) for columns in (slice(85, 140), slice(159, 161), slice(180, 235))
    )
    assert left[0] > 0.3
    assert left[0] > 30 * np.abs(left[1:]).max()
    assert right[1] > 30 * np.abs(right[::2]).max()
    assert gap.max() < 0.2 * left[0]


def test_keep_clear_holds_the_light_down_but_not_lettering(night, shoot):
    keys = "lens_glare = 0\nkeep_clear = [0.2, 0.1, 0.8, 0.7]"
    assert 0.1 < shoot(night(keys, "{ burst = 0 }"), 1)[20:120, 66:254, :3].max() < 0.3  # 0.18, before the primaries.
    assert shoot(night(keys, '{ burst = 0, text = "A" }'), 1)[20:120, 66:254, :3].max() > 1


@pytest.mark.parametrize("look", ["classic", "night"])
@pytest.mark.parametrize("count", [8, 14, 24])
def test_a_finale_falls_into_no_columns_or_diagonal(scene_of, look, count):
    scene = scene_of(f'look = "{look}"\nambient = false\ncues = [{{ burst = 6, finale = {count}, spread = 0.8 }}]')
    x, y = np.array([shell.order.apex for shell in system_of(scene.layers[0], SIZE).show.fixed]).T
    assert np.diff(np.sort(x)).max() < 2 * 0.8 / count
    assert abs(np.corrcoef(x, y)[0, 1]) < 0.6


def test_too_many_shells_are_refused(night):
    scene = night(cues=", ".join(["{ burst = 3, salvo = 200 }"] * 5))
    with pytest.raises(InputError, match="over 800 cued shells are in the sky"):
        LayerStack(scene, SIZE)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("smoke = true", 'smoke needs look = "night"'),
        ("keys = [{ at = 1, set = { camera.zoom = 2 } }]", 'camera needs look = "night"'),
        ('cues = [{ burst = 1, shell = "kamuro" }]', "unknown shell 'kamuro': it needs look"),
        ('look = "night"\nambient_shells = ["kamura"]', "did you mean 'kamuro'"),
        ('look = "night"\nglare = {}', "set lens_glare instead"),
        ('look = "night"\nwater = true\ncues = [{ burst = 1, apex = [0.5, 0.85] }]', "above the horizon"),
        ('look = "night"\ncues = [{ burst = 1, shell = "mine", flight = 2 }]', "a mine does not climb"),
        ('look = "night"\nshells.a.stars = [{ split = true }]', "no layer before it"),
        ('look = "night"\nshells.a.stars = [{ count = 300 }, { split = true, count = 300 }]', "90300 stars"),
        ('look = "night"\nshells.a.stars = [{ angle = 9 }]', "only to a cone or a fan"),
        ('look = "night"\nshells.a.stars = [{ colors = "third" }]', "'third' is not a colour"),
    ],
)
def test_bad_keys_are_refused_with_their_cause(scene_of, keys, cause):
    with pytest.raises(InputError, match=cause):
        scene_of(keys)


@pytest.mark.parametrize("tempo", [67, 120, 174.5])
def test_launch_reveals_on_a_beat(tempo):
    scene = load_scene("launch", SceneOptions(overrides=(f"vars.tempo={tempo}", "vars.first_beat=0.2")))
    reveal_s = next(cue.burst for cue in scene.layers[0].cues if cue.svg)
    beats = (reveal_s - 0.2) * tempo / 60
    assert beats == pytest.approx(round(beats), abs=1e-6)
    assert abs(reveal_s - 9.5) <= 30 / tempo


def test_launch_takes_a_drop_no_words_and_no_scenery(shoot):
    overrides = ("vars.drop=6.25", "vars.name=", "vars.tagline=", "vars.scenery=false", "vars.on_dark=false")
    scene = load_scene("launch", SceneOptions(overrides=overrides))
    assert [cue.burst for cue in scene.layers[0].cues if cue.svg] == [6.25]
    assert np.median(shoot(scene, 14, transparent=True)[..., 3]) < 0.01
