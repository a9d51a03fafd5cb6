"""Small fixed Nights that run every kernel of the pass, for the canary."""

from dataclasses import replace

import numpy as np

from render_farm.core.picture import Size
from render_farm.drawing.night import (
    HEADS,
    LAMP,
    SMOKE,
    STAR,
    TAILS,
    Night,
    Shore,
    Waves,
    level_view,
    records,
)
from render_farm.exact.hashes import uniform3

_COUNT = 24


def sample_nights(size: Size) -> list[Night]:
    velocity, light = (uniform3(1, np.arange(_COUNT), purpose).T for purpose in (0, 1))
    stars = records(
        STAR, _COUNT, origin_m=(0, 130, 0), velocity=300 * velocity - 150, life_s=3, light=400 * light, drag=2
    )
    run = {"stars": _COUNT, "clock_s": 1.5, "gravity": 9.8, "ignite_s": 0.2}
    heads = records(
        HEADS, 1, **run, parts=4, radius_m=1, second_at=9, third_at=9, fade_s=1, flame_s=0.2, flame_share=0.2
    )
    cooling = {"hot": (9, 5, 1), "cold": (9, 2, 0), "life_s": 1, "unevenness": 3, "glitter": 0.1}
    tails = records(TAILS, 1, **run, **cooling, parts=40, step=1 / 80, span_s=3, spacing=0.5, scatter=5, drag=5)
    roofs = (uniform3(2, np.arange(64), 0).T * (90, 120, 50)).astype(np.float32)
    whole = Night(
        level_view(size, 0.8),
        stars,
        heads,
        heads,
        tails,
        tails,
        records(SMOKE, 1, **run, parts=8, stride=1, amount=0.5, life_s=9, radius_m=1),
        records(LAMP, 1, place_m=(0, 130, 0), radius_m=60, light=(9000, 5000, 3000)),
        time_s=1.3,
        wind=(3.0, 0.0, 0.5),
        smoke_density=1.0,
        haze=1.0,
        sky=(0.004, 0.005, 0.01),
        shore=Shore(np.concatenate([roofs, np.ones((64, 1), np.float32)], axis=1), 40.0, 120.0, 0.004),
        water=Waves(),
    )
    return [whole, replace(whole, sky=None, illumination=1.0, is_sdr=True, view=level_view(size, 0.9))]
