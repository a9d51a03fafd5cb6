"""Finds a track's tempo, first beat and strongest moments. It is a measurement, so it is never a step of a render."""

from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np

from render_farm.core.arrays import F32, F64, Array
from render_farm.core.errors import InputError
from render_farm.sound.recording import Recording
from render_farm.sound.track import SAMPLE_RATE, between, sample_at

MAX_TRACK_S = 10 * 60
MIN_TRACK_S = 4

_HOP, _WINDOW = 256, 1024
_HOP_S = _HOP / SAMPLE_RATE
_LEAST_RISE_DB = 1.5
_USUAL_TEMPO, _TEMPO_SPREAD_OCTAVES = 125.0, 1.5
_STEADY = 0.75  # The share of a track's stretches that must fit the grid.


class Accent(NamedTuple):
    """A beat on which the music gets louder."""

    time_s: float
    beat: int
    rise_db: float


class Beats(NamedTuple):
    """Times are from the start of what was listened to. `moments` has the strongest first."""

    tempo: float
    first_beat_s: float
    is_steady: bool
    duration_s: float
    moments: list[Accent]


def find_beats(
    path: Path | str,
    *,
    offset_s: Fraction = Fraction(0),
    duration_s: Fraction | None = None,
    near_tempo: float | None = None,
    count: int = 5,
) -> Beats:
    """librosa hears the onsets and the rough tempo. A grid is then fitted to the whole track, lest it drift."""
    samples = _mono(Path(path), offset_s, duration_s)
    if not samples.any():
        raise InputError(f"{path} is silent")
    onsets, heard_tempo = _listen(samples)
    tempo, phase_s = _fitted_grid(onsets, near_tempo or heard_tempo)
    period_s = 60 / tempo
    phase_s += _attack_offset_s(samples, phase_s, period_s)
    # Beat 0 is the first that has music on it.
    sounding_s = int((np.abs(samples) > np.abs(samples).max() / 100).argmax()) / SAMPLE_RATE
    first_s = max(0.0, float(phase_s + np.ceil((sounding_s - 0.03 - phase_s) / period_s) * period_s))
    moments = _moments(samples, onsets, first_s, period_s, count)
    return Beats(tempo, round(first_s, 3), _is_steady(onsets, tempo), len(samples) / SAMPLE_RATE, moments)


def _mono(path: Path, offset_s: Fraction, duration_s: Fraction | None) -> F32:
    if offset_s < 0:
        raise InputError("the offset should not be negative")
    wanted = sample_at(min(duration_s or MAX_TRACK_S + 1, MAX_TRACK_S + 1))
    blocks = between(Recording(str(path), "", path).blocks(sample_at(offset_s)), 0, wanted)
    samples = np.concatenate([np.zeros(0, np.float32), *(block.mean(axis=0) for block in blocks)])
    if len(samples) > MAX_TRACK_S * SAMPLE_RATE:
        raise InputError(f"{path} lasts over {MAX_TRACK_S // 60} minutes: choose a part with --offset and --duration")
    if len(samples) < MIN_TRACK_S * SAMPLE_RATE:
        raise InputError(f"{path} gives {len(samples) / SAMPLE_RATE:.1f} s of sound, and a tempo needs {MIN_TRACK_S}")
    return samples


