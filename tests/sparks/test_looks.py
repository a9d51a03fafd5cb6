"""Points, ink, flakes, smoke, flames, the lens and keyed colours."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from render_farm import Clip, Picture, Size, frames, load_scene
from render_farm.core.errors import InputError
from render_farm.drawing.space import Instances
from render_farm.gpu.renderer import Renderer
from tests.sparks.scenes import SIZE, draw, drawing_of, effect_of, layer_of, listed, still

HEAD_ON = {"eye": [0, 0, 10], "target": [0, 0, 0]}
PX_PER_M = SIZE.height / 2 / math.tan(math.pi / 8) / 10
MIDDLE = (33, 50)
TEXT = 'kind = "text", text = "Ag", font = "900 sans-serif", size = 0.6, color = "#40c0ff", offset = [0.1, -0.05]'


def picture(device, *effects, camera=HEAD_ON, size=SIZE, **table):
    return draw(device, drawing_of(*effects, camera=camera, size=size, **table), size, transparent=True)


@pytest.fixture
def render(tmp_path):
    def render(*layers, at=0, size=(160, 90)):
        (tmp_path / "scene.toml").write_text(f"version = 1\nlayers = [{', '.join(f'{{ {each} }}' for each in layers)}]")
        (frame,) = frames(load_scene(tmp_path / "scene.toml"), Picture(Size(*size)), Clip(range(at, at + 1)))
        return frame.pixels[..., :3].astype(np.float32)

    return render


def sparks(emitter, effect="", layer=""):
    emitter = f"{{ burst = 40000, max_particles = 40000, lifetime = 9, {emitter} }}"
    return f'kind = "sparks", {layer} effects = [{{ name = "a", {effect} emitters = [{emitter}] }}]'


@pytest.mark.parametrize("size_m", [0.02, 0.3, 2])
@pytest.mark.parametrize("aperture", [0, 2])
@pytest.mark.parametrize("form", ["point", "billboard"])
def test_a_light_of_any_size_keeps_its_sum_in_focus_or_out(device, form, size_m, aperture):
    camera = HEAD_ON | ({"aperture": aperture, "focus": 5} if aperture else {})
    light = picture(device, still("dot", [0.03, 0.1, 0], size=size_m, draw=form, emission=50), camera=camera)[..., 0]
    assert light.sum() == pytest.approx(50 * math.pi / 3 * (size_m / 2 * PX_PER_M) ** 2, rel=0.07)
    if aperture and size_m < 0.1:
        # The circle of confusion of a thin lens.
        assert math.sqrt((light > light.max() / 3).sum() / math.pi) == pytest.approx(PX_PER_M, abs=1)


def test_points_that_overflow_are_held_and_leave_nothing_behind(each_device, device):
    pile = effect_of(burst=1000, speed=0, lifetime=9, size=0.1, draw="point", color=[1e4, 1e4, 1e4])
    renderer, drawing = Renderer(each_device), drawing_of(pile, camera=HEAD_ON)
    pixels = draw(each_device, drawing, renderer=renderer)
    assert pixels[MIDDLE][:3] == pytest.approx(16384, rel=1e-3)
    after = drawing_of(effect_of(burst=1000, speed=9, size=0.05, draw="point", streak=0.1), ticks=30, camera=HEAD_ON)
    assert np.array_equal(draw(each_device, after, renderer=renderer), draw(device, after))
    assert np.array_equal(draw(device, after, band_px=32), draw(device, after))


@pytest.mark.parametrize(("z", "share"), [(2, 1), (-2, 0)])
def test_walls_and_smoke_hide_the_points_behind_them(device, z, share):
    dot = still("dot", [0, 0, z], size=0.2, draw="point", emission=9)
    wall = {"props": [{"size": [8, 8, 0.2], "at": [0, -4, 0]}]}
    smoke = [still(f"puff{n}", [0, 0, n / 50], size=6, draw="smoke", angle=n) for n in range(4)]
    bare = picture(device, dot).sum()
    assert (picture(device, dot, stage=wall) - picture(device, stage=wall)).sum() == pytest.approx(
        share * bare, abs=0.3
    )
    assert (picture(device, dot, *smoke) - picture(device, *smoke)).sum() == pytest.approx(share * bare, abs=0.3)


def test_very_many_plain_sprites_are_drawn_as_points_with_the_same_light(device):
    few, many = (
        drawing_of(effect_of(burst=200, max_particles=share, speed=9, draw="stretched"), ticks=20, camera=HEAD_ON)
        for share in (200, 2_000_000)
    )
    assert (few[0].batches[0].style.form, many[0].batches[0].style.form) == ("stretched", "point")
    assert draw(device, many)[..., 0].sum() == pytest.approx(draw(device, few)[..., 0].sum(), rel=0.03)


def test_a_wide_sprite_is_shaded_coarsely_and_it_cannot_be_seen(device):
    pixels = picture(device, still("glow", [0, 0, 0], size=8, draw="billboard"))[..., 0]
    y, x = np.mgrid[: SIZE.height, : SIZE.width] - np.array(MIDDLE)[:, None, None]
    error = np.abs(pixels - np.maximum(1 - (x * x + y * y) / (4 * PX_PER_M) ** 2, 0) ** 2)
    assert 0.0015 < error.max() < 0.007


@pytest.mark.parametrize("size", [(160, 90), (72, 128)])
def test_settled_points_add_up_to_the_crisp_layer_under_a_moving_camera(render, size):
    emitter = 'draw = "point", speed = 3, settle = { at = 0.8, over = 0.7, spread = 0.2, sweep = [1, 0], swirl = 2 }'
    layer = sparks(emitter, f"ink = {{ {TEXT} }},", "camera = { orbit = 9 },")
    crisp, flying, settled = render(TEXT, size=size), render(layer, at=20, size=size), render(layer, at=61, size=size)
    # Text is blended on encoded values, which makes its edges a little darker than their share of its light.
    assert settled.sum(axis=(0, 1)) == pytest.approx(crisp.sum(axis=(0, 1)) * 1.03, rel=0.03)
    assert np.abs(settled - crisp).sum() < 0.2 * crisp.sum() < np.abs(flying - crisp).sum()


def test_particles_are_born_on_the_ink_in_its_colours(render):
    born = render(sparks('draw = "point", shape = "ink", size = 0.01', f"ink = {{ {TEXT} }},"), at=1)
    crisp = render(TEXT)
    assert np.corrcoef(born.ravel(), crisp.ravel())[0, 1] > 0.97


@pytest.mark.parametrize(("colour", "channel"), [("", 0), (', color = "#00f"', 2)])
def test_an_svg_s_colour_stands_in_for_its_own(render, tmp_path, colour, channel):
    square = '<rect width="2" height="2" fill="#f00"/>'
    (tmp_path / "mark.svg").write_text(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2">{square}</svg>')
    ink = f'ink = {{ kind = "svg", file = "mark.svg", height = 0.5{colour} }},'
    sums = render(sparks('draw = "point", shape = "ink", size = 0.01', ink), at=1).sum(axis=(0, 1))
    assert sums[channel] > 0.95 * sums.sum() > 0


def test_births_sweep_across_the_ink(render):
    emitter = (
        '{ rate = 9000, duration = 1, max_particles = 9000, lifetime = 9, speed = 0, size = 0.02, draw = "point", '
    )
    emitter += 'shape = "ink", sweep = [1, 0] }'
    layer = f'kind = "sparks", effects = [{{ name = "a", ink = {{ {TEXT} }}, emitters = [{emitter}] }}]'
    half, whole = (np.flatnonzero(render(layer, at=at).sum(axis=(0, 2))) for at in (25, 61))
    assert half[0] == whole[0] and half[-1] < whole[0] + 0.6 * np.ptp(whole)


def test_a_palette_is_drawn_from_evenly(device):
    tints = listed(device, drawing_of(effect_of(burst=900, draw="flake", palette=["#f00", "#0f0", "#00f"])))["tint"]
    assert tints.sum(axis=1) == pytest.approx(1) and tints.mean(axis=0) == pytest.approx(1 / 3, abs=0.05)


def test_a_tumbling_flake_covers_its_area_times_the_cosine_and_catches_the_light(device):
    (space,) = drawing_of(
        still("flake", [0, 0, 0], size=3, proportions=[1, 0.5, 1], draw="flake", metal=1), camera=HEAD_ON
    )
    turned = [
        draw(
            device,
            [replace(space, batches=[Instances(space.batches[0].style, np.zeros((3, 1)), 3, angle)])],
            transparent=True,
        )
        for angle in np.linspace(0, math.pi, 12, endpoint=False)
    ]
    areas = np.array([pixels[..., 3].sum() for pixels in turned])
    assert areas.mean() == pytest.approx(4.5 * PX_PER_M**2 * 2 / math.pi, rel=0.05)
    assert max(pixels[..., 3].max() for pixels in turned) == 1
    lights = np.array([pixels[..., 0].sum() for pixels in turned]) / areas
    assert lights.max() > 3 * lights.min()


def test_a_sprite_shows_its_picture_upright(render, tmp_path):
    shapes = '<path fill="#f00" d="M0 0h2v1h-2z"/><path fill="#00f" d="M0 1h1v1h-1z"/>'
    (tmp_path / "mark.svg").write_text(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2">{shapes}</svg>')
    emitter = (
        '{ burst = 1, max_particles = 1, draw = "billboard", sprite = "mark.svg", size = 5, offset = [0, 1.1, 0] }'
    )
    pixels = render(f'kind = "sparks", effects = [{{ name = "a", emitters = [{emitter}] }}]', at=1)
    corners = pixels[[30, 30, 60, 60], [65, 95, 65, 95]]
    assert np.allclose(corners, [[1, 0, 0], [1, 0, 0], [0, 0, 1], [0, 0, 0]], atol=0.01)


def test_smoke_lies_in_the_shadow_of_other_smoke(device):
    dark = {"sun": {"towards": [1, 0, 0]}, "ambient": "#000"}
    puff = still("puff", [0, 0, 0], size=3, draw="smoke")
    alone, shaded, behind = (
        picture(device, puff, *[still("other", [x, 0, 0], size=3, draw="smoke") for x in others], **dark)[
            :, 40:61, 0
        ].sum()
        for others in ((), (4,), (-4,))
    )
    assert shaded < 0.6 * alone and behind == pytest.approx(alone, rel=0.01)


def test_a_flame_stands_on_its_particle_and_changes_as_it_burns(device):
    flame = still("flame", [0, -3, 0], size=3, proportions=[1, 2, 1], draw="flame")
    now, later = (picture(device, flame, ticks=ticks) for ticks in (10, 20))
    assert now[:59, :, 0].max() > 0.5 and not now[63:].any() and not now[..., 3].any()
    assert np.abs(now - later).sum() > 0.2 * now.sum()


@pytest.mark.parametrize(
    ("path", "value", "extra"),
    [
        ("effects[0].emitters[0].color", '"#f00"', ""),
        ("effects.0.emitters.0.palette", '["#f00"]', ', palette = ["#fff"]'),
    ],
)
def test_a_particles_colour_can_be_keyed(render, path, value, extra):
    keys = f'keys = [{{ at = 0, over = 1, ease = "linear", set = {{ "{path}" = {value} }} }}],'
    sums = render(sparks(f'draw = "point"{extra}', layer=keys), at=30).sum(axis=(0, 1))
    assert sums / sums[0] == pytest.approx([1, 0.5, 0.5], abs=0.01)


def test_the_colours_of_props_and_lights_can_be_keyed(render):
    stage = 'sun = { color = "#000" }, ambient = "#000", stage = { props = [{ size = [9, 0.1, 9], color = "#fff" }] }'
    lamp = (
        '{ name = "a", origin = [0, 2, 0], light = { color = "#fff" }, emitters = [{ rate = 0, max_particles = 1 }] }'
    )
    keys = '{ at = 0, over = 0.1, set = { "stage.props[0].color" = "#ff0", "effects[0].light.color" = "#0ff" } }'
    sums = render(f'kind = "sparks", {stage}, effects = [{lamp}], keys = [{keys}]', at=30).sum(axis=(0, 1))
    assert sums[1] > 20 * max(sums[0], sums[2])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"effects": [effect_of(rate=1, shape="ink")]}, "give both or neither"),
        ({"effects": [effect_of(rate=1, ink_color=False)]}, "ink_color does nothing"),
        ({"effects": [effect_of(rate=1, metal=1)]}, "metal does nothing unless draw is"),
        ({"effects": [effect_of(rate=1, max_particles=2**20 + 1)]}, 'unless draw is "point"'),
        ({"camera": {"focus": 3}}, "focus does nothing without an aperture"),
        ({"keys": [{"at": 0, "set": {"effects[0].light.color": "#f00"}}]}, "which the layer does not have"),
    ],
)
def test_what_would_do_nothing_is_refused(table, message):
    with pytest.raises(InputError, match=message):
        layer_of(*table.pop("effects", ()), **table)


def test_every_form_is_the_same_on_every_adapter(device, each_device):
    cloud = {"burst": 20, "shape": "sphere", "radius": 3, "size": [0.05, 4], "spin": 3, "emission": 0.5}
    effects = [effect_of(form, **cloud, draw=form) for form in ("point", "flake", "smoke", "flame")]
    drawing = drawing_of(*effects, ticks=Fraction(21, 2), camera=HEAD_ON | {"aperture": 0.3})
    assert np.array_equal(draw(each_device, drawing), draw(device, drawing))


LONE = "burst = 1, max_particles = 1, lifetime = 9, speed = 0"
FACING = "camera = { eye = [0, 0, 4], target = [0, 0, 0] }"


@pytest.mark.parametrize("fade", ["opacity = 0.2", 'matte = { kind = "shape", opacity = 0.2 }'])
def test_a_soft_edge_gets_no_rim_when_its_group_fades(render, fade):
    puff = f'{{ {LONE}, size = 3, draw = "billboard", blend = "alpha", noise = 0, color = "#fff", emission = 0.9 }}'
    layer = f'kind = "sparks", {FACING}, effects = [{{ name = "a", emitters = [{puff}] }}]'
    row = render(f'kind = "group", {fade}, layers = [{{ {layer} }}]', at=5)[45, :, 0]
    assert 0 < row.max() < 1.1 * row[80]


def test_burning_light_never_darkens_a_glow_in_sdr(tmp_path):
    def shown(*colours):
        lights = ", ".join(
            f'{{ {LONE}, size = 2, draw = "billboard", color = {each}, emission = 2 }}' for each in colours
        )
        effects = f'effects = [{{ name = "a", emitters = [{lights}] }}]'
        scene = f'version = 1\nlayers = [{{ kind = "sparks", {FACING}, burn = 0.5, glare = {{}}, {effects} }}]'
        (tmp_path / "scene.toml").write_text(scene)
        (frame,) = frames(load_scene(tmp_path / "scene.toml"), Picture(Size(64, 36), "sdr"), Clip(range(5, 6)))
        return frame.pixels[..., :3].astype(np.float32)

    white, with_red = shown([1, 1, 1]), shown([1, 1, 1], [4, 0.2, 0])
    assert white.max() > 0.9 and (with_red >= white - 2e-3).all()


@pytest.mark.parametrize("count", [40, 20_000])
def test_points_are_the_same_when_lanes_share_their_taps_as_on_a_gpu(device, count):
    streaks = effect_of(burst=40, max_particles=count, speed=9, size=[0.01, 1], draw="point", streak=0.3, lifetime=9)
    drawing, pictures = drawing_of(streaks, ticks=20, camera=HEAD_ON, pool=count), []
    for shares_taps in False, True:
        renderer = Renderer(device)
        renderer._pass("space", 0).points.shares_taps = shares_taps
        pictures.append(draw(device, drawing, renderer=renderer))
    assert pictures[0][..., :3].any() and np.array_equal(*pictures)
