"""The show's hues, in Oklab."""

from collections.abc import Sequence

import numpy as np

from render_farm.core.arrays import F64, Array
from render_farm.exact.colour import Rgb, linear_to_oklab
from render_farm.exact.maths import PI, TAU, atan2, sin_cos
from render_farm.scene.colours import parse_colour

Oklab = tuple[float, float, float]

SHELL_JITTER_RAD = 7 * PI / 180
SPARK_JITTER_RAD = 3 * PI / 180


def to_oklab(rec709: Rgb) -> Oklab:
    lightness, a, b = linear_to_oklab(rec709).tolist()
    return lightness, a, b


MAGNESIUM = to_oklab(parse_colour("#f4f8ff"))
WARM_WHITE = to_oklab(parse_colour("#ffcf9c"))
COMET = to_oklab(parse_colour("#fff2e0"))
SILVER = to_oklab(parse_colour("#dfe8ff"))
GOLD = to_oklab(parse_colour("#ffb347"))
SMOKE_REC709 = parse_colour("#0a0b10")


def sorted_hues(palette: Sequence[Rgb]) -> list[Oklab]:
    """Cool to warm, by hue angle, so that neighbours in the list are neighbours in colour."""
    return sorted(map(to_oklab, palette), key=lambda hue: (atan2(hue[2], hue[1]) % TAU, hue))


def sweep_index(step: int, count: int) -> int:
    """0, 1, 2, 3, 2, 1, 0, 1, ... for four hues."""
    return count - 1 - abs(step % max(1, 2 * count - 2) - (count - 1))


def turned(oklab: Array, angle_rad: Array, saturation: float = 1.0) -> F64:
    """Colours (3, n) with their hues turned and their chroma scaled."""
    sine, cosine = sin_cos(angle_rad)
    lightness, a, b = oklab
    chroma = (a * cosine - b * sine) * saturation, (a * sine + b * cosine) * saturation
    return np.stack(np.broadcast_arrays(lightness, *chroma))
