"""Files of every format, against the pipelines that people use today and against each stage alone."""

import io
import math
import subprocess
from pathlib import Path

import av
import numpy as np

from render_farm.delivery.settings import Delivery
from render_farm.delivery.video.av_frames import plane_rows
from render_farm.farm.encode import encode
from render_farm.scene.load import load_scene
from scripts.bench.fireworks import CROWDED, time_hashes
from scripts.bench.timing import Bench, Timing, process_s, report, timed
from scripts.bench.trial import Trial
from scripts.bench.usual import EXR, FFMPEG, HDR10, TO_HDR10, usual_encode, usual_fps

USUAL_SETTINGS = Delivery(preset="medium", crf=18)

_BLACK_CODE = 64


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
    command = [*FFMPEG, "-i", frames, "-vf", TO_HDR10, "-f", "rawvideo", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as ffmpeg:
        while data := ffmpeg.stdout.read(math.prod(bench.size) * 3):
            yield np.frombuffer(data, "<u2", math.prod(bench.size)).reshape(bench.size[::-1])


def hdr10_and_exr(label: str, trial: Trial) -> None:
    scene, bench, count = trial.scene, trial.bench, trial.bench.frame_count
    exr_time, exrs = trial.render(EXR)
    report(f"{label}: EXR", count, exr_time, usual_fps(bench, EXR, scene))

    piped_fps = usual_fps(bench, HDR10, scene)
    ours_time, ours = trial.render(HDR10)
    report(f"{label}: HDR10", count, ours_time, piped_fps)
    report(f"{label}: HDR10, encoders alone", count, ours_time, trial.encoders_alone_fps("clip.mp4"))
    if not bench.baselines:
        return
    report(f"{label}: HDR10, x265 medium CRF 18", count, trial.render("a.mp4", delivery=USUAL_SETTINGS)[0], piped_fps)

    # The plain baseline draws another picture, so quality and size are compared on our frames.
    usual = trial.folder() / "usual.mp4"
    ffmpeg_fps = count / timed(lambda: usual_encode(exrs / "%04d.exr", usual)).wall_s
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
    bench = trial.bench

    def whole_s(*options: str | Path) -> float:
        command = bench.command("render", "fireworks", "--size", bench.size, "--duration", bench.seconds, *options)
        return process_s(command, cwd=trial.folder())

    hdr, sdr, poster, audio = ("-o", "hdr.mp4"), ("-o", "sdr:sdr.mp4"), ("-o", "poster.png"), ("--audio", music)
    apart_s = sum(whole_s(*options) for options in (hdr + audio, sdr + audio, poster))
    together = Timing(whole_s(*hdr, *sdr, *poster, *audio), 0)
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
    show = Trial(load_scene("fireworks"), bench)
    show.warm_up(HDR10)
    hdr10_and_exr("fireworks", show)
    hdr10_and_exr("crowded", Trial(load_scene("fireworks", CROWDED), bench.shortened(0.4)))
    other_formats(show)
    several_at_once(show)
