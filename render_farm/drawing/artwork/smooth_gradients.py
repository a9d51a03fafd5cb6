"""Gives back the levels that 8 bits took from a slow gradient, whose steps would show as bands in HDR."""

import numpy as np

from render_farm.core.arrays import F32, Array
from render_farm.drawing.artwork.ink import grown, largest_channel

_BLOCK = 8  # Texels a side.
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
    smooth = _enlarged(_enlarged(means, 0), 1)[:height, :width]
    is_used = (is_changed & ~grown(~is_slow, 1)).repeat(_BLOCK, 0).repeat(_BLOCK, 1)[:height, :width, None]
    smooth -= rgba
    smooth = smooth.clip(-0.5, 0.5, out=smooth) * is_used + rgba
    smooth /= 255
    smooth[..., :3] *= smooth[..., 3:]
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


def _enlarged(means: F32, axis: int) -> F32:
    places = ((np.arange(means.shape[axis] * _BLOCK) + 0.5) / _BLOCK - 0.5).clip(0)
    below = means.take(places.astype(np.intp), axis)
    above = means.take(places.astype(np.intp) + 1, axis, mode="clip")
    above -= below
    above *= (places - np.floor(places)).astype(np.float32).reshape(-1, *[1] * (2 - axis))
    above += below
    return above
