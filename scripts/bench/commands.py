"""Whole processes: help, golden checks and the pytest plugin."""

import subprocess
import sys
import tempfile
from pathlib import Path

from render_farm.checks.golden.case import Subject
from render_farm.checks.golden.check import check
from render_farm.checks.golden.record import record
from render_farm.scene.presets import preset_paths
from scripts.bench.timing import Bench, timed

_GUARD = 'def test_show(golden_frames):\n    golden_frames("fireworks")\n'


def _seconds(bench: Bench, *arguments: object, module: str = "render_farm", cwd: str | None = None) -> float:
    command = [sys.executable, "-m", module, *map(str, arguments)]
    return timed(lambda: subprocess.run(command, check=True, capture_output=True, cwd=cwd), bench.repeats).wall_s


def run(bench: Bench) -> None:
    adapter = ["--adapter", bench.adapter] if bench.adapter else []
    for command in (), ("render",), ("batch",), ("check",):
        print(f"{' '.join([*command, '--help']):44} {_seconds(bench, *command, '--help'):6.2f} s")
    with tempfile.TemporaryDirectory() as folder:
        alone_s = {}
        for name in preset_paths():
            record(lock := Path(folder, f"{name}.lock"), [Subject(name)], adapter=bench.adapter)
            alone_s[name] = _seconds(bench, "golden", "check", lock, *adapter)
        slowest = max(alone_s, key=alone_s.get)
        print(
            f"golden check of one preset: fireworks {alone_s['fireworks']:.2f} s; "
            f"slowest, {slowest}, {alone_s[slowest]:.2f} s"
        )

        record(lock := Path(folder, "goldens.lock"), list(map(Subject, alone_s)), adapter=bench.adapter)
        further_s = (_seconds(bench, "golden", "check", lock, *adapter) - alone_s["fireworks"]) / (len(alone_s) - 1)
        worst = max(check(lock, adapter=bench.adapter), key=lambda outcome: outcome.seconds)
        print(f"each further preset: mean {further_s:.2f} s; slowest, {worst.name}, {worst.seconds:.2f} s")

        Path(folder, "test_show.py").write_text(_GUARD)
        print(f"pytest with one guarded scene: {_seconds(bench, '-q', module='pytest', cwd=folder):.2f} s")
