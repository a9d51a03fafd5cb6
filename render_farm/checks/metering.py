"""Runs a clip through the conversion that a render uses, for its light and its flashes, and encodes nothing."""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from render_farm.core.arrays import Array
from render_farm.core.clip import Clip, Progress
from render_farm.core.picture import Picture
from render_farm.delivery.colour.signal import HDR10, SDR_VIDEO, Signal
from render_farm.delivery.flashes.report import FlashReport
from render_farm.delivery.flashes.screening import Screening
from render_farm.delivery.settings import DEFAULT_PEAK_NITS, Delivery
from render_farm.gpu.convert.converter import Coded, Converter
from render_farm.gpu.recovery import attempts
from render_farm.pipeline.frame_renderer import FrameRenderer
from render_farm.scene.model import Scene
from render_farm.scene.stack import LayerStack


def video_signal(picture: Picture, peak_nits: float) -> Signal:
    """Refuses a peak that `render` would."""
    if picture.range == "sdr":
        return SDR_VIDEO
    return replace(HDR10, peak_nits=float(Delivery(peak_nits=peak_nits).peak_nits))


def coded_frames(
    scene: Scene, picture: Picture, clip: Clip, signal: Signal, adapter: str | None, progress: Progress | None
) -> Iterator[Coded]:
    stack, done = LayerStack(scene, picture.size), 0
    for attempt in attempts(adapter):
        with attempt as device:
            renderer = FrameRenderer(stack, picture, device, depth=1)
            converter = Converter(device, picture.size, signal.conversion(), probes=True)
            for number in clip.frames[done:]:
                yield converter.convert(renderer.draw(clip.time_of(number)))
                done += 1
                if progress:
                    progress(done, len(clip.frames))


def screen_flashes(
    scene: Scene,
    picture: Picture | None = None,
    clip: Clip | None = None,
    *,
    peak_nits: float = DEFAULT_PEAK_NITS,
    loops: bool = False,
    adapter: str | None = None,
    progress: Progress | None = None,
) -> FlashReport:
    """Screens `clip` as HDR10, or as SDR video for an SDR picture. Its seam counts if it `loops`, or the scene does."""
    picture, clip = picture or Picture(), clip or Clip.select(scene.duration_s)
    signal = video_signal(picture, peak_nits)
    screening = Screening.of_signal(signal, clip.fps, clip.time_of(clip.frames.start))
    for coded in coded_frames(scene, picture, clip, signal, adapter, progress):
        screening.add(cast(Array, coded.probes))
    return screening.report(loops=loops or bool(scene.loop_length_s(clip)))
