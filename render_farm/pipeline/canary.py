"""Small fixed renders whose hashes tell whether a machine draws the same bits as every other."""

from collections.abc import Iterator

from render_farm.core.clip import Clip
from render_farm.core.picture import Picture, Size
from render_farm.core.registry import PASSES, registered
from render_farm.delivery.colour.signal import HDR10, HLG, Signal
from render_farm.drawing.layer import Drawing
from render_farm.exact.hashes import digest
from render_farm.exact.primaries import REC709, REC2020
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.convert.converter import Converter
from render_farm.gpu.device import Device
from render_farm.gpu.passes import load_pass
from render_farm.gpu.recovery import on_device
from render_farm.gpu.renderer import Renderer
from render_farm.gpu.shutter import Shutter
from render_farm.pipeline.sampling import hashes
from render_farm.scene.load import load_scene
from render_farm.scene.model import SceneOptions

CANARY_HASH = "e1b575f053dbc7d85a2bb4ecc609094a"

_SIZE = Size(96, 64)
_SIGNALS = (
    HDR10,
    HLG,
    Signal("srgb", REC709, "rgb", 8, has_alpha=True, tone_maps=True),
    Signal("linear", REC2020, "rgb", 16, has_alpha=True),
)
_SHUTTER_HASH = "8ec9a13c01d35f67236bbbde0cb4c354"
_CONVERSION_HASH = "2532d9ad0019264136d6543c1d6ae477"


def canary_hash(adapter: str | None = None) -> str:
    """A crowded moment in SDR, whose knee and ceiling use the Newton steps that a fused multiply would change."""
    scene = load_scene("fireworks", SceneOptions(overrides=("ambient_pace=8", "keep_clear=desktop")))
    (frame,) = hashes(scene, Picture(Size(320, 180), "sdr"), Clip(range(90, 91)), adapter=adapter)
    return digest([frame.state_hash.encode(), frame.pixel_hash.encode()])


def inexact_parts(adapter: str | None = None) -> dict[str, str]:
    """Each part of the renderer that gives other bits here than it should, with the hash that it gave."""
    found = [("the simulation", canary_hash(adapter), CANARY_HASH)]
    found += on_device(adapter, lambda device: list(_device_hashes(device)))
    return {part: got for part, got, expected in found if got != expected}


def _device_hashes(device: Device) -> Iterator[tuple[str, str, str]]:
    canvas = Canvas(device, _SIZE, transparent=True)

    def draw(drawing: Drawing) -> None:
        with device.lock:
            Renderer(device).draw(drawing, canvas)

    for name in registered(PASSES):
        layer_pass = load_pass(name)
        if expected := getattr(layer_pass, "sample_hash", None):
            draw(layer_pass.sample(_SIZE))
            yield f"the {name} pass", digest([canvas.read()]), expected

    with device.lock:
        shutter = Shutter(device)
    for moment, size in enumerate((_SIZE, Size(_SIZE.height, _SIZE.width), Size(40, 40))):
        draw(load_pass("glow").sample(size))
        shutter.gather(canvas, moment, 3)
    yield "the shutter", digest([canvas.read()]), _SHUTTER_HASH

    planes = (
        plane for signal in _SIGNALS for plane in Converter(device, _SIZE, signal.conversion()).convert(canvas).planes
    )
    yield "the conversion", digest(planes), _CONVERSION_HASH
