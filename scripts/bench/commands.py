"""Whole processes: help, and golden checks of the presets."""

import sys
import tempfile
from pathlib import Path

from render_farm.checks.golden.case import Subject
from render_farm.checks.golden.check import check
from render_farm.checks.golden.record import record
from render_farm.scene.presets import preset_paths
from scripts.bench.timing import Bench, process_s


def run(bench: Bench) -> None:
    for command in (), ("render",), ("batch",), ("check",), ("golden", "check"), ("new",):
        took_s = process_s([sys.executable, "-m", "render_farm", *command, "--help"], bench.repeats)
        print(f"{' '.join([*command, '--help']):44} {took_s:6.2f} s")
    with tempfile.TemporaryDirectory() as folder:
        alone_s = {}
        for name in preset_paths():
            record(lock := Path(folder, f"{name}.lock"), [Subject(name)], adapter=bench.adapter)
            alone_s[name] = process_s(bench.command("golden", "check", lock), bench.repeats)
        slowest = max(alone_s, key=alone_s.get)
        print(
            f"golden check of one preset: fireworks {alone_s['fireworks']:.2f} s; "
            f"slowest, {slowest}, {alone_s[slowest]:.2f} s"
        )

        record(lock := Path(folder, "goldens.lock"), list(map(Subject, alone_s)), adapter=bench.adapter)
        further_s = (process_s(bench.command("golden", "check", lock), bench.repeats) - alone_s["fireworks"]) / (
            len(alone_s) - 1
        )
        worst = max(check(lock, adapter=bench.adapter), key=lambda outcome: outcome.seconds)
        print(f"each further preset: mean {further_s:.2f} s; slowest, {worst.name}, {worst.seconds:.2f} s")
