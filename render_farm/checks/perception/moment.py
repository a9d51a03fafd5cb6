"""Everything that `inspect` says of one moment."""

import colorsys
from fractions import Fraction
from typing import Any

import numpy as np

from render_farm.checks.perception.grid import DEFAULT_GRID, VISIBLE_LUMA, LumaGrid, check_grid
from render_farm.checks.perception.probe import drawing_of, probes_of, proxy_size, whole_drawing
from render_farm.checks.perception.viewer import ROUNDING_SLACK, Viewer, level_nits, luminance_nits
from render_farm.core.arrays import F16, Array
from render_farm.core.clip import Clip, Number
from render_farm.core.picture import FULL_HD, REFERENCE_WHITE_NITS, Picture, Range, Size
from render_farm.gpu.device import Device
from render_farm.gpu.recovery import on_device
from render_farm.scene.model import Scene
from render_farm.scene.overrides import format_path

_GREY_SATURATION = 0.05


def perceive(
    scene: Scene,
    at: Number,
    size: Size = FULL_HD,
    *,
    range: Range = "hdr",
    grid: Size = DEFAULT_GRID,
    adapter: str | None = None,
) -> dict[str, Any]:
    """The moment `at` seconds in, as JSON values. `range` is that of `light`; all else is as an SDR screen shows it."""
    check_grid(grid)
    clip, size = Clip.select(scene.duration_s, at=at), Picture(size, range).size
    return on_device(adapter, lambda device: _moment(scene, clip.time_of(clip.frames.start), size, range, grid, device))


def _moment(scene: Scene, time_s: Fraction, size: Size, range: Range, grid: Size, device: Device) -> dict[str, Any]:
    probes, viewer = probes_of(scene, size), Viewer(device, size)
    frame = viewer.screen(drawing_of(probes, time_s))
    ground = viewer.screen(drawing_of((left for probe in probes for left in probe.background()), time_s))
    layers = [{"path": format_path(probe.path), **probe.describe(time_s)} for probe in probes]
    shown = [probe for probe, layer in zip(probes, layers, strict=True) if layer.get("shown", True)]
    models = [facts for probe in shown for facts in probe.part_facts(time_s)]
    return {
        "scene": scene.name,
        "time_s": float(time_s),
        "size": list(size),
        "light": _light(viewer.light(whole_drawing(scene, probes, time_s, range)), range),
        "color": {
            "content": _colour(frame, np.abs(frame - ground).max(axis=-1)),
            "background": _colour(ground, np.ones(ground.shape[:2], np.float32)),
        },
        "parts": [seen | model for seen, model in zip(_dominance(scene, time_s, size, device), models, strict=True)],
        "layers": layers,
        **_particles(layers),
        **LumaGrid.of(frame, ground, grid).as_json(),
    }


def _particles(layers: list[dict[str, Any]]) -> dict[str, Any]:
    """The shells, cues, effects and pools of all layers together."""
    pools = [layer["pool"] for layer in layers if "pool" in layer]
    return {
        **{
            name: [{"layer": layer["path"], **item} for layer in layers for item in layer.get(name, ())]
            for name in ("shells", "cues", "effects")
        },
        "pool": {name: sum(pool[name] for pool in pools) for name in pools[0]} if pools else None,
    }


def _light(pixels: F16, range: Range) -> dict[str, Any]:
    pixels = np.clip(pixels, 0, 1) if range == "sdr" else pixels
    luminance, level = luminance_nits(pixels), level_nits(pixels)
    median, high = np.percentile(luminance, (50, 99)).tolist()
    return {
        "range": range,
        "peak_nits": float(level.max()),
        "mean_nits": float(level.mean(dtype=np.float64)),
        "luminance_nits": {
            "mean": float(luminance.mean(dtype=np.float64)),
            "median": median,
            "p99": high,
            "max": float(luminance.max()),
        },
        "above_white": float((level > REFERENCE_WHITE_NITS * ROUNDING_SLACK).mean()),
    }


def _colour(srgb: Array, weights: Array) -> dict[str, Any] | None:
    if (total := weights.sum(dtype=np.float64)) <= 1e-6:
        return None
    red, green, blue = (float((srgb[..., channel] * weights).sum(dtype=np.float64) / total) for channel in (0, 1, 2))
    # As 8-bit values, since HSL's saturation is all noise next to black and white.
    codes = bytes(round(255 * channel) for channel in (red, green, blue))
    hue, _, saturation = colorsys.rgb_to_hls(*(code / 255 for code in codes))
    return {
        "hex": f"#{codes.hex()}",
        "hue": 360 * hue if saturation >= _GREY_SATURATION else None,
        "saturation": saturation,
        "warmth": red - blue,
    }


def _dominance(scene: Scene, time_s: Fraction, size: Size, device: Device) -> list[dict[str, Any]]:
    """How much the frame changes when each part is left out, so what is hidden counts for nothing."""
    viewer = Viewer(device, proxy_size(size))
    probes = probes_of(scene, viewer.size)
    frame = viewer.screen(drawing_of(probes, time_s))
    measured: list[dict[str, Any]] = []
    for index, probe in enumerate(probes):
        for part in probe.parts(time_s) if probe.describe(time_s).get("shown", True) else ():
            others = [*probes[:index], *part.without(), *probes[index + 1 :]]
            change = np.abs(frame - viewer.screen(drawing_of(others, time_s))).max(axis=-1)
            measures = {"change": float(change.mean()), "coverage": float((change > VISIBLE_LUMA).mean())}
            measured.append({"path": format_path(part.path), "name": part.name, **measures})
    total = sum(facts["change"] for facts in measured)
    for rank, facts in enumerate(sorted(measured, key=lambda facts: -facts["change"]), 1):
        facts |= {"rank": rank, "share": facts["change"] / total if total else 0.0}
    return measured
