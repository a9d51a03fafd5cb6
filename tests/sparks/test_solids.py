"""Meshes against a plain float64 ray tracer, and against float32 twins of the shaders that must match bit for bit."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest

from render_farm.core.errors import InputError
from render_farm.core.picture import Size
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.space import Instances
from render_farm.drawing.treatment import Treatment
from render_farm.gpu.space import layouts, space_pass
from render_farm.gpu.space.framing import set_shadow_grid
from tests.sparks import twins
from tests.sparks.scenes import SIZE, draw, drawing_of, effect_of, listed, still

SUN = np.array([0.4164, 0.72, 0.5552]) / np.linalg.norm([0.4164, 0.72, 0.5552])
FLOOR = {"size": [40, 1, 40], "at": [0, -1, 0], "color": [0.3, 0.3, 0.3], "roughness": 1}
PROPS = [
    FLOOR,
    {"size": [1.5, 2.5, 1], "at": [-1.5, 0, 0], "turn": 0.5, "color": [0.6, 0.1, 0.1], "roughness": 1},
    {
        "mesh": "sphere",
        "size": [3, 1.6, 2],
        "at": [1.5, 0.6, 1],
        "turn": -0.7,
        "color": [0.1, 0.6, 0.1],
        "roughness": 1,
    },
    {"size": [4, 0.3, 0.3], "at": [0, 1.2, 0.4], "turn": -0.2, "color": [0.1, 0.1, 0.6], "roughness": 1},
]
BLACK = {"background": [0, 0, 0]}


def hit(prop, origins, rays):
    """Distances (infinite for a miss) and normals."""
    sine, cosine = math.sin(prop.get("turn", 0)), math.cos(prop.get("turn", 0))
    half = np.array(prop["size"]) / 2
    to_unit = np.array([[cosine, 0, sine], [0, 1, 0], [-sine, 0, cosine]]) / half
    start, along = (origins - prop["at"] - [0, half[1], 0]) @ to_unit, rays @ to_unit
    with np.errstate(all="ignore"):
        if prop.get("mesh") == "sphere":
            a, b, c = (along**2).sum(-1), (start * along).sum(-1), (start**2).sum(-1) - 1
            distance = (-b - np.sqrt(b * b - a * c)) / a
            normal = start + along * distance[..., None]
        else:
            enter, leave = (-np.sign(along) - start) / along, (np.sign(along) - start) / along
            distance = np.where(enter.max(-1) < leave.min(-1), enter.max(-1), np.nan)
            normal = -np.sign(along) * (enter == enter.max(-1, keepdims=True))
        normal = normal @ to_unit.T
        return np.where(distance > 0, distance, np.inf), normal / np.linalg.norm(normal, axis=-1, keepdims=True)


def ray_traced(props, eye, target, size, samples=3):
    forward = np.subtract(target, eye) / math.dist(eye, target)
    right = np.cross(forward, [0, 1, 0]) / math.hypot(forward[0], forward[2])
    y, x = (np.mgrid[: size.height * samples, : size.width * samples][..., None] + 0.5) / samples
    per_px = 2 * math.tan(math.pi / 8) / size.height
    rays = forward + (right * (x - size.width / 2) + np.cross(forward, right) * (y - size.height / 2)) * per_px
    nearest, colour = np.full(rays.shape[:2], np.inf), np.zeros(rays.shape)
    for prop in props:
        distance, normal = hit(prop, np.array(eye, float), rays)
        wins = distance < nearest
        points = eye + rays[wins] * distance[wins, None] + normal[wins] * 1e-6
        is_lit = np.isinf([hit(other, points, SUN)[0] for other in props]).all(axis=0)
        sunlight = np.maximum(normal[wins] @ SUN, 0) * is_lit
        colour[wins] = prop["color"] * (sunlight[:, None] * [1.5, 1.47, 1.38] + [0.12, 0.13, 0.17])
        nearest[wins] = distance[wins]
    return colour.reshape(size.height, samples, size.width, samples, 3).mean(axis=(1, 3))


@pytest.mark.parametrize(
    ("eye", "target"), [((0, 3.6, 9), (0, 1.1, 0)), ((-5, 6, -4), (0, 0, 0)), ((-0.4, 1.35, 1.1), (-3, 0.5, -3))]
)
def test_depth_light_and_shadows_agree_with_a_ray_tracer(device, eye, target):
    size = Size(240, 136)
    drawing = drawing_of(stage={**BLACK, "props": PROPS}, camera={"eye": eye, "target": target})
    error = np.abs(draw(device, drawing, size)[..., :3] - ray_traced(PROPS, eye, target, size)).max(axis=-1)
    # The tracer has no highlights, which add up to 0.02, and its shadows have hard edges.
    assert np.median(error) < 0.02 and (error > 0.08).mean() < 0.02 and error.max() < 0.45


def test_no_surface_shadows_itself_even_under_a_grazing_sun(device):
    for props in ([FLOOR], [PROPS[2]], [FLOOR, {**FLOOR, "at": [0, -1, -40]}]):
        casting, not_casting = (
            draw(
                device,
                drawing_of(
                    sun={"towards": [1, 0.02, 0.3]}, stage={**BLACK, "props": [p | {"shadow": casts} for p in props]}
                ),
            )
            for casts in (True, False)
        )
        assert np.abs(casting - not_casting).max() < 2e-3 and casting[..., 0].max() > 0.04


def test_edges_and_shadows_keep_their_area_as_a_body_creeps(device):
    """Which is to say that they do not shimmer."""
    covered, shaded = [], []
    camera = {"eye": [0, 2, 9], "target": [0, 0.5, 0]}
    bare = draw(device, drawing_of(camera=camera, stage={"props": [FLOOR]}), transparent=True)
    for step in np.linspace(0, 0.12, 7):
        cube = still("cube", [step, 1.5 + step, 0], size=0.8, angle=0.6)
        covered.append(draw(device, drawing_of(cube, camera=camera), transparent=True)[..., 3].sum())
        shaded.append(
            (bare - draw(device, drawing_of(cube, camera=camera, stage={"props": [FLOOR]}), transparent=True))[
                33:, :, 0
            ].sum()
        )
    assert np.abs(np.diff(covered)).max() < 0.02 * min(covered)
    assert np.abs(np.diff(shaded)).max() < 0.03 * min(shaded)


def test_the_shadow_grid_loses_no_shadow(device, monkeypatch):
    cloud = {"burst": 600, "shape": "sphere", "radius": 2, "offset": [0, 2, 0], "size": [0.02, 0.5], "angle": [0, 9]}
    effects = [effect_of(form, **cloud, draw=form, proportions=[1, 0.2, 2]) for form in ("cube", "sphere")]
    # So shiny that no tile is lit from its corners, whether or not a shadow may fall on it.
    drawing = drawing_of(*effects, stage={"props": [FLOOR | {"roughness": 0.2, "shadow": False}]})
    with_grid = draw(device, drawing)
    monkeypatch.setattr(space_pass, "set_shadow_grid", lambda settings, space, _: set_shadow_grid(settings, space, []))
    assert np.array_equal(with_grid, draw(device, drawing))


def test_stopping_early_in_sorted_shadows_loses_none(device, monkeypatch):
    def without_sorting(settings, space, casters):
        set_shadow_grid(settings, space, casters)
        assert settings["orders_per_m"] > 0
        settings["orders_per_m"] = 0

    cloud = effect_of(burst=1500, max_particles=1500, shape="sphere", radius=3, size=[0.02, 0.4], angle=[0, 9])
    drawing = drawing_of(cloud)
    with_sorting = draw(device, drawing)
    monkeypatch.setattr(space_pass, "set_shadow_grid", without_sorting)
    assert np.array_equal(with_sorting, draw(device, drawing))


def test_a_particle_is_drawn_exactly_as_a_prop_of_its_shape(device):
    look = {"color": [0.2, 0.5, 0.7], "roughness": 0.6}
    as_prop = drawing_of(stage={"props": [FLOOR, {"size": [1, 2, 0.5], "at": [1, 0.5, 0], **look}]})
    particle = still("box", [1, 1.5, 0], size=1, proportions=[1, 2, 0.5], **look)
    assert np.array_equal(draw(device, as_prop), draw(device, drawing_of(particle, stage={"props": [FLOOR]})))


def test_emission_goes_above_white_and_sdr_rolls_it_off_keeping_its_hue(device):
    ball = still("ball", [0, 1.1, 0], size=2, draw="sphere", color=[1, 0.5, 0.25], albedo=0, emission=8)
    hdr, sdr = (draw(device, drawing_of(ball, range=range, sun={"color": "#000"}))[33, 50] for range in ("hdr", "sdr"))
    assert hdr.tolist() == [8, 4, 2, 1]
    assert sdr[:3] == pytest.approx(np.array([1, 0.5, 0.25]) * (1 - 0.04 / 7.4), rel=1e-3)


def test_a_lamp_falls_off_with_the_square_of_distance_and_fog_fades_to_the_background(device):
    lamp = effect_of(cue={"origin": [0, 2, 0], "light": {"color": [1, 1, 1], "intensity": 4}}, rate=0)
    dark = {"sun": {"color": "#000"}, "ambient": "#000", "camera": {"eye": [0, 9, 0], "target": [0, 0, 0]}}
    clear = draw(device, drawing_of(lamp, stage={"props": [FLOOR]}, **dark))
    assert clear[33, 50, 0] == pytest.approx(0.3, rel=0.03)
    hazy = draw(device, drawing_of(lamp, stage={"props": [FLOOR], "background": [0, 0, 1], "fog": 9}, **dark))
    assert hazy[33, 50, :3] == pytest.approx([0.15, 0.15, 0.65], rel=0.03)


def test_a_grid_has_its_mean_colour_however_fine_it_is(device):
    def mean(**grid):
        return draw(device, drawing_of(stage={**BLACK, "props": [FLOOR | grid]}))[40:, :, 0].mean()

    for cell_m in (0.01, 0.25, 1):
        assert mean(grid=cell_m) / mean() == pytest.approx(0.118 + 0.882 * (7 / 8) ** 2, abs=0.025)


def test_coincident_bodies_are_settled_by_their_order(device):
    red, blue = ({"size": [2, 2, 2], "color": colour, "albedo": 0, "emission": 1} for colour in ("#f00", "#00f"))
    for first, second in itertools.permutations([red, blue]):
        both, one = (draw(device, drawing_of(stage={"props": props})) for props in ([first, second], [first]))
        assert np.abs(both - one).max() < 0.1


def test_bodies_and_their_coverage_match_their_twins(each_device):
    cloud = {
        "burst": 40,
        "shape": "sphere",
        "radius": 3,
        "size": [0.05, 1],
        "angle": [-40, 40],
        "proportions": [1, 2, 0.5],
    }
    (space,) = drawing_of(effect_of(**cloud), effect_of("balls", **cloud, draw="sphere"))
    pixels, settings, buffers = twins.draw_and_read(each_device, space, transparent=True)
    bodies = buffers["bodies"][: 80 * layouts.BODY.itemsize].view(layouts.BODY)
    angles = listed(each_device, [space])["angle"]
    assert np.allclose(twins.sine_cosine(angles), [np.sin(angles), np.cos(angles)], atol=5e-6)
    assert np.array_equal(bodies["y"][:, :3].T, twins.up_axes(angles))
    assert np.array_equal(pixels[..., 3], twins.coverage(bodies, np.arange(80) >= 40, settings, SIZE))


def test_a_treatment_moves_the_camera_picture_and_fades_it_as_one(device):
    smoke = still("smoke", [0, 1.5, 3], size=2, draw="billboard", blend="alpha")
    (space,) = drawing_of(smoke, stage={"props": PROPS[1:]})
    plain = draw(device, [space], transparent=True)
    turn = Affine.rotation(math.pi).then(Affine.translation(*SIZE))
    turned = draw(device, [space.treated(Treatment(transform=turn))], transparent=True)
    assert np.abs(turned[::-1, ::-1] - plain).mean() < 2e-3
    faded = draw(device, [space.treated(Treatment(opacity=0.5, gain=4))], transparent=True)
    assert np.allclose(faded, plain * [2, 2, 2, 0.5], atol=1e-6)
    assert not draw(device, [space.treated(Treatment(blend="lighter"))], transparent=True)[..., 3].any()


def test_extreme_sizes_and_places_draw_finite_pixels(device):
    wild = {"burst": 30, "speed": [0, 1e4], "size": [0, 1e4], "lifetime": 600, "gravity": [1e4, 0, 0], "spin": 1e4}
    effects = [effect_of(form, **wild, draw=form) for form in ("cube", "sphere", "stretched")]
    for ticks in (1, 2, 3000):
        assert np.isfinite(draw(device, drawing_of(*effects, ticks=ticks, stage={**BLACK, "props": PROPS}))).all()


@pytest.mark.parametrize(
    "look", [{"draw": "billboard", "emission": 0.02}, {"draw": "billboard", "blend": "alpha", "opacity": 0.003}, {}]
)
def test_a_pile_too_deep_for_a_shader_looks_like_a_shallower_one_of_the_same_substance(device, look):
    def pile(count, size):
        shape = {"shape": "sphere", "radius": 0.4, "offset": [0, 1.5, 0]}
        burst = effect_of(burst=count, max_particles=count, size=size, **shape, **look)
        return draw(device, drawing_of(burst, stage={"props": [FLOOR]}))

    deep, shallow = pile(72_000, 0.02 if look else 0.002), pile(2000, 0.12 if look else 0.012)
    bare = draw(device, drawing_of(stage={"props": [FLOOR]}))
    assert np.abs(deep - bare).sum() == pytest.approx(np.abs(shallow - bare).sum(), rel=0.1)


def as_given(device, space):
    """Its one batch of particles, as instances from the host."""
    own = listed(device, [space])
    return [Instances(space.batches[0].style, own["position"].T, own["size"], own["angle"])]


def test_a_pile_of_many_small_batches_is_refused(device):
    (space,) = drawing_of(effect_of(burst=1000, size=0.01, draw="billboard"))
    with pytest.raises(InputError, match="particles overlap one 8x8 tile"):
        draw(device, [replace(space, batches=as_given(device, space) * 61)])


def test_only_a_quads_own_work_can_refuse_a_cloud_of_shadows(device):
    """Side by side, its quads take more turns than llvmpipe allows, though none does alone."""

    def cloud(batches, **look):
        ball = {"burst": 1000, "shape": "sphere", "radius": 2, "offset": [0, 1.1, 0], "size": 0.12, "angle": [0, 6]}
        effects = [effect_of(f"e{number}", **ball, **look) for number in range(batches)]
        return draw(device, drawing_of(*effects), Size(48, 32), transparent=True)

    shadowed, unshadowed = cloud(4), cloud(4, shadow=False)
    assert np.array_equal(shadowed[..., 3], unshadowed[..., 3])
    assert (shadowed <= unshadowed).all() and shadowed[..., 0].sum() < 0.8 * unshadowed[..., 0].sum()
    with pytest.raises(InputError, match="overlap one 8x8 tile"):
        cloud(8)


def test_a_pile_just_short_of_the_limit_is_drawn(device):
    pile = {"burst": 500, "size": 0.02, "shape": "sphere", "radius": 0.3, "offset": [0.5, 1.6, 0], "shadow": False}
    (space,) = drawing_of(effect_of(**pile))
    once, repeated = (
        draw(device, [replace(space, batches=as_given(device, space) * n)], Size(48, 32)) for n in (1, 118)
    )
    assert np.array_equal(once, repeated) and once[..., 0].any()
