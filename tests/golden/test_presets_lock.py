"""The project guards itself."""

import os
import subprocess
import sys
from pathlib import Path

from render_farm import list_presets
from render_farm.checks.golden.check import check
from render_farm.checks.golden.lock import read_lock

LOCK = Path(__file__).parents[1] / "presets.lock"

OLD_CPU = {
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
    "OPENBLAS_CORETYPE": "Nehalem",
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-AVX2",
    "LP_NATIVE_VECTOR_WIDTH": "128",
}


def test_every_preset_is_in_the_lock():
    assert {case.subject.scene for case in read_lock(LOCK)} >= set(list_presets())


def test_the_lock_holds(each_device):
    assert [
        f"{each.name}: {each.explanation}" for each in check(LOCK, adapter=each_device.name) if not each.passed
    ] == []


def test_the_lock_holds_with_cpu_features_switched_off():
    command = [sys.executable, "-m", "render_farm", "golden", "check", str(LOCK)]
    done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, **OLD_CPU})
    assert done.returncode == 0, done.stdout + done.stderr
