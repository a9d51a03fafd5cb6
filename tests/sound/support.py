import re
import subprocess
from fractions import Fraction
from pathlib import Path

import numpy as np

from render_farm import Clip, Picture, Size, load_scene
from render_farm.core.files import checksum_of
from render_farm.sound.recording import Recording
from tests.delivery.support import ffmpeg

TINY = Picture(Size(32, 32))
RATE = 48000


def made(path, source, *options):
    """A file of what one of FFmpeg's sources gives."""
    ffmpeg("-f", "lavfi", "-i", source, *options, path)
    return path


def wav(path, samples, rate=RATE):
    samples = np.atleast_2d(samples).astype("<f4")
    command = ["ffmpeg", "-v", "error", "-f", "f32le", "-ar", str(rate), "-ac", str(len(samples)), "-i", "-"]
    subprocess.run([*command, "-c", "pcm_f32le", "-y", path], input=samples.T.tobytes(), check=True)
    return path


def recording(path, **played):
    return Recording(str(path), checksum_of(Path(path)), Path(path), **played)


def played(path, **how):
    source = recording(path, **how)
    source.length_up_to(None)
    return np.hstack(list(source.blocks(0)))


def heard(path):
    """As FFmpeg's command plays it."""
    command = ["ffmpeg", "-i", path, "-ar", str(RATE), "-ac", "2", "-f", "f32le", "-"]
    return np.frombuffer(subprocess.run(command, capture_output=True, check=True).stdout, "<f4").reshape(-1, 2).T


def ebur128(path):
    """FFmpeg's integrated loudness and true peak."""
    command = ["ffmpeg", "-nostats", "-i", path, "-vn", "-af", "ebur128=peak=true", "-f", "null", "-"]
    summary = subprocess.run(command, capture_output=True, text=True).stderr.rpartition("Summary")[2]
    return tuple(float(re.search(rf"{name}:\s+(\S+)", summary)[1]) for name in ("I", "Peak"))


def scene_mix(folder, text, start_s=0, duration_s=2, size=TINY.size, **delivery):
    from render_farm import Delivery
    from render_farm.farm.footage import SceneFootage
    from render_farm.farm.soundtrack import plan_soundtrack

    (path := folder / "scene.toml").write_text(f"version = 1\n{text}")
    clip = Clip(range(round(10 * start_s), round(10 * (start_s + duration_s))), Fraction(10))
    footage = SceneFootage(load_scene(path), Picture(size))
    return np.hstack(list(plan_soundtrack(footage, clip, Delivery(**delivery), is_heard=True).blocks()))
