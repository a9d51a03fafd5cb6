"""Arrays in and out of PyAV's frames, without its colour conversion, which ignores tags."""

from typing import Any

import numpy as np
from av.video.frame import VideoFrame

from render_farm.core.arrays import Array
from render_farm.delivery.colour.signal import Signal


def plane_rows(frame: VideoFrame, index: int, dtype: str, channels: int = 1) -> Array:
    """A view of one plane, of shape (height, width * channels), without its rows' padding."""
    plane = frame.planes[index]
    rows = np.frombuffer(memoryview(plane), dtype, plane.height * plane.line_size // np.dtype(dtype).itemsize)
    return rows.reshape(plane.height, -1)[:, : plane.width * channels]


def tag(frame_or_context: Any, signal: Signal) -> None:
    for name, value in signal.tags._asdict().items():
        setattr(frame_or_context, name, value)
