"""A scene's light as PNG files, as it is drawn: before the roll-off to a mastering peak."""

from fractions import Fraction

import numpy as np

from render_farm.checks.metering import coded_frames, video_signal
from render_farm.checks.perception.charts import false_colour_png, light_plot_png
from render_farm.core.clip import Clip, Progress
from render_farm.core.picture import Picture
from render_farm.delivery.settings import PQ_PEAK_NITS
from render_farm.gpu.recovery import on_device
from render_farm.pipeline.frame_renderer import FrameRenderer
from render_farm.scene.model import Scene
from render_farm.scene.stack import LayerStack


def false_colour(scene: Scene, picture: Picture, time_s: Fraction, adapter: str | None = None) -> bytes:
    pixels = on_device(
        adapter, lambda device: FrameRenderer(LayerStack(scene, picture.size), picture, device).draw(time_s).read()
    )
    shown = np.clip(pixels, 0, 1) if picture.range == "sdr" else pixels
    return false_colour_png(shown, f"{scene.name} at {float(time_s):g} s, {picture.range.upper()}")


def light_plot(
    scene: Scene, picture: Picture, clip: Clip, peak_nits: float, adapter: str | None, progress: Progress | None
) -> bytes:
    frames = coded_frames(scene, picture, clip, video_signal(picture, PQ_PEAK_NITS), adapter, progress)
    title = f"{scene.name}: max(R, G, B) as drawn for {picture.range.upper()} at {picture.size}"
    times_s = [float(clip.time_of(number)) for number in clip.frames]
    return light_plot_png(times_s, [coded.light for coded in frames], peak_nits, title)
