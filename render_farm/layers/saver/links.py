"""Which entities of a layer are joined by lines."""

from typing import NamedTuple

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.exact.maths import hypot
from render_farm.layers.saver.model.motions import Travel
from render_farm.layers.saver.model.spec import LayerSpec, Links
from render_farm.layers.saver.model.values import round_half_up
from render_farm.layers.saver.viewport import Viewport

_STRIDE_SHARE = 0.381966


class LinkEdges(NamedTuple):
    """In painting order. Each runs from its first entity along an offset, which may cross the viewport's edge."""

    first: Array
    second: Array
    offset_x: F64
    offset_y: F64
    length: F64


def link_edges(layer: LayerSpec, links: Links, x: F64, y: F64, viewport: Viewport) -> LinkEdges:
    wraps = layer.wrap and isinstance(layer.motion, Travel)

    def measure(first: Array, second: Array) -> LinkEdges:
        offset_x, offset_y = x[second] - x[first], y[second] - y[first]
        if wraps:
            offset_x, offset_y = _nearest_image(offset_x, viewport.width), _nearest_image(offset_y, viewport.height)
        return LinkEdges(first, second, offset_x, offset_y, hypot(offset_x, offset_y))

    count = len(x)
    index = np.arange(count)
    if links.mode == "chain":
        first = index if links.closed and count > 2 else index[:-1]
        return measure(first, (first + 1) % count)
    limit = (links.max_dist or np.inf) * viewport.unit
    if links.mode == "random":
        stride = max(1, round_half_up(_STRIDE_SHARE * count))
        partners = (index[:, None] + stride * np.arange(1, links.k + 1)) % count
        first, rank = np.nonzero((partners != index[:, None]) & (measure(index[:, None], partners).length <= limit))
        second = partners[first, rank]
    else:
        distance = measure(index[:, None], index).length
        distance[index, index] = np.nan
        first, second = np.nonzero(distance <= limit)
        order = np.lexsort((distance[first, second], first))
        nearest = order[np.arange(len(first)) - np.searchsorted(first, first) < links.k]
        first, second = first[nearest], second[nearest]
    lower, higher = np.minimum(first, second), np.maximum(first, second)
    once = np.sort(np.unique(lower * count + higher, return_index=True)[1], kind="stable")
    return measure(lower[once], higher[once])


def _nearest_image(offset: F64, extent: float) -> F64:
    return np.where(abs(offset) > extent / 2, offset - np.copysign(extent, offset), offset)
