import math

import numpy as np
import pytest

from render_farm.drawing.outlines import strokes
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.outlines.flatten import Line, flatten
from render_farm.drawing.outlines.paths import parse_path
from render_farm.drawing.outlines.rings import area, is_inside, union
from render_farm.drawing.outlines.strokes import dashed, stroke_rings
from render_farm.layers.saver.fills import fill_point_count, fill_rings, line_point_count


def total_area(rings):
    return sum(map(area, rings))


def covered(rings, points):
    return is_inside(np.array(points, float), *rings)


def square(half, x=0):
    return f"M{x - half} {-half}h{2 * half}v{2 * half}h{-2 * half}z"


def circle(radius):
    return f"M{-radius} 0A{radius} {radius} 0 1 1 {radius} 0A{radius} {radius} 0 1 1 {-radius} 0Z"


@pytest.mark.parametrize(
    ("short", "long"),
    [
        ("M.4.8-.2.1", "M 0.4 0.8 L -0.2 0.1"),
        ("m1 1 1 0v1h-1z", "M1 1L2 1L2 2L1 2Z"),
        ("M0 0a1 1 0 011 0", "M0 0A1 1 0 0 1 1 0"),
        ("M0 0a1 1 0 01.5.5", "M0 0A1 1 0 0 1 0.5 0.5"),
        ("M0 0C0 1 1 1 1 0S2-1 2 0", "M0 0C0 1 1 1 1 0C1 -1 2 -1 2 0"),
        ("M0 0Q1 1 2 0T4 0", "M0 0Q1 1 2 0Q3 -1 4 0"),
        ("M0 0Q1 1 2 0S3 1 4 0", "M0 0Q1 1 2 0C2 0 3 1 4 0"),
        ("M1e-3 0L1E2,0", "M0.001 0L100 0"),
    ],
)
def test_short_forms_read_as_long_ones(short, long):
    assert parse_path(short) == parse_path(long)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("M0 0X1 1", "'X'"),
        ("M0 0L1", "needs 2"),
        ("0 0", "before any"),
        ("M0 0h1z 1", "follows Z"),
        ("M1e999 0", "large"),
    ],
)
def test_faulty_path_data_names_its_fault(data, cause):
    with pytest.raises(ValueError, match=cause):
        parse_path(data)


def test_flattening_gives_the_saver_formats_points():
    assert len(flatten(parse_path(circle(1))).rings[0]) == 100
    (ring,) = flatten(parse_path("m0-.8c.4 0 .8.4.8.8s-.4.8-.8.8-.8-.4-.8-.8.4-.8.8-.8z")).rings
    assert len(ring) == 88
    assert ring[1] == pytest.approx([0.0545079, -0.7975582], abs=1e-7)


def test_a_saver_subpath_without_a_move_omits_its_start():
    assert flatten(parse_path("M0 0h1v1zL5 5 6 5 6 6")).rings[1].tolist() == [[5, 5], [6, 5], [6, 6]]


@pytest.mark.parametrize("tolerance", [1e-2, 1e-4])
def test_fine_arcs_stay_within_the_tolerance(tolerance):
    (ring,) = flatten(parse_path(circle(1)), tolerance).rings
    assert np.hypot(*ring.T) == pytest.approx(1)
    assert 1 - np.hypot(*((ring + np.roll(ring, 1, axis=0)) / 2).T).min() <= tolerance


def test_fill_rules():
    nested = parse_path(square(1) + square(0.5) + square(0.2))
    areas = [total_area(fill_rings(nested, rule)) for rule in ("auto", "evenodd", "nonzero")]
    assert areas == pytest.approx([3.16, 3.16, 4])
    overlapping = parse_path(square(0.5) + square(0.5, x=0.5))
    assert [total_area(fill_rings(overlapping, rule)) for rule in ("auto", "evenodd")] == pytest.approx([1.5, 1])


def test_under_auto_a_convex_hole_cuts_a_bar_that_crosses_it():
    rings = fill_rings(parse_path("".join(map(circle, [0.85, 0.7, 0.45, 0.35])) + "M-.05-1h.1v2h-.1z"), "auto")
    points = [(0, y) for y in (0, -0.6, -0.4, -0.78, -0.95)]
    assert covered(rings, points).tolist() == [False, False, True, True, True]


