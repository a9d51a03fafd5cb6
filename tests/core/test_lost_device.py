"""In other processes, since the tests' own device must live on."""

import subprocess
import sys

import pytest

LOSE_AT_SHOTS = """
import itertools, sys
from render_farm.camera import Camera
from render_farm.cli.main import run

shoot, shots = Camera.shoot, itertools.count()

def shoot_or_lose(camera, *arguments, **options):
    if str(next(shots)) in sys.argv[1].split(","):
        camera._device.wgpu.destroy()
    return shoot(camera, *arguments, **options)

Camera.shoot = shoot_or_lose
sys.exit(run(sys.argv[2:]))
"""
CLIP = ["fireworks", "--size", "96x54", "--frames", "30-41"]


def run_losing(shots, *arguments, cwd=None):
    return subprocess.run(
        [sys.executable, "-c", LOSE_AT_SHOTS, shots, *arguments], capture_output=True, text=True, cwd=cwd, timeout=120
    )


@pytest.fixture(scope="module")
def expected():
    return run_losing("", "hash", *CLIP).stdout


def test_hashes_go_on_after_one_loss_with_the_same_bits(expected):
    done = run_losing("5", "hash", *CLIP)
    assert (done.returncode, done.stdout) == (0, expected)
    assert "was lost: opening it again" in done.stderr


def test_a_loss_while_the_first_frame_is_read_hangs_no_adapter(expected, each_device):
    done = run_losing("1", "hash", *CLIP, "--adapter", each_device.name)
    assert (done.returncode, done.stdout) == (0, expected)


def test_a_second_loss_is_a_clear_failure(expected):
    done = run_losing("3,8", "hash", *CLIP)
    assert done.returncode == 3
    assert "lost twice" in done.stderr.splitlines()[-1]
    assert expected.startswith(done.stdout)
