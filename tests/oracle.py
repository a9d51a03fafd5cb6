"""Float32 NumPy twins of exact.wgsl, knee.wgsl and the glow shaders. A missed fence shows as a bit that differs."""

import numpy as np

from render_farm.exact.colour import REC2020_TO_REC709
from render_farm.gpu.glow.glow_pass import STEPS_PER_WHITE, splat_records

F = np.float32


def reciprocal(x):
    y = (np.uint32(0x7EF311C7) - x.view(np.uint32)).view(F)
    y = y * (F(2) - x * y)
    y = y * (F(2) - x * y)
    return y + y * (F(1) - x * y)


def inverse_root(x):
    half_x = x * F(0.5)
    y = (np.uint32(0x5F375A86) - (x.view(np.uint32) >> 1)).view(F)
    y = y * (F(1.5) - half_x * y * y)
    y = y * (F(1.5) - half_x * y * y)
    return y + y * (F(0.5) - half_x * y * y)


def to_half(x):
    return np.clip(x, -65504, 65504).astype(np.float16) + np.float16(0)


def knee_scale(peak):
    above = np.maximum(peak, F(0.8))
    return np.where(peak > F(0.8), (above - F(0.64)) * reciprocal((above - F(0.6)) * above), F(1))


def _weights(splat, width, height):
    """Every pixel against the splat, with no binning, stepping through each 4x4 block as the shader does."""
    y, x = np.mgrid[:height, :width]
    axis_x, axis_y = splat["axis_per_px"]
    dx, dy = (
        (x // 4 * 4).astype(F) + F(0.5) - splat["centre_px"][0],
        (y // 4 * 4).astype(F) + F(0.5) - splat["centre_px"][1],
    )
    along = dx * axis_x + dy * axis_y + (x % 4).astype(F) * axis_x
    across = dy * axis_x - dx * axis_y - (x % 4).astype(F) * axis_y
    for row in range(1, 4):
        along, across = np.where(y % 4 >= row, along + axis_y, along), np.where(y % 4 >= row, across + axis_x, across)
    squashed = along * splat["squash"]
    t = np.maximum(F(1) - (across * across + squashed * squashed), F(0))
    t2 = t * t
    t4 = t2 * t2
    profile = t2 * t * (t4 * t4 * F(0.75) + F(0.25))
    half = splat["half_length"]
    ends = np.clip(half + F(0.5) - np.abs(along), F(0), min(half + half, F(1)))
    return profile * (ends * np.maximum(np.clip(along, -half, half) * splat["slope"] + F(1), F(0)))


def _ceiling(ceiling, width, height):
    left, top, right, bottom = map(F, ceiling.rect_px)
    y, x = np.mgrid[:height, :width].astype(F) + F(0.5)
    dx, dy = np.maximum(np.maximum(left - x, x - right), 0), np.maximum(np.maximum(top - y, y - bottom), 0)
    outside = (dx * dx + dy * dy) * F(1 / ceiling.feather_px**2)
    return F(ceiling.level) + (outside * outside + outside) * F(4)


def glow_frame(layers, size):
    """Glow layers over opaque black."""
    width, height = size
    frame = np.zeros((height, width, 4), np.float16)
    frame[..., 3] = 1
    for layer in layers:
        records, _ = splat_records(layer.splats, size)
        steps = np.zeros((height, width, 3), np.int64)
        for splat in records:
            steps += (_weights(splat, width, height)[..., None] * splat["colour"]).astype(np.int64)
        red, green, blue = np.minimum(steps, 0x1FFFFFFF).astype(F).transpose(2, 0, 1)
        matrix = (np.array(REC2020_TO_REC709) / STEPS_PER_WHITE).astype(F)
        light = np.stack([row[0] * red + row[1] * green + row[2] * blue for row in matrix], axis=-1)
        if layer.has_knee:
            light = np.maximum(light, 0) * knee_scale(light.max(axis=-1))[..., None]
        if layer.ceiling:
            peak = np.maximum(light.max(axis=-1), F(1e-9))
            light *= np.minimum(_ceiling(layer.ceiling, width, height) * reciprocal(peak), F(1))[..., None]
        frame[..., :3] = to_half(frame[..., :3].astype(F) + light)
    return frame
