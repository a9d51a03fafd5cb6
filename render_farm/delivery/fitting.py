"""Finds the best file that is within a limit on its size."""

import math
from collections.abc import Callable, Sequence

from render_farm.core.errors import InputError
from render_farm.exact.maths import log

# About how many times as large a file is at the finest rate as at the coarsest. Only the second guess rests on it.
_USUAL_SPAN = 25


def best_that_fits(rates: Sequence[str], encode: Callable[[str], bytes], max_bytes: int, name: object) -> bytes:
    """`rates` run from the finest. Sizes fall about geometrically along them, so three or four tries are enough."""
    too_fine, fitting, best = -1, len(rates), None
    index, slope = len(rates) // 2, float(log(float(_USUAL_SPAN))) / len(rates)
    last: tuple[int, float] | None = None
    while fitting - too_fine > 1:
        file = encode(rates[index])
        if len(file) <= max_bytes:
            fitting, best = index, file
        else:
            too_fine = index
        excess = float(log(len(file) / max_bytes))
        if last and (seen := (last[1] - excess) / (index - last[0])) > 0:
            slope = seen
        last, index = (index, excess), min(max(index + math.ceil(excess / slope), too_fine + 1), fitting - 1)
    if best is None:
        raise InputError(
            f"{name} cannot be made to fit {max_bytes:,} bytes: the least that is worth watching takes {len(file):,}. "
            "Allow more, or lower the size, the frame rate or the duration"
        )
    return best
