"""Randomness with an address, and digests of content."""

from collections.abc import Iterable

import numpy as np
import xxhash

from render_farm.core.arrays import F64, U32, Array

# 2^32 over the golden ratio: a stride that spreads consecutive numbers evenly over 32 bits.
GOLDEN_RATIO_32 = 0x9E3779B9

_WORD = 0xFFFFFFFF


def pcg3d(x: int | Array, y: int | Array, z: int | Array) -> U32:
    """The pcg3d hash (Jarzynski and Olano, JCGT 9(3), 2020). Inputs broadcast and wrap to 32 bits.

    The three output words run along a new first axis.
    """
    words = np.empty((3, *np.broadcast(x, y, z).shape), np.uint32)
    words[0], words[1], words[2] = (word & _WORD if isinstance(word, int) else word for word in (x, y, z))
    flat = words.reshape(3, -1)
    flat *= np.uint32(1664525)
    flat += np.uint32(1013904223)
    _mix(flat)
    flat ^= flat >> np.uint32(16)
    _mix(flat)
    return words


def _mix(words: U32) -> None:
    x, y, z = words
    x += y * z
    y += z * x
    z += x * y


def uniform3(seed: int | Array, index: int | Array, stream: int | Array) -> F64:
    """Three numbers in [0, 1), along a new first axis, for (seed, index, what they are for)."""
    return as_unit(pcg3d(seed, index, stream))


def as_unit(words: U32) -> F64:
    """Their top 24 bits as numbers in [0, 1), which float32 holds exactly."""
    return (words >> np.uint32(8)) * (1 / (1 << 24))


def digest(parts: Iterable[bytes | Array]) -> str:
    """XXH3-128, in hex, of the parts one after another. Arrays count as their bytes in row order."""
    state = xxhash.xxh3_128()
    for part in parts:
        state.update(part if isinstance(part, bytes) else np.ascontiguousarray(part).reshape(-1).view(np.uint8).data)
    return state.hexdigest()