def _listen(samples: F32) -> tuple[F64, float]:
    """The strength of the onsets in each hop, above their surroundings, and the likeliest tempo."""
    try:
        from librosa import autocorrelate
        from librosa.feature.rhythm import tempo as likeliest_tempo
        from librosa.onset import onset_strength
    except ImportError:
        raise InputError("finding beats needs an extra: pip install 'render-farm[beats]'") from None
    strength = onset_strength(y=samples, sr=SAMPLE_RATE, n_fft=_WINDOW, hop_length=_HOP, n_mels=40, fmax=8000)
    coarse = strength[: len(strength) // 2 * 2].reshape(-1, 2).mean(axis=1)
    (tempo,) = likeliest_tempo(onset_envelope=coarse, sr=SAMPLE_RATE, hop_length=2 * _HOP)
    onsets = np.maximum(strength - np.convolve(strength, np.ones(41) / 41, "same"), 0)[: len(samples) // _HOP]
    return onsets, _metrical_tempo(autocorrelate(onsets - onsets.mean()), float(tempo))


def _metrical_tempo(autocorrelation: F64, heard: float) -> float:
    """A tracker may hear a half or two thirds of the tempo. The true one repeats over two, four and eight beats too."""
    lags = np.arange(len(autocorrelation))
    likeness = np.convolve(autocorrelation / (len(lags) - lags), [1, 2, 1], "same")[: len(lags) // 2]

    def score(tempo: float) -> float:
        at = 60 / tempo / _HOP_S * np.array([1, 2, 4, 8, 16])
        repeats = np.interp(at[at < len(likeness)], lags[: len(likeness)], likeness).mean()
        return float(repeats * np.exp(-0.5 * (np.log2(tempo / _USUAL_TEMPO) / _TEMPO_SPREAD_OCTAVES) ** 2))

    near = heard * np.outer([1, 1 / 2, 2, 2 / 3, 3 / 2, 3 / 4, 4 / 3], 1 + np.arange(-0.03, 0.03, 0.0005)).ravel()
    return float(max(near[(near >= 50) & (near <= 220)], key=score))


def _folded(onsets: F64, tempo: float, bins: int) -> F64:
    """The onsets of all beats laid over one, and blurred a little."""
    places = (np.arange(len(onsets)) * (_HOP_S * tempo / 60) % 1 * bins).astype(np.intp)
    means = np.bincount(places, onsets, bins) / np.maximum(np.bincount(places, minlength=bins), 1)
    return (np.roll(means, 1) + 2 * means + np.roll(means, -1)) / 4


def _fitted_grid(onsets: F64, rough: float) -> tuple[float, float]:
    """The tempo near `rough` whose beats gather the most onsets, and the time of one of them."""

    def fit(tempo: float) -> float:
        return float(_folded(onsets, tempo, 64).max())

    # Each step moves the track's last beat by under a hundredth of a beat.
    beats = len(onsets) * _HOP_S * rough / 60
    coarse = max(rough * (1 + np.arange(-0.05, 0.05, 0.1 / beats)), key=fit)
    tempo = float(max(coarse * (1 + np.arange(-0.15, 0.15, 0.005) / beats), key=fit))
    # Most music is made at a whole tempo.
    drift_s = abs(round(tempo) / tempo - 1) * len(onsets) * _HOP_S
    tempo = float(round(tempo)) if drift_s < 3 * _HOP_S else round(tempo, 3)
    return tempo, (int(_folded(onsets, tempo, 64).argmax()) + 0.5) / 64 * 60 / tempo


def _attack_offset_s(samples: F32, phase_s: float, period_s: float) -> float:
    """A spectrum hears an onset late and vaguely. The mean power round all beats shows where they start."""
    step, before, after = SAMPLE_RATE // 1000, 50, 20
    power = np.square(np.diff(samples[: len(samples) // step * step], prepend=0)).reshape(-1, step).mean(axis=1)
    beats_ms = np.rint(np.arange(phase_s, len(samples) / SAMPLE_RATE, period_s) * 1000).astype(np.intp)
    around = np.pad(power, (before, after + 2))[beats_ms[:, None] + np.arange(before + after)].mean(axis=0)
    return (int(np.diff(around).argmax()) + 1 - before) / 1000


def _is_steady(onsets: F64, tempo: float) -> bool:
    """Whether most stretches of eight beats have their onsets where the whole track has them."""
    whole, length = _folded(onsets, tempo, 32), round(8 * 60 / tempo / _HOP_S)
    agrees = []
    for start in range(0, max(len(onsets) - length, 0) + 1, length):
        if (part := onsets[start : start + length]).mean() > onsets.mean() / 4:
            places = (np.arange(start, start + len(part)) * (_HOP_S * tempo / 60) % 1 * 32).astype(np.intp)
            folded = np.convolve(np.tile(np.bincount(places, part, 32), 3), [1, 2, 1], "same")[32:64]
            agrees.append(np.corrcoef(whole, folded)[0, 1] > 0.6)
    return bool(agrees and np.mean(agrees) >= _STEADY and whole.max() > 1.8 * whole.mean())


def _moments(samples: F32, onsets: F64, first_s: float, period_s: float, count: int) -> list[Accent]:
    """The beats after which the music is loudest for having just been quiet, four or more apart."""
    summed = np.concatenate(
        [[0], np.square(samples[: len(onsets) * _HOP], dtype=float).reshape(-1, _HOP).mean(1).cumsum()]
    )
    times_s = np.arange(first_s, len(onsets) * _HOP_S - 2 * period_s, period_s)
    floor = summed[-1] / len(onsets) / 100

    def level(start_s: Array, stop_s: Array) -> F64:
        start, stop = (np.clip(np.rint(t / _HOP_S).astype(np.intp), 0, len(onsets)) for t in (start_s, stop_s))
        power: F64 = (summed[stop] - summed[start]) / np.maximum(stop - start, 1) + floor
        return power

    # Over one beat for its timing, and over a bar for its weight.
    pairs = [(level(times_s, times_s + n * period_s), level(times_s - n * period_s, times_s)) for n in (1, 4)]
    rises_db = 10 * np.log10(pairs[1][0] / pairs[1][1])
    scores = sum(np.sqrt(after) - np.sqrt(before) for after, before in pairs)
    moments: list[Accent] = []
    for beat in np.argsort(-np.asarray(scores), kind="stable").tolist():
        is_apart = all(abs(beat - moment.beat) >= 4 for moment in moments)
        if len(moments) < count and beat >= 4 and rises_db[beat] >= _LEAST_RISE_DB and is_apart:
            moments.append(Accent(round(float(times_s[beat]), 3), beat, round(float(rises_db[beat]), 1)))
    return moments
