"""Synthesises the sounds of shells from pulses and noise, with sums and products only, so every CPU agrees.

A report in the open air is one pressure pulse a few milliseconds long, its reflection off the ground, and then its
echoes, which come ever denser and duller until they are a rumble. Every voice here is built of those parts.
"""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from render_farm.core.arrays import F32, F64, Array
from render_farm.exact.hashes import uniform3
from render_farm.exact.maths import TAU, exp, log, sin
from render_farm.layers.fireworks.sound.events import EventKind
from render_farm.sound.track import SAMPLE_RATE, sample_at

VARIANTS = 6
TEXTURE_S = 4.0

# Octaves from 16 kHz down to 31 Hz, as the widths of the box filters that part them.
_OCTAVE_WIDTHS = tuple(1 << octave for octave in range(11))


class Voice(NamedTuple):
    """`direct` comes from one place. `diffuse`, (2, n), comes from all round."""

    direct: F32
    diffuse: F32


def smoothed(samples: Array, width: int) -> F64:
    """A low pass of two box filters, 6 dB down at about 21 kHz / `width`. It delays by `width` - 1 samples."""
    wide: F64 = samples.astype(np.float64)
    for _ in range(2 if width > 1 else 0):
        wide = wide.cumsum(axis=-1)
        wide[..., width:] -= wide[..., :-width].copy()
        wide *= 1 / width
    return wide


def _noise(seed: int, count: int) -> F64:
    """White, in two channels."""
    return 2 * uniform3(seed, np.arange(count), 0)[:2] - 1


def _decay(count: int, time_constant_s: float) -> F64:
    return np.full(count, exp(-1 / (time_constant_s * SAMPLE_RATE))).cumprod()


