"""A frame as a grid of mean luma, what stands out from the background in it, and its maps for a terminal."""

from typing import Any, NamedTuple

import numpy as np

from render_farm.checks.perception.viewer import luma
from render_farm.core.arrays import F64, Array
from render_farm.core.errors import InputError
from render_farm.core.picture import Size

DEFAULT_GRID = Size(80, 48)
GRID_SIDES = range(8, 201)
VISIBLE_LUMA = 0.03

_DOT_THRESHOLDS = (np.array([[0, 4], [2, 6], [1, 5], [3, 7]]) + 0.5) / 8
_DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
_BRAILLE_BLANK = 0x2800
_DENSITIES = " .:-=+*#%@"


def check_grid(grid: Size) -> None:
    if not all(side in GRID_SIDES for side in grid):
        raise InputError(f"grid {grid}: each side must be from {GRID_SIDES[0]} to {GRID_SIDES[-1]} cells")


def _box_weights(cells: int, pixels: int) -> Array:
    edges = np.linspace(0, pixels, cells + 1)[:, None]
    return (np.diff(np.clip(np.arange(pixels + 1), edges[:-1], edges[1:]), axis=1) * cells / pixels).astype(np.float32)


def box_means(plane: Array, grid: Size) -> F64:
    """Each cell's mean, with a pixel on an edge shared by area."""
    height, width = plane.shape
    means: F64 = (_box_weights(grid.height, height) @ plane @ _box_weights(grid.width, width).T).astype(np.float64)
    return means


class LumaGrid(NamedTuple):
    """`deviation` is how far each cell is from the same cell of the bare background."""

    cells: F64
    deviation: F64

    @classmethod
    def of(cls, frame_srgb: Array, ground_srgb: Array, grid: Size = DEFAULT_GRID) -> "LumaGrid":
        cells = box_means(luma(frame_srgb), grid)
        return cls(cells, np.abs(cells - box_means(luma(ground_srgb), grid)))

    @property
    def coverage(self) -> float:
        return float((self.deviation > VISIBLE_LUMA).mean())

    @property
    def centroid(self) -> tuple[float, float] | None:
        if (total := self.deviation.sum()) <= 1e-6:
            return None
        sums = self.deviation.sum(axis=0), self.deviation.sum(axis=1)
        x, y = (float(along @ (np.arange(len(along)) + 0.5) / len(along) / total) for along in sums)
        return x, y

    def braille(self) -> list[str]:
        rows, columns = self.cells.shape
        blocks = np.pad(self._exposed(), ((0, -rows % 4), (0, -columns % 2))).reshape(-(-rows // 4), 4, -1, 2)
        bits = ((blocks.swapaxes(1, 2) > _DOT_THRESHOLDS) * _DOT_BITS).sum(axis=(2, 3))
        return ["".join(map(chr, row)) for row in (_BRAILLE_BLANK + bits).tolist()]

    def density(self) -> list[str]:
        steps = np.minimum(9, (10 * self._exposed()).astype(int))
        return ["".join(_DENSITIES[step] for step in row) for row in steps.tolist()]

    def as_json(self) -> dict[str, Any]:
        rows, columns = self.cells.shape
        return {
            "mean_luma": float(self.cells.mean()),
            "coverage": self.coverage,
            "centroid": self.centroid,
            "regions": box_means(self.deviation, Size(3, 3)).tolist(),
            "row_profile": self.deviation.mean(axis=1).tolist(),
            "column_profile": self.deviation.mean(axis=0).tolist(),
            "braille": self.braille(),
            "density": self.density(),
            "grid": {"columns": columns, "rows": rows, "cells": self.cells.ravel().tolist()},
        }

    def _exposed(self) -> F64:
        """The cells stretched to their own range, so that a dark frame still makes a map."""
        low = self.cells.min()
        high = max(np.percentile(self.cells, 98), low + 0.08)
        exposed: F64 = np.clip((self.cells - low) / (high - low), 0, 1) ** 0.8
        return exposed
