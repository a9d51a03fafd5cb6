"""The same clips to H.264 in Remotion and here, as whole processes: 10 s at 1920x1080 and 30 fps.

It runs only where REMOTION names a folder in which `npm install remotion @remotion/cli react react-dom` was run.
Bundling is not timed.
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from render_farm.core.host import core_count
from scripts.bench.timing import SCENES, Bench, Timing, process_s, report

_STUDY = Path(__file__).parents[3] / "shared" / "studies" / "remotion"
# Nothing may be tuned on the chart.
_CLIPS = {
    _STUDY / "discs.toml": _STUDY / "index.jsx",
    SCENES / "remotion" / "chart.toml": SCENES / "remotion" / "chart.jsx",
}
# Remotion serves its page on a port, so it gets a network of its own that has only the loopback.
_OFFLINE = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def run(bench: Bench) -> None:
    installed, browser = os.environ.get("REMOTION"), shutil.which("chromium")
    if not (installed and browser and bench.baselines):
        print("skipped: it needs Chromium, and REMOTION set to a folder where Remotion is installed")
        return
    frame_count = min(300, max(1, round(30 * bench.seconds)))
    frames = f"--frames=0-{frame_count - 1}"
    remotion = [*_OFFLINE, str(Path(installed, "node_modules", ".bin", "remotion").absolute())]
    options = [f"--browser-executable={browser}", "--chrome-mode=chrome-for-testing", f"--concurrency={core_count()}"]
    for scene, source in _CLIPS.items():
        if not scene.exists():
            print(f"skipped: there is no {scene}")
            continue
        with tempfile.TemporaryDirectory(dir=installed) as name:
            entry, bundle = Path(shutil.copy(source, name)).absolute(), Path(name, "build").absolute()
            subprocess.run(
                [*remotion, "bundle", entry, f"--out-dir={bundle}"], check=True, capture_output=True, cwd=name
            )
            theirs_s = process_s(
                [*remotion, "render", str(bundle), "clip", str(bundle.with_suffix(".mp4")), frames, *options], cwd=name
            )
            ours_s = process_s(bench.command("render", scene, "--fps", 30, frames, "-o", "sdr:ours.mp4"), cwd=name)
        note = f"{ours_s:.1f} s against Remotion's {theirs_s:.1f} s"
        report(f"{scene.stem} to H.264", frame_count, Timing(ours_s, 0), frame_count / theirs_s, note)
