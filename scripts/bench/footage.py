"""A title over footage to H.264, beside ffmpeg's `overlay`, and what a still shadow and glow add to it."""

import subprocess
import tempfile
from pathlib import Path

from scripts.bench.timing import Bench, Timing, process_s, report
from scripts.bench.usual import FFMPEG

_FPS = 30
_TAGS = ["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709"]
_TITLE = '{kind = "text", text = "Ten thousand customers", size = 0.1, anchor = "bottom", effects = [%s]}'
_VIDEO = '{kind = "video", file = "footage.mp4"}'


def run(bench: Bench) -> None:
    """Whole processes, on a clip half as long as the others."""
    seconds = bench.seconds / 2
    count = round(seconds * _FPS)
    with tempfile.TemporaryDirectory() as folder:
        source = f"testsrc2=s={bench.size}:r={_FPS}:d={seconds},noise=alls=4:allf=t"
        command = [*FFMPEG, "-f", "lavfi", "-i", source, "-preset", "veryfast", "-pix_fmt", "yuv420p", *_TAGS]
        subprocess.run([*command, "footage.mp4"], cwd=folder, check=True)
        scenes = {"title": [_TITLE % ""], "plain": [_VIDEO, _TITLE % ""], "rich": [_VIDEO, _TITLE % '"shadow", "glow"']}
        for name, layers in scenes.items():
            Path(folder, f"{name}.toml").write_text(f"version = 1\nlayers = [{', '.join(layers)}]")

        def render_s(name: str, output: str, *options: object) -> float:
            return process_s(
                bench.command("render", f"{name}.toml", "--size", bench.size, *options, "-o", output), 1, folder
            )

        render_s("title", "title.png", "--at", 0, "--transparent")
        for name in ("plain", "rich"):  # Compiles the shaders.
            render_s(name, f"sdr:{name}.mp4", "--frames", "0-5")
        for preset, names in (("veryfast", ("plain", "rich")), ("medium", ("plain",))):
            theirs = ["-i", "footage.mp4", "-i", "title.png", "-filter_complex", "overlay", "-preset", preset]
            baseline_s = bench.baselines and process_s([*FFMPEG, *theirs, "-crf", "20", "theirs.mp4"], 1, folder)
            clip = ("--fps", _FPS, "--duration", seconds, "--preset", preset, "--crf", 20)
            times_s = [render_s(name, f"sdr:{name}-{preset}.mp4", *clip) for name in names]
            baseline_fps = count / baseline_s if baseline_s else None
            report(f"a title over footage, x264 {preset}", count, Timing(times_s[0], 0), baseline_fps)
            for rich_s in times_s[1:]:
                report(
                    "with a shadow and a glow", count, Timing(rich_s, 0), note=f"{rich_s / times_s[0] - 1:+.0%} time"
                )
