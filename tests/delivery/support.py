"""Test pictures, and readers that we did not write."""

import json
import shutil
import subprocess

import numpy as np
import OpenEXR
import pytest


def outside(program, *arguments):
    if not shutil.which(program):
        pytest.skip(f"{program} is not on the PATH")
    done = subprocess.run([program, *map(str, arguments)], capture_output=True, check=True)
    assert done.stderr == b""
    return done.stdout


def ffmpeg(*arguments):
    return outside("ffmpeg", "-v", "error", "-y", *arguments)


def ffprobe(path, *arguments):
    shown = ("-show_streams", "-show_format", "-count_frames", *arguments)
    return json.loads(outside("ffprobe", "-v", "error", "-of", "json", *shown, path))


def decoded(path, pixel_format, *arguments, inputs=()):
    """Every frame's samples, flat."""
    raw = ffmpeg(*inputs, "-i", path, *arguments, "-f", "rawvideo", "-pix_fmt", pixel_format, "-")
    return np.frombuffer(raw, "<u2" if pixel_format.endswith("le") else "u1").astype(int)


def decoded_420(path, pixel_format, size):
    """Y', Cb and Cr, each of shape (frames, rows, columns)."""
    width, height = size
    frames = decoded(path, pixel_format).reshape(-1, width * height * 3 // 2)
    chroma = frames[:, width * height :].reshape(-1, 2, height // 2, width // 2)
    return frames[:, : width * height].reshape(-1, height, width), chroma[:, 0], chroma[:, 1]


def patches(colours, side=32):
    """Opaque squares of linear Rec.709 in a row."""
    row = np.array([(*colour, 1) for colour in colours], np.float16)
    return np.tile(row.repeat(side, axis=0), (side, 1, 1))


def write_exr(path, channels, **header):
    """As another program would. `channels` is an RGB(A) array, or arrays by name."""
    path.parent.mkdir(exist_ok=True)
    named = channels if isinstance(channels, dict) else {"RGBA"[: channels.shape[2]]: channels}
    OpenEXR.File(header, {name: np.ascontiguousarray(data) for name, data in named.items()}).write(str(path))


def read_exr(path):
    file = OpenEXR.File(str(path))
    return file.channels()["RGBA"].pixels, file.header()
