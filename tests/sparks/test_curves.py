import math

import numpy as np
import pytest

from render_farm.layers.sparks.curves import Spline, sample


def test_a_curve_is_straight_between_stops_and_held_beyond_them():
    curve = [(0.25, 2), (0.5, 4), (1, 0)]
    at = np.array([-math.inf, 0, 0.25, 0.375, 0.5, 0.75, 1, 9, math.inf])
    assert sample(curve, at).tolist() == [2, 2, 2, 3, 4, 2, 0, 0, 0]
    assert sample([(0.5, 7)], at).tolist() == [7] * 9


def test_on_a_step_the_later_value_applies_except_at_the_first_key():
    curve = [(0, 1), (0, 2), (0.5, 2), (0.5, 8), (1, 8), (1, 9)]
    assert sample(curve, np.array([0, 0.25, 0.5, 1])).tolist() == [1, 2, 8, 9]


def test_nan_reads_the_first_stop():
    assert sample([(0, 3), (1, 5)], math.nan) == 3


def test_a_gradient_mixes_each_channel():
    assert sample([(0, (2, 0, 1, 1)), (1, (0, 4, 1, 0))], 0.25).tolist() == [1.5, 1, 1, 0.75]


def test_a_path_passes_through_its_points_smoothly_and_never_overshoots():
    stops = [(0, (0, 0, 5)), (1, (0, 1, 5)), (3, (8, 1.5, 5)), (3.5, (9, 0, 5))]
    path = Spline(stops)
    for key, point in stops:
        assert path.at(float(key)) == pytest.approx(point)
    points = path.at(np.linspace(-1, 5, 6001))
    assert points.min(axis=1).tolist() == [0, 0, 5]
    assert points.max(axis=1) == pytest.approx([9, 1.5, 5])
    assert np.abs(np.diff(points[:, 1010:4490], 2)).max() < 1e-4


def test_two_points_at_one_time_are_a_cut():
    path = Spline([(0, (0, 0, 0)), (1, (1, 0, 0)), (1, (50, 0, 0)), (2, (52, 0, 0))])
    assert path.at(np.array([0.5, 1, 1.5]))[0] == pytest.approx([0.5, 50, 51])
