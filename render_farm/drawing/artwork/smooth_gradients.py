"""Gives back the levels that 8 bits took from a slow gradient, whose steps would show as bands in HDR."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from render_farm.core.arrays import F32, Array
from render_farm.core.host import core_count
from render_farm.drawing.artwork.ink import grown, largest_channel

_BLOCK = 8  # Texels a side.
_STRIP_ROWS = 16
_BLURS = 12  # Of the blocks' means. Together they span steps some 50 texels wide.


def with_smooth_gradients(rgba: Array) -> Array:
    """From bytes with straight alpha: premultiplied floats, or those bytes if nothing in them is a slow gradient.

    No value moves by more than half a step, so a flat colour away from gradients stays exactly what it was.
    """
    height, width, _ = rgba.shape
    padded = np.pad(rgba, ((0, -height % _BLOCK), (0, -width % _BLOCK), (0, 0)), "edge")
    lows, highs = _of_blocks(padded, np.minimum, np.uint8), _of_blocks(padded, np.maximum, np.uint8)
    means: F32 = (_of_blocks(padded, np.add, np.uint16) / (_BLOCK * _BLOCK)).astype(np.float32)
    ranges = largest_channel(highs - lows)
    is_slow = ranges <= 2
    for axis in (0, 1) * _BLURS:
        means = _blurred(means, is_slow, axis)
    is_changed = is_slow & (largest_channel(np.maximum(means - lows, highs - means)) > 1e-3)
    if not is_changed.any():
        return rgba
    is_used, smooth = is_changed & ~grown(~is_slow, 1), np.empty(rgba.shape, np.float32)

    def smooth_rows(top: int) -> None:
        """Few enough to stay in the CPU's cache."""
        rows = np.arange(top, min(top + _STRIP_ROWS, height))
        own, strip = rgba[top : top + _STRIP_ROWS], smooth[top : top + _STRIP_ROWS]
        np.subtract(_enlarged(_enlarged(means, rows, 0), np.arange(width), 1), own, out=strip)
        strip.clip(-0.5, 0.5, out=strip)[~is_used[rows // _BLOCK].repeat(_BLOCK, 1)[:, :width]] = 0
        strip += own
        strip /= 255
        for channel in range(3):
            strip[..., channel] *= strip[..., 3]

    with ThreadPoolExecutor(core_count()) as pool:
        list(pool.map(smooth_rows, range(0, height, _STRIP_ROWS)))
    smooth.flags.writeable = False
    return smooth


def _of_blocks(rgba: Array, combine: np.ufunc, kind: type) -> Array:
    rows = combine.reduce(rgba.reshape(-1, _BLOCK, rgba.shape[1], 4), 1, kind)
    return np.asarray(combine.reduce(rows.reshape(len(rows), -1, _BLOCK, 4), 2, kind))


def _blurred(means: F32, is_slow: Array, axis: int) -> F32:
    """Evens out neighbours that are a step or two apart. Nothing flows across an edge."""
    means, is_slow = means.swapaxes(0, axis).copy(), is_slow.swapaxes(0, axis)
    steps = means[1:] - means[:-1]
    steps *= (is_slow[1:] & is_slow[:-1] & (largest_channel(np.abs(steps)) <= 2.5))[..., None] * np.float32(0.25)
    means[:-1] += steps
    means[1:] -= steps
    return means.swapaxes(0, axis)


def _enlarged(means: F32, texels: Array, axis: int) -> F32:
    places = ((texels + 0.5) / _BLOCK - 0.5).clip(0)
    below = means.take(places.astype(np.intp), axis)
    above = means.take(places.astype(np.intp) + 1, axis, mode="clip")
    above -= below
    shares = (places - np.floor(places)).astype(np.float32)
    above *= shares.repeat(4).reshape(-1, 4) if axis else shares[:, None, None]  # NumPy is slow along short axes.
    above += below
    return above
