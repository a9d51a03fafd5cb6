"""A float32 NumPy twin of convert.wgsl and chroma.wgsl, over the whole frame with no tiles."""

import numpy as np

from render_farm.gpu.convert.converter import CHROMA_BITS, LEVEL_STEPS_PER_NIT, curve_inputs
from tests.oracle import reciprocal, to_half

F = np.float32


def weigh(rgb, weights):
    return rgb[0] * F(weights[0]) + rgb[1] * F(weights[1]) + rgb[2] * F(weights[2])


def look_up(curve, x):
    first = int(F(curve_inputs()[1]).view(np.uint32) >> 13) - 1
    nearest = (np.abs(x).view(np.uint32).astype(np.int64) + 0x1000) >> 13
    return curve[np.clip(nearest - first, 0, len(curve) - 1)]


def whole(x, offset):
    return np.floor(x + F(offset)).astype(np.int64)


def dither(shape, phase):
    y, x = np.indices(shape, np.uint32)
    turn = x * np.uint32(0xC13FA9A9) + y * np.uint32(0x91E10DA5) + np.uint32(phase)
    return (turn >> 24 | 1).astype(F) * F(1 / 256)


def subsample(chroma, siting):
    padded = np.pad(chroma, 1, "edge")
    across = padded[:, :-2:2] + 2 * padded[:, 1:-1:2] + padded[:, 2::2]
    if siting == "topleft":
        return across[:-2:2] + 2 * across[1:-1:2] + across[2::2]
    return 2 * (across[1:-1:2] + across[2::2])


def convert(pixels, conversion):
    """The planes, and each pixel's level in steps."""
    *source, coverage = np.moveaxis(pixels.astype(F), -1, 0)
    rgb = np.array([weigh(source, row) for row in conversion.to_light])
    if conversion.curves is None:
        return [to_half(plane).view(np.uint16) for plane in (*rgb, coverage)], np.zeros(coverage.shape, int)
    curves = conversion.curves()
    weight = F(1)
    if conversion.has_alpha:
        coverage = np.clip(coverage, 0, 1)
        held = coverage * F(conversion.brightest_paint) * reciprocal(np.maximum(rgb.max(0), F(1e-12)))
        weight = np.maximum(np.where(held >= 1, coverage, 1 + (coverage - 1) * held), F(1e-9))
        rgb = rgb * np.where(weight == 1, F(1), reciprocal(weight))
    if conversion.rolls_off:
        rgb = np.maximum(rgb, F(0))
        rgb = rgb * look_up(curves[1], rgb.max(0))
    rgb = np.clip(rgb, F(0), F(conversion.peak))
    levels = whole(rgb.max(0) * weight * F(conversion.full_scale_nits * LEVEL_STEPS_PER_NIT), 0.5)
    if conversion.luminance:
        rgb = rgb * look_up(curves[2], weigh(rgb, conversion.luminance))
        rgb = rgb * reciprocal(np.maximum(rgb.max(0), F(1)))
    rgb = look_up(curves[0], rgb)
    alphas = []
    if conversion.has_alpha:
        top = F(2**conversion.bits - 1)
        alphas = [np.maximum(whole(coverage * top, 0.5), -whole(rgb.max(0) * weight * -top, 1 / 64) * (held < 1))]
        scale = weight * top * reciprocal(np.maximum(alphas[0], 1).astype(F))
        rgb = np.minimum(rgb * np.where(held >= 1, F(1), scale), F(1))
    rounding = 0.5 if conversion.dither_phase is None else dither(coverage.shape, conversion.dither_phase)
    first = whole(weigh(rgb, conversion.to_codes[0]), rounding)
    if conversion.chroma_420:
        extra = CHROMA_BITS - conversion.bits
        fine = [whole(weigh(rgb, np.multiply(row, 2**extra)), 0) for row in conversion.to_codes[1:]]
        others = [(subsample(plane, conversion.chroma_420) + (8 << extra)) >> (extra + 4) for plane in fine]
    else:
        others = [whole(weigh(rgb, row), 0.5) for row in conversion.to_codes[1:]]
    return [
        *(plane + zero for plane, zero in zip([first, *others], conversion.zero_codes, strict=True)),
        *alphas,
    ], levels
