"""The far shore: its outline against the sky, and its lights. It is made from the layer's seed."""

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.drawing.night import FRAME_M, SHORE_M, VIEWER_M, Shore
from render_farm.drawing.runs import run_members
from render_farm.exact.maths import ease, saturate
from render_farm.layers.fireworks.night.batches import BatchList, Paths, StarBatches
from render_farm.layers.fireworks.night.colours import ember
from render_farm.layers.fireworks.world import Purpose, between, draws

_HALF_WIDTH_M = 4000.0
_FINE_M = 0.5
_FLOOR_M, _BAY_M = 3.9, 3.4
_BRIDGE_M, _TOWER_M, _DECK_M = (430.0, 1130.0), 88.0, 26.0
_FOR_EVER_S = 1e9
_DISTANCE = (VIEWER_M + SHORE_M) / VIEWER_M

_Lights = tuple[F64, F64, F64]  # x, y and (3, n) of light.


def build_shore(kind: str, seed: int, shorter_side_px: int) -> tuple[Shore, StarBatches]:
    x_m = (np.arange(int(2 * _HALF_WIDTH_M / _FINE_M)) + 0.5) * _FINE_M - _HALF_WIDTH_M
    ridge = sum(_rolling(seed + n, x_m / length_m) * high_m for n, (length_m, high_m) in enumerate(_RIDGES))
    rows = np.stack(
        [ridge * (1.0 if kind == "hills" else 0.8) + 10, 0 * x_m, 4 + 7 * _rolling(seed + 9, x_m / 14), 0 * x_m + 0.3]
    )
    windows, lamps = [_houses(seed, rows[0])], [_street_lamps(seed, 1.0 if kind == "city" else 0.3)]
    if kind == "city":
        near = _buildings(seed, rows, x_m, 2)
        windows += [_buildings(seed + 1, rows, x_m, 1), near, _bridge_deck()]
        lamps += [_bridge(rows, x_m)]

    # Each column is the mean of those fine ones that it spans.
    column_m = _DISTANCE * FRAME_M / shorter_side_px
    edges = np.arange(2 * int(_HALF_WIDTH_M / column_m) + 1)
    edges = (
        np.rint(((edges - edges[-1] / 2) * column_m + _HALF_WIDTH_M) / _FINE_M).astype(np.intp).clip(0, len(x_m) - 1)
    )
    ends = np.maximum(edges[1:], edges[:-1] + 1)
    totals = np.concatenate([np.zeros((4, 1)), rows.cumsum(axis=1)], axis=1)
    columns = ((totals[:, ends] - totals[:, edges[:-1]]) / (ends - edges[:-1])).T.astype(np.float32)

    batches = BatchList(seed, (0, 0, 0), "high")
    for lights, size in (windows, 0.0), (lamps, 2.0):
        x, y, light = (np.concatenate(parts, axis=-1) for parts in zip(*lights, strict=True))
        places_m, light = np.stack([x, y, 0 * x + SHORE_M]), light * (_DISTANCE * _DISTANCE)
        batches.add(Paths(places_m, 0 * places_m, 1.0, -1.0, 0 * x + _FOR_EVER_S, light, _FOR_EVER_S))
        batches.heads(size=size, ignite_s=0.5, fade_s=1.0)
    return Shore(
        np.ascontiguousarray(columns), column_m, float(rows[:3].max()), 0.006 if kind == "city" else 0.0015
    ), batches.finished()


_RIDGES = ((900.0, 60.0), (330.0, 24.0), (110.0, 8.0), (30.0, 2.5), (7.0, 1.5))


def _rolling(seed: int, place: F64) -> F64:
    """Smooth noise from 0 to 1."""
    cell = np.floor(place - place.min()).astype(np.intp)
    heights = draws(seed, Purpose.SHORE, 1, int(cell.max()) + 2)[0]
    noise: F64 = heights[cell] + (heights[cell + 1] - heights[cell]) * ease(place - place.min() - cell)
    return noise


def _index(x_m: F64) -> Array:
    return ((x_m + _HALF_WIDTH_M) / _FINE_M).astype(np.intp).clip(0, int(2 * _HALF_WIDTH_M / _FINE_M) - 1)


def _lamp_colours(pick: F64) -> F64:
    """Sodium, tungsten, warm and cool white."""
    colours = np.array([ember(2000.0), ember(2600.0), ember(3000.0), ember(4200.0), (0.72, 0.9, 1.0)]).T
    return colours[:, (pick * 5).astype(np.intp)]


def _houses(seed: int, ridge_m: F64) -> _Lights:
    along, up, pick, bright, kept = draws(seed + 20, Purpose.SHORE, 5, 3400)
    x = between((-_HALF_WIDTH_M, _HALF_WIDTH_M), along)
    terrace = np.floor(up * up * 6) / 6 + 0.14 * _rolling(seed + 22, x / 170) + 0.03 * kept  # Streets follow the slope.
    y = 3 + terrace * 0.8 * ridge_m[_index(x)]
    is_kept = kept < 1.6 * _rolling(seed + 21, x / 260) - 0.2
    light = _lamp_colours(0.8 * pick) * (0.1 + 1.4 * bright * bright * bright * bright)
    return x[is_kept], y[is_kept], light[:, is_kept]


