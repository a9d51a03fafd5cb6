"""The pipelines that people use today to make files: the plain baseline with ffmpeg or OpenEXR, at their defaults."""

import functools
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import OpenEXR

from render_farm.scene.load import load_scene
from render_farm.scene.model import Scene
from scripts.bench.plain_baseline import plain_frames
from scripts.bench.timing import Bench, timed

FFMPEG = ["ffmpeg", "-v", "error", "-y"]

_ZSCALE = "zscale=tin=linear:pin=bt709:min=gbr:rin=full:npl=203"
_REC2020_420 = "p=bt2020:m=bt2020nc:r=limited:c=topleft,format=yuv420p10le"
_SRGB_VIDEO = f"{_ZSCALE}:t=iec61966-2-1:p=bt709:m=bt709:r=limited"
TO_HDR10 = f"{_ZSCALE}:t=smpte2084:{_REC2020_420}"
_X265 = "-c:v libx265 -preset medium -crf 18 -x265-params log-level=error -tag:v hvc1 -movflags +faststart"
_PRORES = "-c:v prores_ks -profile:v 4444"

# By our name for the same output.
_OPTIONS = {
    "hdr10:clip.mp4": f"-vf {TO_HDR10} {_X265} -color_primaries bt2020 -color_trc smpte2084 -colorspace bt2020nc",
    "hlg:clip.mp4": f"-vf {_ZSCALE}:t=arib-std-b67:{_REC2020_420} {_X265}",
    "sdr:clip.mp4": f"-vf {_SRGB_VIDEO},format=yuv420p -c:v libx264 -preset medium -crf 18",
    "prores:clip.mov": f"-vf {_SRGB_VIDEO},format=yuv444p10le {_PRORES}",
    "prores-pq:clip.mov": f"-vf {_ZSCALE}:t=smpte2084:p=bt2020:m=bt2020nc:r=limited,format=yuv444p10le {_PRORES}",
    "sdr:%04d.png": f"-vf {_ZSCALE}:t=iec61966-2-1:p=bt709:m=gbr,format=gbrp",
    "pq:%04d.png": f"-vf {_ZSCALE}:t=smpte2084:p=bt2020:m=gbr,format=gbrp16le",
}
HDR10, EXR = "hdr10:clip.mp4", "exr:%04d.exr"
# The baseline for the wider primaries converts nothing: it is plain EXR again.
OUTPUTS = (*_OPTIONS, EXR, "exr-rec2020:%04d.exr", "exr-acescg:%04d.exr")


@functools.cache
def yardstick_fps(bench: Bench, output: str) -> float | None:
    """The plain baseline draws only fireworks, so the other systems are held to its rate on the preset."""
    return usual_fps(bench, output, load_scene("fireworks"))


def usual_fps(bench: Bench, output: str, scene: Scene) -> float | None:
    if not bench.baselines:
        return None
    frames = plain_frames(scene, bench.size, bench.frame_count, bench.adapter)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, output.partition(":")[2])
        write = functools.partial(_pipe, bench, _OPTIONS[output]) if output in _OPTIONS else _write_exrs
        return bench.frame_count / timed(lambda: write(frames, path)).wall_s


def usual_encode(exrs: Path, path: Path) -> None:
    subprocess.run([*FFMPEG, "-framerate", "60", "-i", exrs, *_OPTIONS[HDR10].split(), path], check=True)


def pipe_hdr10(bench: Bench, frames, fps, path: Path, given: Path) -> None:
    """Also saves what x265 was given, as raw video."""
    split = f"-filter_complex {TO_HDR10},split[coded][given] -map [given] -f rawvideo {given} -map [coded]"
    _pipe(bench, _OPTIONS[HDR10].replace(f"-vf {TO_HDR10}", split), frames, path, fps)


def _pipe(bench: Bench, options: str, frames, path: Path, fps=60) -> None:
    source = ["-f", "rawvideo", "-pix_fmt", "gbrpf32le", "-s", str(bench.size), "-r", str(fps), "-i", "-"]
    planes = np.empty((3, bench.size.height, bench.size.width), np.float32)
    with subprocess.Popen([*FFMPEG, *source, *options.split(), path], stdin=subprocess.PIPE) as ffmpeg:
        for pixels in frames:
            for plane, channel in zip(planes, (1, 2, 0), strict=True):
                plane[:] = pixels[..., channel]
            ffmpeg.stdin.write(planes.data)
    if ffmpeg.returncode:
        raise subprocess.CalledProcessError(ffmpeg.returncode, "ffmpeg")


def _write_exrs(frames, pattern: Path) -> None:
    for number, pixels in enumerate(frames):
        file = OpenEXR.File({"compression": OpenEXR.ZIP_COMPRESSION}, {"RGBA": np.ascontiguousarray(pixels)})
        file.write(str(pattern.with_name(pattern.name % number)))
