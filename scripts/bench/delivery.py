"""Files of every format, against the pipelines that people use today and against each stage alone."""

import io
import itertools
import math
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import av
import numpy as np
import OpenEXR

from render_farm.camera import Camera
from render_farm.clip import Clip
from render_farm.delivery.png import encode_png
from render_farm.delivery.settings import Delivery
from render_farm.delivery.video.av_frames import plane_rows
from render_farm.delivery.video.segment import SegmentEncoder
from render_farm.farm.chunk import cuts
from render_farm.farm.encode import encode
from render_farm.farm.footage import SceneFootage
from render_farm.farm.local import core_count
from render_farm.farm.plan import plan
from render_farm.farm.render import render
from render_farm.gpu.convert import Coded, Converter
from render_farm.gpu.device import open_device
from render_farm.picture import Picture
from render_farm.scene.load import load_scene
from render_farm.scene.model import Scene
from render_farm.systems.stage import Stage
from scripts.bench.fireworks import CROWDED, time_hashes
from scripts.bench.plain_baseline import plain_frames
from scripts.bench.timing import Bench, Timing, report, timed

USUAL_SETTINGS = Delivery(preset="medium", crf=18)

_TO_HDR10 = (
    "zscale=tin=linear:pin=bt709:min=gbr:rin=full:npl=203:t=smpte2084:p=bt2020:m=bt2020nc:r=limited:c=topleft,"
    "format=yuv420p10le"
)
_X265_MEDIUM = shlex.split(
    "-c:v libx265 -preset medium -crf 18 -x265-params log-level=error -tag:v hvc1 -movflags +faststart "
    "-color_primaries bt2020 -color_trc smpte2084 -colorspace bt2020nc"
)
_FFMPEG = ["ffmpeg", "-v", "error", "-y"]
_BLACK_CODE = 64
_SAMPLED_CHUNKS = 3


def usual_pipeline(scene: Scene, bench: Bench, path: Path) -> None:
    """The plain baseline piped to ffmpeg, with zscale and x265 `medium` at CRF 18."""
    source = ["-f", "rawvideo", "-pix_fmt", "gbrpf32le", "-s", str(bench.size), "-r", "60", "-i", "-"]
    planes = np.empty((3, bench.size.height, bench.size.width), np.float32)
    with subprocess.Popen([*_FFMPEG, *source, "-vf", _TO_HDR10, *_X265_MEDIUM, path], stdin=subprocess.PIPE) as ffmpeg:
        for pixels in plain_frames(scene, bench.size, bench.frame_count, bench.adapter):
            for plane, channel in zip(planes, (1, 2, 0), strict=True):
                plane[:] = pixels[..., channel]
            ffmpeg.stdin.write(planes.data)
    if ffmpeg.returncode:
        raise subprocess.CalledProcessError(ffmpeg.returncode, "ffmpeg")


def usual_encode(frames: Path, path: Path) -> None:
    subprocess.run([*_FFMPEG, "-framerate", "60", "-i", frames, "-vf", _TO_HDR10, *_X265_MEDIUM, path], check=True)


def plain_exrs(scene: Scene, bench: Bench, folder: Path) -> None:
    """The plain baseline, writing ZIP EXRs in turn."""
    for number, pixels in enumerate(plain_frames(scene, bench.size, bench.frame_count, bench.adapter)):
        header, channels = {"compression": OpenEXR.ZIP_COMPRESSION}, {"RGBA": np.ascontiguousarray(pixels)}
        OpenEXR.File(header, channels).write(str(folder / f"{number:04d}.exr"))


def lit_psnr_db(clip: Path, source_luma) -> float:
    """Luma PSNR against the source, over the pixels that are not black there."""
    error, count = 0, 0
    with av.open(clip) as container:
        for frame, source in zip(container.decode(video=0), source_luma, strict=True):
            lit = source > _BLACK_CODE
            difference = plane_rows(frame, 0, "<u2")[lit].astype(np.int64) - source[lit]
            error, count = error + int(np.square(difference).sum()), count + len(difference)
    return 10 * math.log10(1023**2 * count / error)