def _street_lamps(seed: int, share: float) -> _Lights:
    count = 620
    shift, up, pick, bright, kept = draws(seed + 30, Purpose.SHORE, 5, count)
    x = between((-_HALF_WIDTH_M, _HALF_WIDTH_M), (np.arange(count) + shift) / count)
    light = _lamp_colours(pick * pick) * (1.2 + 16 * bright * bright * bright * bright)
    is_kept = kept < share * (0.25 + _rolling(seed + 31, x / 150))
    return x[is_kept], (3 + 5 * up)[is_kept], light[:, is_kept]


def _buildings(seed: int, rows: F64, x_m: F64, rank: int) -> _Lights:
    """Raises one rank of roofs, and gives the windows that the rank in front does not hide."""
    count = 330
    wide, gap, tall, shade, busy, pick, mast = draws(seed + 40, Purpose.SHORE, 7, count)
    width_m = _BAY_M * np.floor(between((4, 12), wide))
    left_m = np.cumsum(width_m + 14 * gap * gap * (3 - rank)) - width_m - _HALF_WIDTH_M
    # Towers gather in two districts, and none stands behind the bridge.
    downtown = np.maximum(saturate(1 - abs(left_m + 620) / 640), 0.7 * saturate(1 - abs(left_m - 130) / 260))
    height_m = (9 + 20 * tall + (ease(downtown) * 150 * (0.25 + tall * tall) + 6)) * (1.0 if rank == 1 else 0.55)
    height_m *= (left_m + width_m < _BRIDGE_M[0] - 90) | (left_m > _BRIDGE_M[1] + 130)
    owner = np.maximum(np.searchsorted(left_m, x_m) - 1, 0)
    across = (x_m - left_m[owner]) / width_m[owner]
    is_tower = height_m[owner] > 70
    crown = (abs(across - 0.5) < 0.3) * (1 + 5 * is_tower * mast[owner]) + (abs(across - 0.5) < 0.025) * is_tower * (
        mast[owner] > 0.6
    ) * 20
    rows[rank] = np.maximum(rows[rank], (height_m[owner] + crown * (height_m[owner] > 0)) * (across < 1))
    rows[3] = np.where((across < 1) & ((rank == 2) | (rows[2] < 15)), between((0.3, 1.7), shade[owner]), rows[3])

    bays, floors = np.rint(width_m / _BAY_M).astype(np.intp), (height_m / _FLOOR_M).astype(np.intp)
    owner, window = run_members(bays * floors)
    floor = window // bays[owner]
    x, y = left_m[owner] + (window % bays[owner] + 0.5) * _BAY_M, (floor + 0.5) * _FLOOR_M
    lit, bright, odd = draws(seed + 41, Purpose.SHORE, 3, len(owner))
    # In an office, a whole floor tends to be lit or dark.
    working = draws(seed + 42, Purpose.SHORE, 1, 64 * count)[0][64 * owner + floor % 64]
    is_seen = (lit < (0.1 + 0.55 * busy[owner]) * (0.25 + 2 * working * working * working)) & (abs(x) < _HALF_WIDTH_M)
    is_seen &= (rank == 2) | (y > rows[2, _index(x)] + 1)
    light = _lamp_colours(between((0.2, 1), 0.75 * pick[owner] + 0.25 * odd)) * (0.07 + 2.4 * bright * bright * bright)
    beacons = np.flatnonzero(height_m > 85)
    return (
        np.concatenate([x[is_seen], (left_m + width_m / 2)[beacons]]),
        np.concatenate([y[is_seen], rows[rank, _index((left_m + width_m / 2)[beacons])] + 1]),
        np.concatenate([light[:, is_seen], np.array([[5], [0.3], [0.1]]) + 0 * beacons], axis=1),
    )


def _bridge(rows: F64, x_m: F64) -> _Lights:
    """A suspension bridge, seen at night by its towers and the lamps on its deck and cables."""
    left_m, right_m = _BRIDGE_M
    span_m = right_m - left_m
    towers_m = (left_m + 0.2 * span_m, right_m - 0.2 * span_m)
    is_tower = np.minimum(abs(x_m - towers_m[0]), abs(x_m - towers_m[1])) < 3.2
    rows[2], rows[3] = np.where(is_tower, _TOWER_M, rows[2]), np.where(is_tower, 7.0, rows[3])
    cable_x, deck_x = left_m + np.arange(81) * (span_m / 80), left_m - 80 + np.arange(72) * ((span_m + 200) / 71)
    from_middle = abs(cable_x - (left_m + right_m) / 2) / (0.3 * span_m)
    sag = np.where(from_middle < 1, from_middle, (5 / 3 - from_middle) * 1.5)
    cable_y = _DECK_M + 4 + (_TOWER_M - _DECK_M - 4) * sag * np.where(from_middle < 1, sag, 0.4 + 0.6 * sag)
    camber = (deck_x - (left_m + right_m) / 2) / span_m
    colours = np.concatenate(
        [np.array([[1.6], [1.85], [2.2]]) + 0 * cable_x, 3 * ember(2200.0)[:, None] + 0 * deck_x], axis=1
    )
    return np.concatenate([cable_x, deck_x]), np.concatenate([cable_y, _DECK_M - 30 * camber * camber]), colours


def _bridge_deck() -> _Lights:
    """The roadway, lit along its whole length."""
    left_m, right_m = _BRIDGE_M
    x = np.arange(left_m - 90, right_m + 130, 0.6)
    camber = (x - (left_m + right_m) / 2) / (right_m - left_m)
    return x, _DECK_M - 3.5 - 30 * camber * camber, 0.06 * ember(2200.0)[:, None] + 0 * x
