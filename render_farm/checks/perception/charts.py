"""PNGs of a scene's light before the roll-off to a mastering peak: a frame in false colour, and a plot of a clip."""

import io
import itertools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from render_farm.checks.metering import coded_frames, video_signal
from render_farm.checks.perception.viewer import ROUNDING_SLACK, level_nits
from render_farm.core.clip import Clip, Progress
from render_farm.core.picture import REFERENCE_WHITE_NITS, Picture
from render_farm.delivery.settings import PQ_PEAK_NITS
from render_farm.drawing.text.pinned_fonts import read_pinned
from render_farm.gpu.recovery import on_device
from render_farm.pipeline.frame_renderer import FrameRenderer
from render_farm.scene.model import Scene
from render_farm.scene.stack import LayerStack

_PAPER, _INK, _FAINT, _RULE = "#14161c", "#eef0f6", "#9aa1b4", "#2c303c"
_PEAK_COLOUR, _MEAN_COLOUR, _LIMIT_COLOUR = "#ffb02e", "#4cc3ff", "#ff5470"

# Cool up to reference white and warm above it, so that what SDR cannot show stands out. Each band starts at its key.
BANDS = {
    0: "#000000",
    0.1: "#1b1b3a",
    1: "#26358c",
    10: "#1f78c8",
    50: "#27b0b0",
    100: "#63c76a",
    REFERENCE_WHITE_NITS: "#f5e642",
    400: "#f79a28",
    1000: "#e8382f",
    2000: "#e545d6",
    4000: "#ffffff",
}
_LEGEND_WIDTH_PX, _LEGEND_HEIGHT_PX = 960, 116
_PLOT_SIZE, _PLOT_AREA = (1280, 640), (84, 96, 1248, 576)
_PLOT_OVERSAMPLING = 2
_LOWEST_DECADE, _HIGHEST_DECADE = -2, 4


class _Chart:
    """A picture that is drawn on in units of `scale` pixels."""

    def __init__(self, width_px: int, height_px: int, scale: float) -> None:
        self.image, self._scale = Image.new("RGB", (width_px, height_px), _PAPER), scale
        self._pen = ImageDraw.Draw(self.image)

    def text(self, x: float, y: float, words: str, anchor: str = "mm", colour: str = _INK, size: float = 15) -> None:
        inter = read_pinned("Inter")
        assert inter
        font = ImageFont.truetype(io.BytesIO(inter.data), size * self._scale)
        self._pen.text((x * self._scale, y * self._scale), words, colour, font, anchor)

    def line(self, points: Any, colour: str, width: float = 1) -> None:
        self._pen.line((np.ravel(points) * self._scale).tolist(), colour, round(width * self._scale), "curve")

    def box(self, sides: Sequence[float], colour: str) -> None:
        self._pen.rectangle([side * self._scale for side in sides], colour, _RULE)


def _png(image: Image.Image) -> bytes:
    image.save(file := io.BytesIO(), "PNG", compress_level=3)
    return file.getvalue()


