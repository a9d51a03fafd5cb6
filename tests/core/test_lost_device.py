"""In other processes, since the tests' own device must live on."""

import gc
import subprocess
import sys
import weakref

import numpy as np
import pytest

LOSE_AT_CALLS = """
import itertools, sys
from render_farm.pipeline.frame_renderer import FrameRenderer
from render_farm.cli.main import run
from render_farm.gpu.buffers import ReadableBuffer
from render_farm.gpu.device import Device

moment, numbers, *arguments = sys.argv[1:]
shoot, read, wait, calls = FrameRenderer.draw, ReadableBuffer.read, Device.wait, itertools.count()

def lose(device, now):
    if now == moment and str(next(calls)) in numbers.split(","):
        with device.lock:  # As for any call of wgpu.
            device.wgpu.destroy()
            if now == "mapped":
                device.wgpu._poll(True)  # Frees the device's buffers.

def shoot_or_lose(renderer, *arguments):
    lose(renderer._device, "shot")
    canvas = shoot(renderer, *arguments)
    lose(renderer._device, "queued")
    return canvas

FrameRenderer.draw = shoot_or_lose
ReadableBuffer.read = lambda self: lose(self._device, "read") or read(self)
Device.wait = lambda self, promise: wait(self, promise) or lose(self, "mapped")
sys.exit(run(arguments))
"""
CLIP = ["fireworks", "--size", "96x54", "--frames", "30-41"]
MOMENTS = ["shot", "queued", "read", "mapped"]


def run_losing(numbers, *arguments, moment="shot", cwd=None):
    """Runs the command, and loses the device when `moment` comes for the nth time, for each n in `numbers`."""
    command = [sys.executable, "-c", LOSE_AT_CALLS, moment, numbers, *arguments]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, timeout=120)


@pytest.fixture(scope="module")
def expected():
    return run_losing("", "hash", *CLIP).stdout


@pytest.mark.parametrize("moment", MOMENTS)
def test_hashes_go_on_after_one_loss_with_the_same_bits(expected, moment):
    done = run_losing("5", "hash", *CLIP, moment=moment)
    assert (done.returncode, done.stdout) == (0, expected)
    assert "was lost: opening it again" in done.stderr


def test_a_loss_while_the_first_frame_is_read_hangs_no_adapter(expected, each_device):
    done = run_losing("1", "hash", *CLIP, "--adapter", each_device.name)
    assert (done.returncode, done.stdout) == (0, expected)


def test_asking_after_a_loss_keeps_nothing_of_the_caller_alive(device):
    def ask():
        held = np.zeros(1)
        assert not device.is_lost
        return weakref.ref(held)

    gc.disable()
    try:
        assert ask()() is None
    finally:
        gc.enable()


def test_a_second_loss_is_a_clear_failure(expected):
    done = run_losing("3,8", "hash", *CLIP)
    assert done.returncode == 3
    assert "lost twice" in done.stderr.splitlines()[-1]
    assert expected.startswith(done.stdout)


def test_a_lock_is_recorded_and_checked_through_a_loss(tmp_path):
    recorded = run_losing("3", "golden", "record", "a.lock", *CLIP, moment="read", cwd=tmp_path)
    checked = run_losing("8", "golden", "check", "a.lock", moment="read", cwd=tmp_path)
    for done in (recorded, checked):
        assert done.returncode == 0 and "was lost: opening it again" in done.stderr


@pytest.mark.parametrize(
    ("numbers", "command"),
    [
        ("0", ["check", *CLIP]),
        ("100", ["check", "fireworks", "--size", "96x54", "--duration", "3", "--flash"]),
        ("1", ["inspect", "fireworks", "--size", "96x54", "--at", "1"]),
    ],
)
def test_a_report_is_the_same_after_a_loss(numbers, command):
    whole, done = (run_losing(each, *command, "--json", moment="read") for each in ("", numbers))
    assert (done.returncode, done.stdout) == (0, whole.stdout) and "was lost: opening it again" in done.stderr


def test_particles_that_were_on_a_lost_device_are_worked_out_again():
    clip = ["hash", "confetti", "--size", "96x54", "--frames", "50-57"]
    done = run_losing("4", *clip)
    assert (done.returncode, done.stdout) == (0, run_losing("", *clip).stdout)
    assert "was lost: opening it again" in done.stderr
