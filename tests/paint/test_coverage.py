"""Edges are anti-aliased by area: checked against Clipper's intersections, and against supersampling."""

import numpy as np
import pyclipper
import pytest

from render_farm.drawing.paint import builders as make
from render_farm.drawing.paint.sources import Outline
from tests.paint.support import SIZE, STAR, WHITE, light

GRID = 1 << 20


def clipped_areas(rings, rule, size):
    areas = np.zeros(size[::-1])
    for y, x in np.ndindex(*areas.shape):
        clipper = pyclipper.Pyclipper()
        clipper.AddPaths([np.rint(ring * GRID).astype(int).tolist() for ring in rings], pyclipper.PT_SUBJECT)
        clipper.AddPath((np.array([(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)]) * GRID).tolist(), pyclipper.PT_CLIP)
        areas[y, x] = sum(map(pyclipper.Area, clipper.Execute(pyclipper.CT_INTERSECTION, rule, rule))) / GRID**2
    return areas


def supersampled(alpha_at, samples=24):
    y, x = (np.indices((SIZE.height * samples, SIZE.width * samples), np.float32) + 0.5) / samples
    return alpha_at(x, y).reshape(SIZE.height, samples, SIZE.width, samples).mean(axis=(1, 3))


@pytest.mark.parametrize("seed", range(6))
def test_polygons_cover_their_area(device, seed):
    rng = np.random.default_rng(seed)
    turns = (np.arange(11) + rng.random(11)) * 2 * np.pi / 11
    ring = np.column_stack([np.cos(turns), np.sin(turns)]) * rng.uniform(8, 45, (11, 1)) + rng.uniform(5, 45, 2)
    # Corners on the sides of tiles and of the frame are the hard cases.
    ring = np.round(ring / 4) * 4 if seed % 2 else ring
    hole = (ring[::-1] - ring.mean(axis=0)) * 0.1 + ring.mean(axis=0)
    covered = light(device, make.fills(make.place([(0, 0)]), Outline.of([ring, hole]), evenodd=True), size=(50, 49))
    assert np.abs(covered[..., 3] - clipped_areas([ring, hole], pyclipper.PFT_EVENODD, (50, 49))).max() < 2e-3


@pytest.mark.parametrize(("evenodd", "middle"), [(False, 0.5), (True, 0.0)])
def test_a_shape_that_crosses_itself_covers_a_pixel_once(device, evenodd, middle):
    alpha = light(device, make.fills(make.place([(40, 40)], 0, 90, 90), STAR, WHITE, 0.5, evenodd=evenodd))[..., 3]
    assert alpha.max() == 0.5
    assert (alpha[25:55, 25:55] == middle).all()


@pytest.mark.parametrize("sides", [(16, 16, 48, 64), (0, 0, 75, 70), (-1e9, -1e9, 1e9, 32), (-5, 32, 16, 1e9)])
def test_boxes_on_whole_pixels_have_no_fringe(device, sides):
    y, x = np.indices(SIZE[::-1])
    inside = (x >= sides[0]) & (y >= sides[1]) & (x < sides[2]) & (y < sides[3])
    assert np.array_equal(light(device, make.boxes(make.place([(0, 0)]), sides, WHITE))[..., 3], inside)


def soft(distance):
    return np.interp(distance, [0, 0.35, 1], [1, 0.75, 0])


def streak(x, y):
    along, across = ((x - 10) * 4 + (y - 20) * 3) / 5, ((y - 20) * 4 - (x - 10) * 3) / 5
    return (np.hypot(along - along.clip(0, 50), across) < 6) * (along / 50).clip(0, 1)


def feathered(x, y):
    return ((1 - np.abs(x - 36.2) / 30) / 0.4).clip(0, 1) * ((1 - np.abs(y - 33.3) / 20) / 0.4).clip(0, 1)


CENTRE = [(36.2, 33.3)]
CURVES = {
    "disc": (make.discs(CENTRE, 30, WHITE), lambda x, y: np.hypot(x - 36.2, y - 33.3) < 30),
    "ring": (make.rings(CENTRE, 20, 3, WHITE), lambda x, y: np.abs(np.hypot(x - 36.2, y - 33.3) - 20) < 1.5),
    "filled ring": (make.rings(CENTRE, 2, 9, WHITE), lambda x, y: np.hypot(x - 36.2, y - 33.3) < 6.5),
    "soft": (make.discs(CENTRE, 33, WHITE, soft=True), lambda x, y: soft(np.hypot(x - 36.2, y - 33.3) / 33)),
    "streak": (make.capsules([(10, 20)], [(50, 50)], 12, WHITE, fade=True), streak),
    "line": (
        make.lines([(5.5, 9.2)], [(60, 9.2)], 0.4, WHITE),
        lambda x, y: (abs(y - 9.2) < 0.2) & (abs(x - 32.75) < 27.25),
    ),
    "feather": (make.boxes(make.place(CENTRE), (-30, -20, 30, 20), WHITE, feather=0.4), feathered),
}


@pytest.mark.parametrize("name", CURVES)
def test_curves_and_profiles_match_supersampling(device, name):
    shapes, alpha_at = CURVES[name]
    assert np.abs(light(device, shapes)[..., 3] - supersampled(alpha_at)).max() < 0.04


@pytest.mark.parametrize("radius", [0.08, 0.3, 0.7, 1.4, 2.2, 3.0])
@pytest.mark.parametrize(("is_soft", "area"), [(False, np.pi), (True, 1.1886)])
def test_a_small_star_keeps_its_light_wherever_it_lies(device, radius, is_soft, area):
    cells = np.indices((7, 7)).reshape(2, -1).T
    alpha = light(device, make.discs(cells * (10 + 1 / 7) + 4.5, radius, WHITE, soft=is_soft))[:70, :70, 3]
    np.testing.assert_allclose(alpha.reshape(7, 10, 7, 10).sum(axis=(1, 3)), area * radius**2, rtol=0.015)


def test_a_feathered_hairline_keeps_its_light(device):
    placements = make.place([(35, 5 + 10.15 * row) for row in range(7)])
    alpha = light(device, make.boxes(placements, (-20, -0.1, 20, 0.1), WHITE, feather=0.5))[..., 3]
    np.testing.assert_allclose(alpha.reshape(7, -1).sum(axis=1), 40 * 0.2 * 0.75**2, rtol=0.005)


def test_shapes_with_no_area_or_no_place_paint_nothing(device):
    nowhere = [(np.nan, 5), (np.inf, 5), (1e300, 5), (-500, 5)]
    with np.errstate(all="ignore"):
        batches = [
            make.discs(nowhere, 9, WHITE),
            make.discs(nowhere, 9, WHITE, soft=True),
            make.discs([(9, 9)] * 3, [0, -4, np.nan], WHITE),
            make.discs([(9, 9)] * 2, 5, [WHITE, (np.nan, 0, 0)], [np.nan, 1]),
            make.lines([(9, 9)], [(9, 9)], 4, WHITE),
            make.capsules([(9, 9)], [(9, 9)], 4, WHITE, fade=True),
            make.polygons([(1, 1), (30, 30), (5, 5), (np.nan, 9), (9, 20)], [0, 2, 3], WHITE),
            make.fills(make.place([(9, 9)]), Outline.of([])),
            make.grouped(make.discs([(9, 9)], 5, WHITE), clip=make.fills(make.place([(9, 9)]), Outline.of([]))),
        ]
    for batch in batches:
        assert not light(device, batch).any()
