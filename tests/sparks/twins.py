"""Float32 NumPy twins of parts of the shaders in gpu/space. They use no binning."""

import numpy as np

from render_farm.exact.colour import REC2020_TO_REC709
from render_farm.gpu.glow.glow_pass import STEPS_PER_WHITE
from render_farm.gpu.renderer import Renderer
from render_farm.gpu.space import layouts
from render_farm.gpu.space.noise import noise_table
from tests.oracle import F, reciprocal, to_half
from tests.sparks.scenes import draw

SAMPLES = [(1, -3), (-1, 3), (5, 1), (-3, -5), (-5, 5), (-7, -1), (3, 7), (7, -7)]


def draw_and_read(device, space, sprite_rows=4, **canvas_options):
    """The pixels, the settings and the bytes of the records that the pass set up."""
    renderer = Renderer(device)
    space_pass = renderer._pass("space", 0)
    space_pass.sprites.rows = sprite_rows
    binner, run, seen = space_pass._binner, space_pass._binner.run, []
    binner.run = lambda settings, *rest: seen.append(settings) or run(settings, *rest)
    pixels = draw(device, [space], renderer=renderer, **canvas_options)
    read = device.wgpu.queue.read_buffer
    return (
        pixels,
        seen[0],
        {name: np.frombuffer(read(binner.buffers[name].wgpu), np.uint8) for name in ("bodies", "sprites")},
    )


def dot(a, b):
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a, b):
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def sine_cosine(radians):
    turns = radians * F(0.15915494)
    x = (turns - np.floor(turns + F(0.5))) * F(3.1415927)
    odd, even = F(-2.5052108e-8), F(-2.7557319e-7)
    for a, b in [
        (2.7557319e-6, 2.4801587e-5),
        (-1.9841270e-4, -1.3888889e-3),
        (8.3333333e-3, 4.1666667e-2),
        (-0.16666667, -0.5),
        (1, 1),
    ]:
        odd, even = odd * (x * x) + F(a), even * (x * x) + F(b)
    sine = odd * x
    return (sine + sine) * even, 1 - (sine + sine) * sine


def up_axes(angles):
    (sine_x, cosine_x), (sine_y, cosine_y) = sine_cosine(angles * F(0.73)), sine_cosine(angles)
    return np.array([sine_x * sine_y, cosine_x, sine_x * cosine_y])


def coverage(bodies, are_round, settings, size):
    """The share of each pixel's samples that hit a body which is wholly in front of the eye."""
    y, x = np.mgrid[: size.height, : size.width].astype(F) + F(0.5)
    per_x, per_y, corner = (settings[name][:3, None, None] for name in ("ray_per_x", "ray_per_y", "ray_at_corner"))
    rays = per_x * x + per_y * y + corner
    is_hit = np.zeros((8, *x.shape), bool)
    for body, is_round in zip(bodies, are_round, strict=True):
        axes = np.array([body["x"], body["y"], body["z"]])
        eye, half = axes[:, 3, None, None], body["half"][:, None, None]
        sloped = [np.array([dot(axis, vector) for axis in axes]) for vector in (rays, per_x, per_y)]
        if is_round:
            scaled = [vector * reciprocal(half) for vector in sloped]
            sloped = [cross(eye * reciprocal(half), vector) for vector in scaled]
        inwards, gap = np.where(eye > 0, F(-1), F(1)), np.abs(eye) - half
        near = reciprocal(np.maximum(np.abs(gap), F(1e-9))) * np.where(gap <= 1e-9, -inwards, inwards)
        far = reciprocal(np.abs(eye) + half) * inwards
        for sample, (right, down) in enumerate(SAMPLES):
            at = sloped[0] + (sloped[1] * F(right / 16) + sloped[2] * F(down / 16))
            if is_round:
                is_hit[sample] |= dot(at, at) < dot(scaled[0], scaled[0])
            else:
                enter = np.where(gap <= 1e-9, np.inf, at * near).min(axis=0)
                is_hit[sample] |= enter > np.maximum(at * far, at * near * (gap <= 1e-9)).max(axis=0)
    return is_hit.mean(axis=0)


def _noise_at(table, x, y):
    x, y = ((place * 256).astype(np.int64) for place in (x, y))
    texels = table[y // 256 % layouts.NOISE_SIDE, x // 256 % layouts.NOISE_SIDE].astype(np.int64) & 255
    upper, lower = (texels[..., left] * (256 - x % 256) + texels[..., left + 1] * (x % 256) for left in (0, 2))
    return (upper * (256 - y % 256) + lower * (y % 256)).astype(F) / 2**24


def sprite_frame(sprites, size, burn):
    """Lit, ragged and sorted sprites and ribbons, over nothing."""
    rows, columns = np.mgrid[: size.height, : size.width].astype(F) + F(0.5)
    steps, clear, table = np.zeros((3, *rows.shape), np.int64), np.ones(rows.shape, F), noise_table()
    texels_per_radius = F(0.17) * F(layouts.NOISE_SIDE)
    index_bits = (len(sprites) - 1).bit_length()
    for sprite in sprites[np.argsort(sprites["depth"].view(np.uint32) >> index_bits - 4, kind="stable")]:
        *lit_side, noise, mottle = sprite["first"]
        roundness, end_slope, end_peak, fade_along = sprite["second"]
        x, y = columns - sprite["centre_px"][0], rows - sprite["centre_px"][1]
        u, v = (x * sprite[name][0] + y * sprite[name][1] for name in ("along_per_px", "across_per_px"))
        fullness = np.clip(u * fade_along + sprite["third"][0], 0, 1)
        inside = np.maximum(fullness - (u * u * roundness + v * v), 0)
        level = _noise_at(
            table,
            *(np.clip(w, -1, 1) * texels_per_radius + at for w, at in zip((u, v), sprite["noise_at"], strict=True)),
        )
        bitten = inside * (level * F(0.9) + F(0.75)) - (1 - level) * F(0.6)
        inside = np.clip(inside + (bitten - inside) * noise, 0, 1)
        brightness = u * lit_side[0] + 1 + v * lit_side[1]
        brightness += (level - F(0.6)) * (np.abs(lit_side).sum() * noise)
        brightness *= 1 + (level * level * (level * 4) - 1) * mottle
        weight = inside * inside * np.clip((1 - np.abs(u)) * end_slope, 0, end_peak)
        steps += (weight * np.clip(brightness, 0, F(2.9)) * sprite["steps"][:, None, None] * clear + F(0.5)).astype(
            np.int64
        )
        clear -= clear * (weight * sprite["alpha"])
        clear[clear < 2**-13] = 0
    light = np.array([dot(row, steps.astype(F)) for row in (np.array(REC2020_TO_REC709) / STEPS_PER_WHITE).astype(F)])
    burnt = np.maximum(light, 0) * F(burn) + 1
    light = light * burnt.max(axis=0) * reciprocal(burnt)
    return to_half(np.stack([*light, 1 - clear], axis=-1))
