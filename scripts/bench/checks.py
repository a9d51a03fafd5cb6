"""`check` as a whole process for each preset, and the share of a render that the flash screening takes."""

import tempfile
import time
from pathlib import Path

import numpy as np

from render_farm.core.clip import Clip
from render_farm.core.picture import Picture
from render_farm.delivery.colour.signal import HDR10
from render_farm.delivery.deflate import deflate, inflate
from render_farm.delivery.flashes.screening import Screening
from render_farm.farm.render import render
from render_farm.gpu.convert.converter import Converter
from render_farm.gpu.device import open_device
from render_farm.pipeline.frame_renderer import FrameRenderer
from render_farm.scene.load import load_scene
from render_farm.scene.presets import preset_paths
from render_farm.scene.stack import LayerStack
from scripts.bench.timing import Bench, process_s, report, timed

# One that lights few tiles, and one that lights them all.
_SCREENED = ("fireworks", "balloons")


def run(bench: Bench) -> None:
    for name in _SCREENED:
        _time_screening(name, bench.shortened(0.4))
    for name in preset_paths():
        took_s = process_s(bench.command("check", name, "--strict", "--size", bench.size), bench.repeats)
        print(f"{f'check {name}':44} {took_s:8.2f} s as a whole process", flush=True)


def _time_screening(name: str, bench: Bench) -> None:
    """Its two parts are timed apart, since their sum is less than the noise between two renders."""
    scene, picture, clip = load_scene(name), Picture(bench.size), Clip(range(bench.frame_count))
    device = open_device(bench.adapter)
    renderer = FrameRenderer(LayerStack(scene, bench.size), picture, device)
    probing, plain = (Converter(device, bench.size, HDR10.conversion(), probes=probes) for probes in (True, False))
    probed, extra_s = [], []
    for number in clip.frames:
        canvas = renderer.draw(clip.time_of(number))
        canvas.read()  # Waits for the drawing.
        took_s = {}
        # Once each, since a converter skips what it has seen; and first by turns, since the first warms the cache.
        for each in (probing, plain) if number % 2 else (plain, probing):
            start_s = time.perf_counter()
            if (probes := each.convert(canvas).probes) is not None:
                probed.append(deflate([probes.view(np.uint8)]))
            took_s[each] = time.perf_counter() - start_s
        extra_s.append(took_s[probing] - took_s[plain])

    def join() -> None:
        screening = Screening.of_signal(HDR10, clip.fps)
        for deflated in probed:
            screening.add(inflate(deflated, "<f2").reshape(3, -1))

    device_s, host_s = (
        float(np.median(extra_s[0::2]) + np.median(extra_s[1::2])) / 2 * len(probed),
        timed(join, bench.repeats).wall_s,
    )
    with tempfile.TemporaryDirectory() as folder:
        whole = timed(lambda: render(scene, Path(folder, "clip.mp4"), picture, clip, adapter=bench.adapter))
    note = f"screening: {device_s / whole.wall_s:.1%} on the device, {host_s / whole.wall_s:.1%} at the join"
    report(f"{name} to HDR10", len(probed), whole, note=note)
