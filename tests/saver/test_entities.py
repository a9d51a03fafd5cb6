"""Entities, against the format's own numbers."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest
from pytest import approx

from render_farm import Size
from render_farm.layers.saver.links import link_edges
from render_farm.layers.saver.stream import splitmix32
from render_farm.layers.saver.viewport import Viewport
from tests.saver.scenes import CENTRE, DOT, layer, painters, scene, system

LABELS = {"kind": "text", "strings": ["a", "b", "c"]}


def test_the_random_stream():
    assert (splitmix32(42, 0, 3) * 2**32).tolist() == [0x20E44818, 0x0895A923, 0x1339A01F]
    assert splitmix32(1, 0, 1)[0] * 2**32 == 0x5E2D1772
    assert splitmix32(42, 2, 1)[0] * 2**32 == 0x1339A01F


@pytest.mark.parametrize(("written", "same"), [(0, 1), (-1, 4294967295), (7.9, 7), (2**32 + 5, 5)])
def test_seeds_are_reduced_to_a_nonzero_word(written, same):
    assert system(scene(seed=written)).describe(Fraction(0))["scenes"][0]["seed"] == same


def test_every_reference_entity(saver_cases):
    files = sorted((saver_cases / "core").glob("*.entities.json"))
    assert len(files) == 16
    for file in files:
        source = file.with_name(file.name.replace(".entities", ""))
        for case in json.loads(file.read_text())["cases"]:
            time_ms = case["t"]
            inputs = painters(source, time_ms, size=Size(case["width"], case["height"]))
            for painter, expected in zip(inputs, case["layers"], strict=True):
                assert painter.entities.count == expected["count"]
                now = painter.entities.at(time_ms)
                ours = np.column_stack([now.centre, now.size, now.alpha * painter.opacity(time_ms), now.rotation])
                theirs = [
                    [each[name] for name in ("x", "y", "size", "alpha", "rotation")] for each in expected["entities"]
                ]
                np.testing.assert_allclose(ours[:6], theirs, rtol=1e-6, atol=1e-12, err_msg=f"{file.name} {time_ms}")


def test_the_worked_example():
    circles = layer(
        {"kind": "circle", "radius": [0.01, 0.02], "colors": ["#f00", "#0f0", "#00f"]},
        {"type": "drift", "speed": [0.1, 0.2], "angle": 30, "bob": 0.01},
        count=2,
        alpha=[0.5, 1],
        pulse={"amp": 0.2, "period": 2000},
    )
    rect = layer(
        {"kind": "rect", "width": [0.05, 0.1], "color": "#fff"},
        {"type": "wander", "speed": [0.05, 0.1], "ease": {"type": "settle", "tau": 2000}},
        spin=20,
        rotate=[0, 90],
        emit={"every": 4000, "life": 3000, "grow": [1, 2]},
    )
    inputs = [painter.entities for painter in painters(scene(circles, rect, seed=42))]
    assert np.vstack([np.column_stack([*each.at(2500), each.heading(2500)]) for each in inputs]) == approx(
        np.array(
            [
                [385.856171, 903.139256, 24.375239, 1, 0, 0.675192],
                [572.029733, 241.034689, 33.926322, 0.667594, 0, 0.406036],
                [-0.533699, 817.883411, 128.296682, 0.867315, 3.601996, 1.531442],
            ]
        ),
        abs=1e-6,
    )
    assert inputs[0].colour_index.tolist() == [1, 0]


def test_density_scales_counts_but_not_layouts_and_may_pass_the_limit():
    crowd = scene(*[layer(count=20)] * 30)
    assert (
        sum(painter.entities.count for painter in painters(crowd, size=Size(3840, 2160), viewport=Size(3840, 2160)))
        == 810
    )
    mixed = scene(layer(count=5), layer(count=5, layout={"type": "grid"}), layer())
    assert [painter.entities.count for painter in painters(mixed, viewport=Size(960, 540))] == [3, 5, 1]


def test_every_size_of_one_aspect_is_one_composition():
    crowd = scene(layer(count=50))
    small, large = (painters(crowd, size=size)[0].entities.at(0).centre for size in (Size(320, 180), Size(3840, 2160)))
    assert (small == large).all()


def centres(entry, time_ms=0, **fields):
    return painters(scene(entry, **fields), size=Size(640, 400), viewport=Size(640, 400))[0].entities.at(time_ms).centre


def test_offsets_are_in_units_of_the_short_side():
    assert centres(layer(position={"x": 0.25, "y": 0.5, "dx": 0.1})).tolist() == [[200, 200]]


def test_lists_tables_and_grids():
    table = {"type": "table", "columns": 2, "gap": {"x": 0.5}}
    assert centres(layer(count=3, layout=table)).tolist() == [[220, 188], [420, 188], [220, 212]]
    assert centres(layer(count=2, layout={"type": "list"}, position=CENTRE), units="px").tolist() == [
        [320, 200],
        [320, 240],
    ]
    grid = centres(layer(count=6, layout={"type": "grid"}, region={"x": [0, 0.75], "y": [0.5, 1]}))
    assert grid.tolist() == [[60, 250], [180, 250], [300, 250], [420, 250], [60, 350], [180, 350]]


def test_without_wrap_an_entity_leaves_for_good():
    drift = {"type": "drift", "speed": [1, 1]}
    assert centres(layer(motion=drift, position=CENTRE, wrap=False), 2000).tolist() == [[1120, 200]]
    assert centres(layer(motion=drift, position=CENTRE), 2000).tolist() == [[320, 200]]


def test_buoyant_travel_starts_from_rest_at_each_event():
    rise = {"type": "rise", "speed": [0.1, 0.1], "ease": {"type": "buoyant", "tau": 1000}}
    bubble = layer(motion=rise, position=CENTRE, emit={"every": 3000, "life": 2000, "jitter": 0})
    assert centres(bubble, 7000)[0] == approx([320, 200 - 40 * math.exp(-1)])


def test_an_open_path_goes_out_and_back():
    route = {"type": "path", "points": [{"x": 0, "y": 0}, {"x": 1, "y": 1}], "duration": 4000, "closed": False}
    x = np.array([centres(layer(motion=route | {"curve": "linear"}), time_ms)[0, 0] for time_ms in (100, 2100, 4100)])
    assert (x[0] + x[1], x[2]) == approx((640, x[0]))


def test_a_parent_may_come_later_and_does_not_steer_the_heading():
    moon = layer(motion={"type": "orbit", "speed": [90, 90], "radius": [0.1, 0.1], "center": {"layer": "planet"}})
    planet = layer(motion={"type": "drift", "speed": [1, 1]}, key="planet")
    child, parent = (painter.entities for painter in painters(scene(moon, planet)))
    ((x, y),) = child.at(700).centre - parent.at(700).centre
    assert math.hypot(x, y) == approx(108)
    assert math.cos(child.heading(716)[0] - math.atan2(y, x) - math.pi / 2) == approx(1)


def test_a_clock_locks_phases_and_a_wave_spreads_them():
    pulse = {"amp": 0.5, "period": 4000}
    row = {"count": 4, "layout": {"type": "table", "columns": 4, "gap": 0.25}, "position": {"x": 0, "y": 0}}
    locked = layer(**row, alpha=[0.5, 0.5], pulse=pulse, clock={"phase": 0.25, "rate": 2})
    wave = locked | {"pulse": pulse | {"wave": {"wavelength": 1}}}
    locked, wave = (painter.entities for painter in painters(scene(locked, wave)))
    assert locked.at(1000).alpha == approx([0] * 4)
    assert wave.at(0).alpha == approx([1, 0.5, 0, 0.5])


def test_staggered_events_take_turns():
    (painter,) = painters(scene(layer(count=4, emit={"every": 4000, "life": 1000, "jitter": 0, "grow": [0, 2]})))
    assert painter.entities.at(1250).alpha.tolist() == [0, 1, 0, 0]
    assert painter.entities.at(1250).size.tolist() == [216, 108, 216, 216]
    assert painter.entities.at(1000).size[1] == 0.1


def test_ordered_layers_read_strings_and_colours_in_order():
    listed = {"count": 3, "layout": {"type": "list"}}
    words = layer(LABELS | {"cycle": {"period": 1000}}, **listed)
    words, dots = painters(scene(words, layer(DOT | {"colors": ["#f00", "#0f0"]}, **listed)))
    assert words.entities.variant(1500).tolist() == [1, 2, 0]
    assert dots.entities.colour_index.tolist() == [0, 1, 0]


def test_a_zero_spin_range_drops_the_seeded_angle():
    assert painters(scene(layer(spin=[0, 0], rotate=90)))[0].entities.at(500).rotation == approx([math.pi / 2])


@pytest.mark.parametrize(("angle", "is_mirrored"), [(0, False), (90, False), (180, True), (270, True)])
def test_flip_follows_the_computed_velocity(angle, is_mirrored):
    (painter,) = painters(scene(layer(LABELS, {"type": "drift", "speed": [0.1, 0.1], "angle": angle}, flip=True)))
    assert painter.entities.mirrored.tolist() == [is_mirrored]


@pytest.mark.parametrize(
    ("life", "expected"),
    [({"enter": 1000, "exit": 3000}, [0, 0, 0.5, 1, 0.5]), ({"enter": 1000, "exit": 3000, "fade": 0}, [0, 1, 1, 0, 0])],
)
def test_life(life, expected):
    (painter,) = painters(scene(layer(life=life)))
    assert [painter.opacity(time_ms) for time_ms in (999, 1000, 1500, 3000, 3500)] == expected


def plain_edges(points, mode, k, limit, wraps):
    def distance(i, j):
        offsets = [b - a for a, b in zip(points[i], points[j], strict=True)]
        x, y = (
            d - math.copysign(s, d) if wraps and abs(d) > s / 2 else d
            for d, s in zip(offsets, (1920, 1080), strict=True)
        )
        return math.sqrt(x * x + y * y)

    count, edges = len(points), {}
    for i in range(count):
        partners = [(i + step * round(0.381966 * count)) % count for step in range(1, k + 1)]
        if mode == "nearest":
            partners = sorted(range(count), key=lambda j: distance(i, j))
        for j in [j for j in partners if j != i and distance(i, j) <= limit][:k]:
            edges.setdefault((min(i, j), max(i, j)))
    return list(edges)


@pytest.mark.parametrize("mode", ["nearest", "random"])
@pytest.mark.parametrize("fields", [{"layout": {"type": "grid"}}, {"motion": {"type": "drift", "speed": [0, 1]}}])
def test_links_match_a_plain_search_ties_and_seams_included(mode, fields):
    (painter,) = painters(scene(layer(count=40, links={"mode": mode, "k": 3, "maxDist": 0.7}, **fields)))
    points = painter.entities.at(900).centre
    edges = link_edges(painter.spec, painter.spec.links, *points.T, Viewport(1920, 1080))
    expected = plain_edges(points.tolist(), mode, 3, 0.7 * 1080, "motion" in fields)
    assert list(zip(edges.first, edges.second, strict=True)) == expected != []
