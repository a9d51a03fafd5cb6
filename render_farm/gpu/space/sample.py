"""The drawing by which the canary tries this pass."""

import numpy as np

from render_farm.drawing.particles.batch import EMITTER, POSE, Emission, Forces, ParticleBatch
from render_farm.drawing.space import RAMP_STEPS, Batch, Instances, Lamp, Space, StageLighting, Style, View
from render_farm.exact.hashes import uniform3

_RAMP = np.tile(np.array([0.6, 0.4, 0.3, 0.5, 0.2, 0.1, 0.7, 1], np.float32), (RAMP_STEPS + 1, 1))


def _particles(style: Style) -> ParticleBatch:
    """Forty of them, ten ticks after a burst, under every force."""
    emitter = np.zeros((), EMITTER)
    for number, name in enumerate(EMITTER.names or ()):
        if emitter[name].dtype == np.float32:
            emitter[name] = 0.25 + 0.5 * uniform3(3, number, 0)[: emitter[name].size].reshape(emitter[name].shape)
    emitter["speed"], emitter["ticks_per_point"] = (2, 30), 1
    emission = Emission(emitter, lambda ticks: np.zeros(len(ticks), POSE), 40, Forces(6, True, True, True, True), 6)
    return ParticleBatch(style, emission, 11, 0.5, np.array([0] + [40] * 11), 40, np.zeros((), POSE), np.zeros((2, 3)))


def sample_space() -> Space:
    styles = (Style("cube", _RAMP), Style("sphere", _RAMP), Style("stretched", _RAMP, is_additive=False, noise=0.8))
    batches: list[Batch] = [Instances(Style("cube", _RAMP, (40, 1, 40), grid_m=1), np.array([[0], [-3], [0]]))]
    for number, style in enumerate(styles):
        places, others = (uniform3(number, np.arange(12), stream) for stream in (0, 1))
        batches.append(Instances(style, 5 * places - 2.5, others[0], 6 * others[1], reach=others / 4))
    for number, style in enumerate(Style(form, _RAMP, is_additive=False) for form in ("flake", "smoke", "flame")):
        batches.append(Instances(style, 4 * uniform3(number, np.arange(3), 2) - 2, 2.0, number + 0.5))
    batches += [_particles(Style("point", _RAMP)), _particles(styles[0])]
    lighting = StageLighting((0.6, 0.8, 0.0), (1.5, 1.4, 1.3), (0.1, 0.1, 0.2), [Lamp((0, 0, 0), (2, 1, 0))])
    return Space(
        View((0, 3, 8), (0, 0, 0), 0.8, 0.3, 6.0), lighting, batches, (0.01, 0.02, 0.04), 20.0, 0.5, has_knee=True
    )
