"""A frame is a function of the scene, the picture settings and the time."""

import re
from fractions import Fraction

import numpy as np
import pytest

from render_farm import Clip, Picture, SceneOptions, Size, frames, hashes, load_scene
from render_farm.core.registry import PASSES, registered
from render_farm.gpu import kernel
from render_farm.gpu.passes import load_pass
from render_farm.pipeline.canary import inexact_parts
from render_farm.scene.stack import LayerStack

SMALL = Picture(Size(160, 90))
BUSY = SceneOptions(overrides=("ambient_pace=4",))


def test_every_adapter_draws_the_canary(each_device):
    assert inexact_parts(each_device.name) == {}


def test_every_pass_is_in_the_canary():
    assert [name for name in registered(PASSES) if not hasattr(load_pass(name), "sample_hash")] == []


@pytest.mark.parametrize(("shader", "part"), [("glare/", "the glare pass"), ("convert/", "the conversion")])
def test_the_canary_names_the_part_that_a_device_gets_wrong(monkeypatch, device, shader, part):
    def fused(shaders, declare):
        source = real(shaders, declare)
        is_faulty = any(shader in str(name) for name in shaders)
        return re.sub(r"(\| (vec\d\()?)band.opaque_zero", r"\g<1>0x30000u", source) if is_faulty else source

    real = kernel.kernel_source
    monkeypatch.setattr(kernel, "kernel_source", fused)
    monkeypatch.setattr(device, "_shared", {})  # So that its kernels are compiled again.
    assert part in inexact_parts()


def test_a_range_alone_equals_that_range_of_a_full_run():
    scene = load_scene("fireworks", BUSY)
    full = list(hashes(scene, SMALL, Clip(range(120), Fraction(8))))
    assert list(hashes(scene, SMALL, Clip(range(105, 120), Fraction(8)))) == full[105:]
    assert len({frame.pixel_hash for frame in full}) == 120


def test_a_time_has_the_same_hashes_at_any_rate():
    scene = load_scene("fireworks", BUSY)
    film, video = (list(hashes(scene, SMALL, Clip.select(1, fps=fps))) for fps in (24, 60))
    assert [frame[1:] for frame in film[::2]] == [frame[1:] for frame in video[::5]]


def test_times_can_be_asked_for_in_any_order():
    scene = load_scene("fireworks", BUSY)
    stack = LayerStack(scene, SMALL.size)
    for time_s in map(Fraction, (100, 3, 99, 97, 40, 0)):
        assert stack.state_hash(time_s) == LayerStack(scene, SMALL.size).state_hash(time_s)


def test_the_state_is_that_of_the_last_tick():
    stack = LayerStack(load_scene("fireworks"), SMALL.size)
    assert stack.state_hash(Fraction(1)) == stack.state_hash(Fraction(101, 100)) != stack.state_hash(Fraction(61, 60))


def test_frames_are_the_callers_to_keep_and_match_their_hashes():
    scene, clip = load_scene("fireworks"), Clip(range(40, 46))
    kept = list(frames(scene, SMALL, clip))
    assert [(frame.number, frame.state_hash, frame.pixel_hash) for frame in kept] == list(hashes(scene, SMALL, clip))
    assert kept[0].pixels.shape == (90, 160, 4)


@pytest.mark.parametrize("transparent", [False, True])
def test_a_blurred_frame_is_the_mean_of_its_moments_in_linear_light(each_device, transparent):
    scene, adapter = load_scene("fireworks", BUSY), each_device.name
    blurred = Picture(SMALL.size, transparent=transparent, shutter_s=Fraction(1, 8), shutter_samples=4)
    got = [frame.pixels for frame in frames(scene, blurred, Clip(range(6, 10), Fraction(8)), adapter=adapter)]
    sharp = Picture(SMALL.size, transparent=transparent)
    moments = [frame.pixels.astype(np.float32) for frame in frames(scene, sharp, Clip(range(24, 40), Fraction(32)))]
    for index, frame in enumerate(got):
        assert (frame == (sum(moments[4 * index : 4 * index + 4]) / 4).astype(np.float16)).all()
