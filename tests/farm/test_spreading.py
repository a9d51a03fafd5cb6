"""One clip over several processes, as on a host whose GPU would otherwise wait for Python."""

import time
from fractions import Fraction
from types import SimpleNamespace

import psutil
import pytest

from render_farm import Clip, Delivery, InputError, Picture, Size, hashes, load_scene, render
from render_farm.farm import hashing, spreading
from render_farm.farm.render import plan_render
from render_farm.farm.scheduler import local
from render_farm.farm.scheduler.processes import ProcessWorker
from render_farm.pipeline import sampling
from tests.batch.support import files_in

TINY, CLIP = Picture(Size(48, 32)), Clip(range(100, 160), Fraction(10))


@pytest.fixture
def helped(monkeypatch):
    """Forces a helper, and holds this process's drawing back until the helper has work. Gives its calls."""
    calls, call, draw = [], ProcessWorker.call, sampling.FrameRenderer.draw

    def noted(worker, function, *arguments):
        calls.append(function.__name__)
        return call(worker, function, *arguments)

    def held_back(*arguments):
        due_s = time.monotonic() + 120
        while not {"_hash_block", "begin"} & set(calls) and time.monotonic() < due_s:
            time.sleep(0.05)
        return draw(*arguments)

    def force():
        monkeypatch.setenv(spreading.VARIABLE, "1")
        monkeypatch.setattr(ProcessWorker, "call", noted)
        monkeypatch.setattr(sampling.FrameRenderer, "draw", held_back)
        return calls

    before = set(psutil.Process().children())
    yield force
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize("is_faulty", [False, True])
def test_hashes_are_the_same_and_in_order_even_if_a_helper_dies(helped, monkeypatch, is_faulty):
    scene = load_scene("fireworks")
    alone = list(sampling.hashes(scene, TINY, CLIP))
    calls = helped()
    if is_faulty:
        call = ProcessWorker.call
        monkeypatch.setattr(ProcessWorker, "call", lambda worker, *rest: (call(worker, *rest), worker.close())[0])
    assert list(hashes(scene, TINY, CLIP)) == alone and "_hash_block" in calls


def test_files_are_the_same(tmp_path, helped):
    def files(name):
        render(load_scene("fireworks"), [tmp_path / name / "a.mp4", tmp_path / name / "###.png"], TINY, CLIP)
        return files_in(tmp_path / name)

    alone, calls = files("alone"), helped()
    assert files("helped") == alone and "begin" in calls


def test_only_a_long_clip_that_waits_for_python_gets_helpers(monkeypatch, device):
    gpu, picture = SimpleNamespace(is_software=False), Picture(Size(3840, 2160))
    monkeypatch.setattr(spreading, "spare_memory_bytes", lambda: 64 << 30)
    for module in (spreading, local):
        monkeypatch.setattr(module, "core_count", lambda: 16)
    monkeypatch.setattr(hashing, "open_device", lambda adapter: gpu)
    hasher = SimpleNamespace(picture=picture, adapter=None)
    costs = [(600, 0.02, 0.018), (60, 0.02, 0.018), (600, 0.02, 0.001)]
    assert [hashing._helper_count(hasher, *cost) for cost in costs] == [8, 0, 0]
    assert spreading.room_for(SimpleNamespace(is_software=True), 0) == 0

    scene = load_scene("fireworks")
    assert local._host_s_a_frame(plan_render(scene, "a.mp4", TINY, CLIP, Delivery()), device) > 0
    job = plan_render(scene, "a.mp4", picture, Clip(range(900)), Delivery())
    for host_s, helpers in ((0.03, 7), (0.005, 0)):
        monkeypatch.setattr(local, "_host_s_a_frame", lambda job, device, host_s=host_s: host_s)
        assert local._helper_count(job, 8, 900, gpu) == helpers


def test_a_wrong_count_is_refused(monkeypatch):
    monkeypatch.setenv(spreading.VARIABLE, "many")
    with pytest.raises(InputError, match="number of processes"):
        next(hashes(load_scene("fireworks"), TINY, CLIP))
