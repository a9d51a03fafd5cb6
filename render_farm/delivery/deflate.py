"""zlib streams by ISA-L, which is several times as fast as zlib."""

from collections.abc import Iterable

import numpy as np
from isal import isal_zlib

from render_farm.core.arrays import Array

# If ISA-L's fast loop starts a stream, its choice of matches depends on an address in memory. It leaves a piece this
# short to its plain loop, and then the same input gives the same bytes.
_LEAD_BYTES = 8


def deflate(parts: Iterable[Array]) -> bytes:
    """One stream of contiguous arrays of bytes. Each is used up before the next is taken."""
    deflater = isal_zlib.compressobj(1)
    deflated: list[bytes] = []
    for part in parts:
        data = part.reshape(-1).data
        if not deflated:
            deflated += [deflater.compress(data[:_LEAD_BYTES]), deflater.flush(isal_zlib.Z_SYNC_FLUSH)]
            data = data[_LEAD_BYTES:]
        deflated.append(deflater.compress(data))
    return b"".join([*deflated, deflater.flush()])


def inflate(deflated: bytes, dtype: str) -> Array:
    return np.frombuffer(isal_zlib.decompress(deflated), dtype)
