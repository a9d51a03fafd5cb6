"""Integrated loudness, to ITU-R BS.1770."""

from collections.abc import Iterable
from fractions import Fraction

import av
import numpy as np

from render_farm.core.arrays import F32
from render_farm.exact.maths import log
from render_farm.sound.track import SAMPLE_RATE, amplitude, regrouped

# K-weighting at 48 kHz, from the standard's tables 1 and 2: the head's shelf, then a high pass.
_K_WEIGHTING = (
    "b0=1.53512485958697:b1=-2.69169618940638:b2=1.19839281085285:a0=1:a1=-1.69065929318241:a2=0.73248077421585",
    "b0=1:b1=-2:b2=1:a0=1:a1=-1.99004745483398:a2=0.99007225036621",
)
_OFFSET_LU = -0.691
_ABSOLUTE_GATE_LUFS, _RELATIVE_GATE = -70.0, 0.1
_STEP, _STEPS_IN_WINDOW = SAMPLE_RATE // 10, 4


def integrated_lufs(blocks: Iterable[F32]) -> float | None:
    """None for silence. A sound too short for the standard's 400 ms window is measured whole."""
    graph = av.filter.Graph()
    source = graph.add_abuffer(
        sample_rate=SAMPLE_RATE, format="dblp", layout="stereo", time_base=Fraction(1, SAMPLE_RATE)
    )
    stages = (graph.add("biquad", f"{stage}:precision=f64") for stage in _K_WEIGHTING)
    graph.link_nodes(source, *stages, graph.add("abuffersink")).configure()
    powers, last_length = [], _STEP
    for block in regrouped(blocks, _STEP):
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(block, np.float64), "dblp", "stereo")
        frame.sample_rate, last_length = SAMPLE_RATE, frame.samples
        graph.push(frame)
        weighted = graph.pull().to_ndarray()
        powers.append(float((weighted * weighted).sum()) / last_length)
    steps = np.array(powers[:-1] if last_length < _STEP and len(powers) > 1 else powers or [0.0])
    windows = np.lib.stride_tricks.sliding_window_view(steps, min(_STEPS_IN_WINDOW, len(steps))).mean(axis=1)
    windows = windows[windows > amplitude(2 * (_ABSOLUTE_GATE_LUFS - _OFFSET_LU))]
    if not len(windows):
        return None
    return float(_OFFSET_LU + 10 * log(windows[windows > _RELATIVE_GATE * windows.mean()].mean()) / log(10.0))