def false_colour(scene: Scene, picture: Picture, time_s: Fraction, adapter: str | None) -> bytes:
    """The frame, pixel for pixel, over a legend that gives each band's share of it."""
    pixels = on_device(
        adapter, lambda device: FrameRenderer(LayerStack(scene, picture.size), picture, device).draw(time_s).read()
    )
    level = level_nits(np.clip(pixels, 0, 1) if picture.range == "sdr" else pixels)
    bands = np.searchsorted(np.array(list(BANDS)[1:]) * ROUNDING_SLACK, level)
    palette = np.array([list(bytes.fromhex(colour[1:])) for colour in BANDS.values()], np.uint8)
    height, width = level.shape
    scale = max(0.75, width / _LEGEND_WIDTH_PX)
    chart = _Chart(round(_LEGEND_WIDTH_PX * scale), height + round(_LEGEND_HEIGHT_PX * scale), scale)
    chart.image.paste(Image.fromarray(palette[bands]), ((chart.image.width - width) // 2, 0))
    top, step = height / scale, (_LEGEND_WIDTH_PX - 48) / len(BANDS)
    chart.text(24, top + 22, f"{scene.name} at {float(time_s):g} s, {picture.range.upper()}", "lm")
    summary = f"max(R, G, B) in nits: peak {level.max():,.0f}, mean {level.mean():.3g}"
    chart.text(_LEGEND_WIDTH_PX - 24, top + 22, summary, "rm")
    shares = np.bincount(bands.ravel(), minlength=len(BANDS)) / bands.size
    for index, ((nits, colour), share) in enumerate(zip(BANDS.items(), shares, strict=True)):
        left = 24 + index * step
        chart.text(left, top + 50, f"{nits:g}{' white' * (nits == REFERENCE_WHITE_NITS)}", size=12)
        chart.box((left, top + 62, left + step, top + 84), colour)
        worded = "" if not share else "<0.01%" if share < 1e-4 else f"{share:.2%}"
        chart.text(left + step / 2, top + 98, worded, colour=_FAINT, size=12)
    return _png(chart.image)


def light_plot(
    scene: Scene, picture: Picture, clip: Clip, peak_nits: float, adapter: str | None, progress: Progress | None
) -> bytes:
    """Each frame's brightest pixel and its mean, on a scale of decades."""
    frames = coded_frames(scene, picture, clip, video_signal(picture, PQ_PEAK_NITS), adapter, progress)
    title = f"{scene.name}: max(R, G, B) as drawn for {picture.range.upper()} at {picture.size}"
    times_s = [float(clip.time_of(number)) for number in clip.frames]
    (width, height), (left, top, right, bottom) = _PLOT_SIZE, _PLOT_AREA
    chart = _Chart(width * _PLOT_OVERSAMPLING, height * _PLOT_OVERSAMPLING, _PLOT_OVERSAMPLING)
    first_s, last_s = times_s[0], times_s[-1] if len(times_s) > 1 else times_s[0] + 1

    def across(time_s: Any) -> Any:
        return np.interp(time_s, (first_s, last_s), (left, right))

    def down(nits: Any) -> Any:
        return np.interp(np.log10(np.maximum(nits, 1e-9)), (_LOWEST_DECADE, _HIGHEST_DECADE), (bottom, top))

    for nits in 10.0 ** np.arange(_LOWEST_DECADE, _HIGHEST_DECADE + 1):
        chart.line((left, down(nits), right, down(nits)), _RULE)
        chart.text(left - 10, down(nits), f"{nits:,g}", "rm", _FAINT)
    steps_s = (factor * 10.0**decade for decade in itertools.count(-4) for factor in (1, 2, 5))
    step_s = next(step_s for step_s in steps_s if (last_s - first_s) / step_s <= 16)
    for tick in range(math.ceil(first_s / step_s), math.floor(last_s / step_s + 1e-9) + 1):
        chart.line((across(tick * step_s), top, across(tick * step_s), bottom), _RULE)
        chart.text(across(tick * step_s), bottom + 18, f"{tick * step_s:g}", colour=_FAINT)
    chart.text(left - 10, top - 28, "nits", "rm", _FAINT)
    chart.text((left + right) / 2, bottom + 44, "seconds", colour=_FAINT)
    chart.text(left, 30, title, "lm", size=20)

    peaks, means = np.array([coded.light for coded in frames], np.float64).T
    traces = [
        (f"brightest pixel: {peaks.max():,.0f} at {times_s[peaks.argmax()]:.2f} s", peaks, _PEAK_COLOUR, 2),
        (f"frame mean: {means.max():.3g} at {times_s[means.argmax()]:.2f} s", means, _MEAN_COLOUR, 2),
        (f"mastering peak: {peak_nits:,g}", np.array([peak_nits]), _LIMIT_COLOUR, 1),
        (f"reference white: {REFERENCE_WHITE_NITS:g}", np.array([REFERENCE_WHITE_NITS]), _INK, 1),
    ]
    for (label, levels, colour, thickness), x in zip(traces, left + np.array([0, 350, 670, 940]), strict=True):
        xs = across(times_s) if len(levels) > 1 else (left, right)
        chart.line(np.stack(np.broadcast_arrays(xs, down(levels)), axis=1), colour, thickness)
        chart.line((x, 68, x + 28, 68), colour, thickness)
        chart.text(x + 38, 68, label, "lm")
    return _png(chart.image.reduce(_PLOT_OVERSAMPLING))
