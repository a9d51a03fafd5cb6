"""Advice on still text of any kind of layer, from the bounds of its glyphs."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from render_farm.checks.advice.advisory import Advisory, advisory
from render_farm.checks.perception.grid import box_means
from render_farm.checks.perception.viewer import luma
from render_farm.core.arrays import F32, F64, Array
from render_farm.core.picture import Size
from render_farm.drawing.outlines.rings import Box
from render_farm.exact.colour import srgb_to_linear
from render_farm.scene.keyframes import ValuePath
from render_farm.scene.overrides import format_path

LEAST_CONTRAST = 4.5

_EDGES = ("left", "top", "right", "bottom")
_OFF_SCREEN = 0.01
_SAFE_MARGIN = 0.05
# Type that a layout sets against the margin hangs its descenders over it, at most as far as the action-safe area.
_OVERHANG_EM, _MOST_OVERHANG = 0.25, 0.015
_MOST_SHARED = 0.1
_TWIN_SIZE, _TWIN_SHIFT_EM = 0.1, 0.15


@dataclass(frozen=True)
class Caption:
    """A layer's strings, each with the box of its ink: left, top, right and bottom, in the pixels of `frame`."""

    path: ValuePath
    strings: Sequence[str]
    boxes: F64
    em_px: float
    frame: tuple[float, float]
    shown_s: frozenset[Fraction]
    is_read: bool  # It is there to be read, not as texture.
    is_fitted: bool = False  # It was laid out in a safe area by its advances, not by its ink.

    @property
    def shares(self) -> F64:
        return self.boxes / (*self.frame, *self.frame)

    def box(self, index: int) -> Box:
        left, top, right, bottom = self.shares[index].round(5).tolist()
        return left, top, right, bottom

    def quoted(self, index: int) -> str:
        text = self.strings[index]
        return repr(text if len(text) <= 32 else f"{text[:29]}...")


def placement_advice(captions: Sequence[Caption]) -> Iterator[Advisory]:
    for caption in captions:
        yield from _edge_advice(caption)
    for first, second in itertools.combinations(captions, 2):
        if first.shown_s & second.shown_s:
            yield from _overlap_advice(first, second)


def _edge_advice(caption: Caption) -> Iterator[Advisory]:
    margins = caption.shares * (1, 1, -1, -1) + (0, 0, 1, 1)
    index, side = map(int, np.unravel_index(margins.argmin(), margins.shape))
    least, text, box = margins[index, side], caption.quoted(index), [caption.box(index)]
    if least < -_OFF_SCREEN:
        message = f"{text} passes the {_EDGES[side]} edge by {-least:.1%} of the frame"
        yield advisory("text-off-screen", caption.path, message, "move it in, or make it smaller", box)
    overhang = min(_OVERHANG_EM * caption.em_px / min(caption.frame), _MOST_OVERHANG) if caption.is_fitted else 0
    if caption.is_read and least < _SAFE_MARGIN - overhang:
        message = f"{text} is {max(least, 0):.1%} from the {_EDGES[side]} edge, which a screen or a player may cover"
        yield advisory("text-safe-area", caption.path, message, f"keep it {_SAFE_MARGIN:.0%} from every edge", box)


def _shared(first: F64, second: F64) -> F64:
    """For each pair of boxes, how much of the smaller lies in the other."""
    sides = np.minimum(first[:, None, 2:], second[:, 2:]) - np.maximum(first[:, None, :2], second[:, :2])
    smaller = np.minimum.outer(*((boxes[:, 2:] - boxes[:, :2]).prod(axis=1) for boxes in (first, second)))
    shared: F64 = np.maximum(sides, 0).prod(axis=2) / np.maximum(smaller, 1e-9)
    return shared


def _overlap_advice(first: Caption, second: Caption) -> Iterator[Advisory]:
    shared, em_px = _shared(first.boxes, second.boxes), max(first.em_px, second.em_px)
    if abs(first.em_px - second.em_px) <= _TWIN_SIZE * em_px:  # A string over itself is a shadow or a glow.
        shifts = first.boxes[:, None] - second.boxes
        is_close = np.hypot(*np.moveaxis(shifts[..., :2] + shifts[..., 2:], -1, 0)) / 2 <= _TWIN_SHIFT_EM * em_px
        shared[is_close & (np.array(first.strings)[:, None] == np.array(second.strings))] = 0
    i, j = map(int, np.unravel_index(shared.argmax(), shared.shape))
    if shared[i, j] > _MOST_SHARED:
        message = f"{second.quoted(j)} overlaps {first.quoted(i)} of {format_path(first.path)} by {shared[i, j]:.0%}"
        boxes = first.box(i), second.box(j)
        yield advisory("text-overlap", second.path, message, "move them apart, or show one at a time", boxes)


def cell_advice(caption: Caption, unit_px: float) -> Iterator[Advisory]:
    """For the cells of a list or a table, whose gap is written in units of `unit_px`."""
    shared = np.triu(_shared(caption.boxes, caption.boxes), 1)
    i, j = map(int, np.unravel_index(shared.argmax(), shared.shape))
    if shared[i, j] > _MOST_SHARED:
        x, y = 1.1 * (caption.boxes[:, 2:] - caption.boxes[:, :2]).max(axis=0) / unit_px
        message = f"the cells {caption.quoted(i)} and {caption.quoted(j)} overlap by {shared[i, j]:.0%}"
        fix = f'set gap to {{"x": {x:.3g}, "y": {y:.3g}}}'
        yield advisory("layout-text-overlap", (*caption.path, "layout"), message, fix, [caption.box(i), caption.box(j)])


def grounds_behind(caption: Caption, screen: F32) -> Iterator[tuple[int, F64]]:
    """Each string's number, and the colours behind it as (patches, 3). A patch is half an em wide, so specks blur."""
    height, width, _ = screen.shape
    patch_px = max(1.0, caption.em_px / 2 * width / caption.frame[0])
    for index, (left, top, right, bottom) in enumerate(np.clip(caption.shares, 0, 1) * (width, height, width, height)):
        behind = screen[math.floor(top) : math.ceil(bottom), math.floor(left) : math.ceil(right)]
        if behind.size:
            patches = Size(*(max(1, round(side / patch_px)) for side in behind.shape[1::-1]))
            yield index, np.stack([box_means(behind[..., channel], patches).ravel() for channel in range(3)], axis=1)


def contrast_ratio(first_srgb: Array, second_srgb: Array) -> F64:
    """WCAG's, from 1 to 21."""
    first, second = (luma(srgb_to_linear(np.clip(srgb, 0, 1))) + 0.05 for srgb in (first_srgb, second_srgb))
    return np.maximum(first / second, second / first)


def legibility_advice(caption: Caption, ratios: Iterable[tuple[float, int, float]]) -> Iterator[Advisory]:
    """From the contrast ratios that were measured, each with its string's number and its time."""
    ratio, index, time_s = min(ratios, default=(LEAST_CONTRAST, 0, 0))
    if ratio < LEAST_CONTRAST:
        message = f"{caption.quoted(index)} has a contrast of {ratio:.2f} at {time_s:g} s, under {LEAST_CONTRAST}"
        fix = "change its colour, raise its opacity, or keep bright things from passing behind it"
        yield advisory("text-legibility", caption.path, message, fix, [caption.box(index)])