def test_budgets_count_bridges_and_weights():
    window_in_two_walls = parse_path(square(1) + square(1, x=0.5) + square(0.1))
    assert fill_point_count(window_in_two_walls, "nonzero") == 12 + 2 * 2
    assert fill_point_count(window_in_two_walls, "auto") == 16 + 3 * 2
    assert line_point_count(parse_path(square(1) + "M0 0h1")) == 6


@pytest.mark.parametrize(
    ("join", "cap", "expected"),
    [
        ("miter", "butt", 40),
        ("bevel", "butt", 39.5),
        ("miter", "square", 44),
        ("round", "round", 39 + 1.25 * math.pi),
    ],
)
def test_stroke_areas(join, cap, expected):
    lines = flatten(parse_path("M0 0h10v10")).lines
    assert total_area(stroke_rings(lines, 2, join, cap)) == pytest.approx(expected, abs=0.03)


def test_a_sharp_mitre_becomes_a_bevel():
    def reach(rise):
        return np.concatenate(stroke_rings(flatten(parse_path(f"M0 {-rise}L10 0 0 {rise}")).lines, 1, "miter"))[
            :, 0
        ].max()

    assert reach(1.1) > 14
    assert reach(0.9) < 10.1


@pytest.mark.parametrize("seed", range(12))
def test_a_round_stroke_is_every_point_within_half_its_width(seed):
    random = np.random.default_rng(seed)
    points, probes = random.uniform(-1, 1, (random.integers(2, 9), 2)), random.uniform(-2, 2, (3000, 2))
    closed, radius = seed % 2 == 1, random.uniform(0.02, 1.2)
    steps = (np.roll(points, -1, axis=0) - points)[: None if closed else -1]
    offsets = probes[:, None] - points[: len(steps)]
    along = np.clip((offsets * steps).sum(-1) / (steps * steps).sum(-1), 0, 1)
    distance = np.linalg.norm(offsets - along[..., None] * steps, axis=-1).min(axis=1)
    clear = np.abs(distance - radius) > 0.01 * radius
    assert (covered(stroke_rings([Line(points, closed)], 2 * radius), probes) == (distance < radius))[clear].all()


@pytest.mark.parametrize(("closed", "join", "cap"), [(True, "miter", "round"), (False, "round", "square")])
@pytest.mark.parametrize("count", [49, 50, 51, 99])
def test_a_stroke_made_in_pieces_is_the_same_region(monkeypatch, count, closed, join, cap):
    lines = [Line(np.random.default_rng(count).normal(0, 1, (count, 2)).cumsum(axis=0), closed)]
    whole = stroke_rings(lines, 0.4, join, cap)
    monkeypatch.setattr(strokes, "_COSTLY_OUTLINE", 0)
    assert total_area(union(whole + stroke_rings(lines, 0.4, join, cap), "evenodd")) < 1e-4


def scattered_triangles(count, spread):
    random = np.random.default_rng(1)
    return list(random.uniform(0, spread, (count, 1, 2)) + random.uniform(-1, 1, (count, 3, 2)))


def test_a_sweep_from_the_side_gives_the_same_region(monkeypatch):
    row = scattered_triangles(400, (300, 1))
    from_the_top = union(row)
    monkeypatch.setattr("render_farm.drawing.outlines.rings._COSTLY_SWEEP", 0)
    from_the_side = union(row)
    assert total_area(from_the_side) == pytest.approx(total_area(from_the_top))
    assert total_area(union(from_the_side + from_the_top, "evenodd")) < 1e-3


def test_dashes_follow_corners():
    (line,) = flatten(parse_path("M0 0h4v4")).lines
    dashes = [dash.points.tolist() for dash in dashed(line, [3, 1], 1)]
    assert dashes == [[[0, 0], [2, 0]], [[3, 0], [4, 0], [4, 2]], [[4, 3], [4, 4]]]


def test_an_affine_map_and_its_inverse_cancel():
    affine = Affine.scaling(2, 3).then(Affine.rotation(math.pi / 2)).then(Affine.translation(5, 7))
    assert affine.apply(np.array([1.0, 1.0])) == pytest.approx([2, 9])
    assert affine.then(affine.inverse()) == pytest.approx(Affine())
