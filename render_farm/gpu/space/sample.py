"""The drawing by which the canary tries this pass."""

import numpy as np

from render_farm.drawing.space import RAMP_STEPS, Instances, Lamp, Lighting, Space, Style, View
from render_farm.exact.hashes import uniform3

_RAMP = np.tile(np.array([0.6, 0.4, 0.3, 0.5, 0.2, 0.1, 0.7, 1], np.float32), (RAMP_STEPS + 1, 1))


def sample_space() -> Space:
    styles = (Style("cube", _RAMP), Style("sphere", _RAMP), Style("stretched", _RAMP, is_additive=False, noise=0.8))
    batches = [Instances(Style("cube", _RAMP, (40, 1, 40), grid_m=1), np.array([[0], [-3], [0]]))]
    for number, style in enumerate(styles):
        places, others = (uniform3(number, np.arange(12), stream) for stream in (0, 1))
        batches.append(Instances(style, 5 * places - 2.5, others[0], 6 * others[1], reach=others / 4))
    lighting = Lighting((0.6, 0.8, 0.0), (1.5, 1.4, 1.3), (0.1, 0.1, 0.2), [Lamp((0, 0, 0), (2, 1, 0))])
    return Space(View((0, 3, 8), (0, 0, 0), 0.8), lighting, batches, (0.01, 0.02, 0.04), 20.0, 0.5, has_knee=True)
