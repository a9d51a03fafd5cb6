"""Gaussian blurs whose cost does not grow with their width: a wide one is made small, and then enlarged."""

import math
from typing import NamedTuple

from render_farm.gpu.canvas import TILE_PX, Band
from render_farm.gpu.commands import Commands
from render_farm.gpu.device import Device
from render_farm.gpu.group.image import SparseImage, reached, tile_starts_px

# Keeps a row of eight pixels within the loop turns that a software adapter runs.
MAX_SIGMA_PX = 1200.0

_RADIUS_PER_SIGMA = math.sqrt(11)
_LEAST_SHRUNK_SIGMA_PX = 1.5
# The blur's deviation in the pixels of its smallest picture, which leaves no aliasing, and in those of its last, which
# is smooth enough to be read bilinearly.
_SMALLEST_SIGMA, _LAST_SIGMA = 1.2, 5.0


class _Step(NamedTuple):
    axis: int  # 0 is across.
    pitch_px: float  # Of the pixels that it makes, in the frame's.
    sigma_px: float


def _steps(axis: int, sigma_px: float) -> list[_Step]:
    sigma_px = min(sigma_px, MAX_SIGMA_PX)
    if sigma_px < _LEAST_SHRUNK_SIGMA_PX:
        return [_Step(axis, 1.0, sigma_px)] if sigma_px * _RADIUS_PER_SIGMA > 1 else []
    each_px = sigma_px * math.sqrt(0.5)
    return [_Step(axis, sigma_px / _SMALLEST_SIGMA, each_px), _Step(axis, max(sigma_px / _LAST_SIGMA, 1.0), each_px)]


class Blur:
    """`image` is the result, and `scale` how many of its pixels there are to one of the frame, across and down.

    Read bilinearly, it is clear further than `reach_px` from its source.
    """

    image: SparseImage
    scale: tuple[float, float]
    reach_px: list[float]

    def __init__(self, device: Device) -> None:
        self._device = device
        self._images: list[SparseImage] = []
        self._made: tuple[object, list[float]] | None = None

    def encode(self, commands: Commands, band: Band, source: SparseImage, sigmas_px: list[float]) -> None:
        if self._made == (source.content, sigmas_px):
            return
        self._made = source.content, sigmas_px
        across, down = _steps(0, sigmas_px[0]), _steps(1, sigmas_px[1])
        steps = [*across[:1], *down, *across[1:]]
        self._images += [SparseImage(self._device) for _ in steps[len(self._images) :]]
        frame, pitches_px = source.size, [1.0, 1.0]
        for (axis, pitch_px, sigma_px), image in zip(steps, self._images, strict=False):
            ratio, radius = pitch_px / pitches_px[axis], sigma_px * _RADIUS_PER_SIGMA / pitches_px[axis]
            length = math.ceil(frame[axis] / pitch_px)
            starts = tile_starts_px(length)
            ends = starts * ratio - radius - 1, (starts + TILE_PX) * ratio + radius
            lit = reached(source.lit, 1 - axis, *ends, source.size[axis])
            size = (source.size[0], length) if axis else (length, source.size[1])
            values = {"source": source.window, "is_down": axis, "ratio": ratio, "radius": radius}
            image.write(commands, [band], size, lit, ("group/resample",), values, source=source.texture)
            source, pitches_px[axis] = image, pitch_px
        self.reach_px = [
            sum(step.sigma_px * _RADIUS_PER_SIGMA for step in own) + pitch_px + 1
            for own, pitch_px in zip((across, down), pitches_px, strict=True)
        ]
        self.image, self.scale = source, (1 / pitches_px[0], 1 / pitches_px[1])