def _octave_noise(seed: int, count: int, levels: Sequence[float], decays_s: Sequence[float] = ()) -> F64:
    """Each octave, from the highest, has about that RMS level at first, and dies away at its own rate."""
    white, total = _noise(seed, count), np.zeros((2, count))
    for octave, level in enumerate(levels):
        width = _OCTAVE_WIDTHS[octave + 1]
        own = np.roll(white, octave * count // len(levels), axis=1)  # Bands of the same noise would comb each other.
        band = np.roll(smoothed(own, width // 2), width // 2, axis=1) - smoothed(own, width)
        total += band * (4 * level * np.sqrt(width)) * (_decay(count, decays_s[octave]) if decays_s else 1)
    return total


def _blast(positive_s: float) -> F64:
    """Friedlander's wave: a shock, a fall through zero at `positive_s`, and a longer suction."""
    phase = np.arange(sample_at(9 * positive_s) + 1) / (positive_s * SAMPLE_RATE)
    return (1 - phase) * exp(-phase)


def _add(samples: F64, at_s: float, wave: F64) -> None:
    part = samples[..., sample_at(at_s) : sample_at(at_s) + wave.shape[-1]]
    part += wave[..., : part.shape[-1]]


def _echoes(seed: int, count: int, report: F64, how_many: int, decay_s: float) -> F64:
    """Each is duller for its delay, and reaches one ear a little before the other."""
    echoes = np.zeros((2, count))
    report = np.pad(report, (0, 400))
    for when, side, strength in uniform3(seed, np.arange(how_many), 1).T.tolist():
        delay_s = 0.07 + 3 * decay_s * when * when
        dull = smoothed(report, round(6 + 70 * delay_s)) * (0.15 + strength * strength * strength)
        dull *= exp(-delay_s / decay_s)
        _add(echoes[0], delay_s + 0.004 * side, dull * (1 - side))
        _add(echoes[1], delay_s + 0.004 * (1 - side), dull * side)
    return echoes


def _rolling(seed: int, count: int) -> F64:
    """A level that wanders round 1 several times a second, as thunder's does."""
    steps = 0.45 + 1.1 * uniform3(seed, np.arange(count // 4000 + 3), 2)[0]
    return smoothed(np.repeat(steps, 4000), 2000)[4000 : 4000 + count]


def _break(seed: int) -> tuple[F64, F64]:
    length, bounce, _ = uniform3(seed, 0, 3).tolist()
    count, report = sample_at(4.0), np.zeros(sample_at(0.5))
    pulse = _blast(0.003 + 0.002 * length)
    _add(report, 0, pulse)
    _add(report, 0.005 + 0.006 * bounce, 0.6 * smoothed(pulse, 6))
    body = 0.012, 0.03, 0.05, 0.07, 0.09, 0.11, 0.14, 0.19, 0.2, 0.08
    report += _octave_noise(seed, len(report), body, np.linspace(0.008, 0.075, 10).tolist())[0]
    rumble = 0.0004, 0.002, 0.006, 0.012, 0.02, 0.03, 0.045, 0.07, 0.075, 0.03
    tail = _octave_noise(seed + 1, count, rumble, (0.07, 0.11, 0.17, 0.25, 0.33, 0.42, 0.52, 0.62, 0.7, 0.7))
    tail *= (1 - _decay(count, 0.05)) * _rolling(seed, count)
    return np.pad(report, (0, count - len(report))), 0.6 * tail + 0.25 * _echoes(seed, count, report, 22, 0.6)


def _lift(seed: int) -> tuple[F64, F64]:
    """The charge thumps, and the mortar rings as a pipe that is closed at one end: at odd multiples of its note."""
    count, time_s = sample_at(1.6), np.arange(sample_at(0.35)) / SAMPLE_RATE
    note_hz = 105 + 50 * float(uniform3(seed, 0, 3)[0])
    turns = note_hz * (time_s + 0.008 * (1 - exp(-time_s / 0.02)))  # Hot gas starts it sharp.
    report = sum(level * sin(TAU * n * turns) * exp(-time_s * n / 0.04) for n, level in ((1, 0.7), (3, 0.3), (5, 0.12)))
    assert isinstance(report, np.ndarray)
    _add(report, 0, 0.7 * smoothed(_blast(0.003), 12))
    puff = 0.003, 0.01, 0.025, 0.04, 0.06, 0.08, 0.1, 0.1, 0.08
    report += _octave_noise(seed, len(report), puff, [0.035] * 9)[0]
    rumble = 0, 0, 0.002, 0.005, 0.01, 0.02, 0.03, 0.04, 0.03
    tail = _octave_noise(seed + 1, count, rumble, np.linspace(0.08, 0.3, 9).tolist()) * (1 - _decay(count, 0.04))
    return np.pad(report, (0, count - len(report))), tail + 0.2 * _echoes(seed, count, report, 8, 0.3)


def _crackle(seed: int) -> tuple[F64, F64]:
    """Stars go off one by one across the burst: many faint, a few loud."""
    count, pop_count = sample_at(TEXTURE_S), round(220 * TEXTURE_S)
    pops, air = np.zeros((2, count)), _octave_noise(seed, count, (0.02, 0.04, 0.05, 0.04, 0.02, 0.008))
    when, side, strength = uniform3(seed, np.arange(pop_count), 1)
    levels = np.minimum(0.1 * exp(-0.6 * log(1 - strength)), 1.0)
    ring, lengths_s = _decay(sample_at(0.04), 0.006), 0.00006 + 0.0002 * uniform3(seed, np.arange(pop_count), 2)[0]
    for at_s, right, level, length_s in zip(when * (TEXTURE_S - 0.05), side, levels, lengths_s, strict=True):
        pop = air[:, sample_at(at_s) :][:, : len(ring)] * ring
        _add(pop, 0, _blast(length_s) * np.sqrt([[1 - right], [right]]))
        _add(pops, at_s, level * pop)
    return (pops[0] + pops[1]) * 0.6, (pops - pops[::-1]) * 0.3 + 0.02 * air


def _hiss(seed: int) -> tuple[F64, F64]:
    """Burning powder: bright noise that sputters."""
    count = sample_at(TEXTURE_S)
    noise = _octave_noise(seed, count, (0.03, 0.09, 0.1, 0.05, 0.02))
    sputter = smoothed(np.repeat(uniform3(seed, np.arange(count // 240), 1)[0], 240), 96)
    noise *= 0.3 + 2 * sputter * sputter * sputter
    return noise[0], 0.4 * np.stack([noise[1], -noise[1]])


# How each is made, its peak, and how hard it is driven. A recorder rounds a shock off, or the rest would go unheard.
_VOICES = {
    "lift": (_lift, 0.3, 1.5),
    "break": (_break, 0.7, 3.5),
    "crackle": (_crackle, 0.35, 3.0),
    "hiss": (_hiss, 0.04, 0.5),
}


@functools.cache
def synthesised(kind: EventKind, variant: int) -> Voice:
    make, peak, drive = _VOICES[kind]
    direct, diffuse = make(16 * variant + 4 * list(_VOICES).index(kind))
    ending = np.minimum(1, np.arange(len(direct))[::-1] / (0.2 * SAMPLE_RATE)) if kind in ("lift", "break") else 1
    driven = (part * (drive / np.abs(direct).max()) * ending for part in (direct, diffuse))
    gain = peak * np.sqrt(1 + drive * drive) / drive
    return Voice(*((gain * part / np.sqrt(1 + part * part)).astype(np.float32) for part in driven))
