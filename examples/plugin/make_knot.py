"""Writes knot.npz, the arrays that scene.toml draws: points that flow along a trefoil knot."""

from pathlib import Path

import numpy as np

from render_farm.plugin import maths, uniform3

STEPS, COUNT = 20, 900

# In one lap each point moves on to the place of the next in its lane, so the flow has no seam.
lane, place = np.divmod(np.arange(COUNT), 60)
phase, across, warmth = uniform3(1, lane, 0)
angle = maths.TAU * (place + phase + np.arange(STEPS + 1)[:, None] / STEPS) / 60
(sine, cosine), (sine2, cosine2) = maths.sin_cos(angle), maths.sin_cos(2 * angle)
positions = np.stack([sine + 2 * sine2, cosine - 2 * cosine2 + 0.4], axis=-1) * (0.11 + 0.03 * across)[:, None]
colors = np.stack([0.3 + 2.7 * warmth, 1.2 - 0.2 * warmth, 3 - 2.8 * warmth], axis=-1)
np.savez(Path(__file__).with_name("knot.npz"), positions=positions.astype("f2"), colors=colors.astype("f2"))
