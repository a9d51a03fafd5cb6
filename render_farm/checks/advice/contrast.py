"""Whether a layer stands out from what is under it."""

from collections.abc import Callable, Iterator

import numpy as np

from render_farm.checks.advice.advisory import Advisory, advisory
from render_farm.checks.perception.viewer import encoded, luma
from render_farm.core.arrays import F16, F32
from render_farm.scene.keyframes import ValuePath

_LEAST_SEPARATION = 0.05
# Of the layer's own greatest alpha. Under it, a float16 pixel no longer says what colour it has.
_LEGIBLE_ALPHA = 0.1


def contrast_advice(path: ValuePath, alone: F16, ground: Callable[[], F32], blend: str | None) -> Iterator[Advisory]:
    """`alone` is the layer over nothing, and `ground` gives the screen without it. One pixel that stands out passes."""
    alpha = alone[..., 3].astype(np.float32)
    if not (inked := np.nonzero(alpha > max(_LEGIBLE_ALPHA * alpha.max(), 1e-3)))[0].size:
        return
    colours = encoded(alone[inked][:, :3] / alpha[inked][:, None])
    if blend in ("lighter", "screen"):
        separation, fix = luma(colours).max(), "use a lighter colour, since this blend only adds light"
    else:
        under = ground()[inked]
        change = (colours * under if blend == "multiply" else colours) - under
        separation, fix = np.sqrt((change * change).mean(axis=1).max()), "change its colour, or the one behind it"
    if separation < _LEAST_SEPARATION:
        message = f"it differs from what is behind it by at most {separation:.3f}, under {_LEAST_SEPARATION}"
        yield advisory("low-contrast-layer", path, message, fix)