def zscale_luma(frames: Path, bench: Bench):
    command = [*_FFMPEG, "-i", frames, "-vf", _TO_HDR10, "-f", "rawvideo", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as ffmpeg:
        while data := ffmpeg.stdout.read(math.prod(bench.size) * 3):
            yield np.frombuffer(data, "<u2", math.prod(bench.size)).reshape(bench.size[::-1])


class Trial:
    """One scene's renders, each into a folder of its own so that nothing is kept from the one before."""

    def __init__(self, scene: Scene, bench: Bench, scratch: Path) -> None:
        self.scene, self.bench, self._scratch = scene, bench, scratch
        self.clip = Clip(range(bench.frame_count))

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def render(self, *names: str, delivery: Delivery | None = None) -> tuple[Timing, Path]:
        folder = self.folder()
        outputs = [f"{prefix}{colon}{folder / name}" for prefix, colon, name in (n.rpartition(":") for n in names)]
        picture, adapter = Picture(self.bench.size), self.bench.adapter
        return timed(lambda: render(self.scene, outputs, picture, self.clip, delivery, adapter=adapter)), folder

    def baseline_fps(self, work: Callable[[], None]) -> float | None:
        return self.bench.frame_count / timed(work).wall_s if self.bench.baselines else None

    def job(self, name: str, dither: bool = True):
        return plan(SceneFootage(self.scene, Picture(self.bench.size)), self.clip, [name], Delivery(dither=dither))

    def coded(self, name: str, frames: range, dither: bool = True):
        """What the encoder of the output `name` is given."""
        (output,), size, device = self.job(name, dither).outputs, self.bench.size, open_device(self.bench.adapter)
        camera = Camera(Stage(self.scene, size), Picture(size, output.range), device, depth=1)
        converter = Converter(device, size, output.signal.conversion())
        for number in frames:
            yield converter.convert(camera.shoot(self.clip.time_of(number)))

    def encoders_alone_fps(self, name: str) -> float:
        """The best that encoders reach on all cores with frames that are ready in memory, from a few of the chunks."""
        job, cores = self.job(name), core_count()
        (output,), chunks = job.outputs, cuts(job)
        sampled = chunks[len(chunks) // (2 * _SAMPLED_CHUNKS) :: max(1, len(chunks) // _SAMPLED_CHUNKS)]
        ready = [
            [coded._replace(planes=tuple(map(np.copy, coded.planes))) for coded in self.coded(name, frames)]
            for frames in sampled[:_SAMPLED_CHUNKS]
        ]

        def encode_chunk(frames: list[Coded], threads: int) -> None:
            if output.format.is_video:
                encoder = SegmentEncoder(job.stream(output), threads)
                for coded in frames:
                    encoder.add(coded)
                encoder.finish()
            else:
                for coded in frames:
                    encode_png(coded, output.signal, "", None)

        def fps(side_by_side: int) -> float:
            work = ready * math.ceil(side_by_side * 2 / len(ready))
            threads = itertools.repeat(min(cores, 2 * cores // side_by_side))
            with ThreadPoolExecutor(side_by_side) as pool:
                return sum(map(len, work)) / timed(lambda: list(pool.map(encode_chunk, work, threads))).wall_s

        return max(map(fps, {min(cores, count) for count in (3, 6, 9)}))


def hdr10_and_exr(label: str, trial: Trial) -> None:
    scene, bench, count = trial.scene, trial.bench, trial.bench.frame_count
    exr_time, exrs = trial.render("%04d.exr")
    plain_folder = trial.folder()
    report(f"{label}: EXR", count, exr_time, trial.baseline_fps(lambda: plain_exrs(scene, bench, plain_folder)))
    shutil.rmtree(plain_folder)

    usual_fps = trial.baseline_fps(lambda: usual_pipeline(scene, bench, trial.folder() / "usual.mp4"))
    ours_time, ours = trial.render("clip.mp4")
    report(f"{label}: HDR10", count, ours_time, usual_fps)
    report(f"{label}: HDR10, encoders alone", count, ours_time, trial.encoders_alone_fps("clip.mp4"))
    if not bench.baselines:
        return
    report(f"{label}: HDR10, x265 medium CRF 18", count, trial.render("a.mp4", delivery=USUAL_SETTINGS)[0], usual_fps)

    # The plain baseline draws another picture, so quality and size are compared on our frames.
    usual = trial.folder() / "usual.mp4"
    ffmpeg_fps = trial.baseline_fps(lambda: usual_encode(exrs / "%04d.exr", usual))
    encode_time = timed(lambda: encode(exrs, trial.folder() / "clip.mp4", adapter=bench.adapter))
    report(f"{label}: encode", count, encode_time, ffmpeg_fps)
    usual_db = lit_psnr_db(usual, zscale_luma(exrs / "%04d.exr", bench))
    # Dither would count more of the faintest pixels as lit, and flatter us.
    undithered = trial.coded("a.mp4", trial.clip.frames, dither=False)
    ours_db = lit_psnr_db(ours / "clip.mp4", (coded.planes[0] for coded in undithered))
    ours_bytes, usual_bytes = (ours / "clip.mp4").stat().st_size, usual.stat().st_size
    print(
        f"{label}: luma PSNR over lit pixels {ours_db:.2f} dB, the usual {usual_db:.2f}; "
        f"{ours_bytes / 1e6:.2f} MB, {ours_bytes / usual_bytes - 1:+.0%} on the usual"
    )


def other_formats(trial: Trial) -> None:
    """Each against the slower of drawing alone and encoding alone."""
    count = trial.bench.frame_count
    drawing_fps = count / time_hashes(trial.scene, trial.bench, trial.clip.frames).wall_s
    for name in ("hlg:clip.mp4", "sdr:clip.mp4", "prores:clip.mov", "sdr:####.png", "pq:####.png"):
        alone_fps = min(drawing_fps, trial.encoders_alone_fps(name))
        report(f"{name}, the slower stage alone", count, trial.render(name)[0], alone_fps)


def several_at_once(trial: Trial) -> None:
    music = trial.folder() / "music.flac"
    music.write_bytes(_noise_flac(trial.bench.seconds + 1))
    bench, command = trial.bench, [sys.executable, "-m", "render_farm", "render", "fireworks"]
    command += ["--size", str(bench.size), "--duration", str(bench.seconds)]
    command += ["--adapter", bench.adapter] if bench.adapter else []

    def whole_command(*options: str | Path) -> Timing:
        return timed(lambda: subprocess.run([*command, *options], cwd=trial.folder(), check=True, capture_output=True))

    hdr, sdr, poster, audio = ("-o", "hdr.mp4"), ("-o", "sdr:sdr.mp4"), ("-o", "poster.png"), ("--audio", music)
    apart_s = sum(whole_command(*options).wall_s for options in (hdr + audio, sdr + audio, poster))
    together = whole_command(*hdr, *sdr, *poster, *audio)
    count = trial.bench.frame_count
    report("HDR10, SDR, music and poster, against 3 commands", count, together, count / apart_s)


def _noise_flac(seconds: float) -> bytes:
    samples = np.random.default_rng(1).integers(-3000, 3000, (1, 2 * round(44100 * seconds)), np.int16)
    frame = av.AudioFrame.from_ndarray(samples, "s16", "stereo")
    frame.sample_rate = 44100
    written = io.BytesIO()
    with av.open(written, "w", "flac") as container:
        stream = container.add_stream("flac", 44100)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return written.getvalue()


def run(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        show = Trial(load_scene("fireworks"), bench, Path(scratch))
        next(show.coded("clip.mp4", range(60, 61)))  # Compiles the shaders.
        hdr10_and_exr("fireworks", show)
        hdr10_and_exr("crowded", Trial(load_scene("fireworks", CROWDED), bench, Path(scratch)))
        other_formats(show)
        several_at_once(show)
