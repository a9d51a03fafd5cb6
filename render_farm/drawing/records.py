"""NumPy records that are laid out as WGSL lays out structs."""

from typing import Any

import numpy as np


def record(**fields: str) -> np.dtype[Any]:
    """Of 32-bit scalars and vectors, as in `record(position="3f4", count="u4")`. It is padded to 16 bytes."""
    offsets, end = [], 0
    for kind in map(np.dtype, fields.values()):
        alignment = 16 if kind.itemsize == 12 else kind.itemsize
        offsets.append(-(-end // alignment) * alignment)
        end = offsets[-1] + kind.itemsize
    size_bytes = -(-end // 16) * 16
    return np.dtype(
        {"names": list(fields), "formats": list(fields.values()), "offsets": offsets, "itemsize": size_bytes}
    )
