"""Draws a case."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction

from render_farm.checks.golden.case import Case, GoldenFrame, RangeHashes, Subject
from render_farm.core import version
from render_farm.core.arrays import F16
from render_farm.core.picture import Range, Size
from render_farm.delivery.colour.signal import HDR10, SDR_VIDEO, Signal
from render_farm.exact.hashes import digest
from render_farm.gpu.convert.converter import Converter
from render_farm.gpu.device import Device
from render_farm.pipeline.frame_renderer import FrameRenderer
from render_farm.scene.model import Scene
from render_farm.scene.stack import LayerStack

# Gets a frame's number, range, hash and pixels. The array is valid only during the call.
FrameCallback = Callable[[int, Range, str, F16], None]

_SIGNALS: dict[Range, Signal] = {"hdr": HDR10, "sdr": SDR_VIDEO}


def capture(
    subject: Subject, scene: Scene, times_s: Mapping[int, Fraction], device: Device | None, on_frame: FrameCallback
) -> Case:
    """With no device, only the states. Planes are those of an HDR10 and an SDR video with default settings."""
    size = Size.parse(subject.size)
    stack = LayerStack(scene, size)
    # One renderer for both ranges, so that they share what is the same in each, such as a history of ghosting.
    renderer = device and FrameRenderer(stack, subject.picture("hdr"), device, depth=1)
    converters = {
        range: Converter(device, size, replace(signal, dither_seed=scene.seed).conversion())
        for range, signal in _SIGNALS.items()
        if device
    }
    frames = {}
    for number, time_s in times_s.items():
        ranges = {}
        for range, converter in converters.items():
            assert renderer
            canvas = renderer.draw(time_s, range)
            pixel_hash = digest([pixels := canvas.read()])
            on_frame(number, range, pixel_hash, pixels)
            ranges[range] = RangeHashes(pixel_hash, digest(converter.convert(canvas).planes))
        frames[number] = GoldenFrame(stack.state_hash(time_s), ranges)
    return Case(subject, version.PICTURE_VERSION, scene.seed, scene.digest, scene.asset_digests, frames)
