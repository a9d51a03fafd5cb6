"""Drum and bass patterns at a known tempo."""

import numpy as np

RATE = 48000


def song(tempo, first_s, length_s, drop_beat, *, style="house", speeds_up=0.0):
    """Quiet until `drop_beat`, with hats between the beats."""
    noise, samples = np.random.default_rng(1), np.zeros(int((length_s + 2) * RATE))
    t = np.arange(RATE // 2) / RATE
    kick = np.sin(2 * np.pi * (50 * t + 3 * (1 - np.exp(-t / 0.02)))) * np.exp(-t / 0.1)
    snare = noise.normal(size=len(t)) * np.exp(-t / 0.05) * 0.3 + np.sin(2 * np.pi * 190 * t) * np.exp(-t / 0.05) * 0.4
    hat = np.diff(noise.normal(size=len(t) + 2), 2) * np.exp(-t / 0.015) * 0.05
    for half in range(int((length_s - first_s) * tempo / 30)):
        beat, is_off = divmod(half, 2)
        at = int((first_s + half * 30 / tempo * (1 - speeds_up * half / 100)) * RATE)
        note = sum(np.sin(2 * np.pi * n * (55, 65, 49, 73)[beat // 4 % 4] * t) / n for n in (1, 2, 3, 5, 8))
        hit = hat.copy()
        if not is_off:
            hit += kick * (style == "house" or beat % 2 == 0) + snare * (beat % 2)
        elif beat >= drop_beat:
            hit += 0.2 * note * np.minimum(t / 0.005, 1) * np.exp(-t / 0.1)
        samples[at : at + len(t)] += hit * (0.5 if beat >= drop_beat else 0.12)
    return samples[: int(length_s * RATE)]
