"""Chunks: how they are cut, and that where and how they run changes nothing."""

import gc
import json
import pickle
from fractions import Fraction

import numpy as np
import pytest
import wgpu

from render_farm import Clip, Delivery, Picture, Size, load_scene, render
from render_farm.checks.verify.file import verify
from render_farm.cli.main import run
from render_farm.farm.chunk import ChunkRenderer
from render_farm.farm.footage import SceneFootage
from render_farm.farm.output_files import WriteOptions
from render_farm.farm.plan import plan
from render_farm.farm.scheduler import local
from render_farm.farm.store import Store
from render_farm.scene.stack import LayerStack
from tests.delivery.support import decoded, ffprobe

RULES = WriteOptions()
SMALL = Picture(Size(160, 90))
THREE_CHUNKS = Clip(range(5, 26), Fraction(5))


def outputs_in(folder):
    return [folder / "a.mp4", f"sdr:{folder}/b.mp4", folder / "c.mov", folder / "poster.png"]


def test_files_do_not_depend_on_cores_order_or_adapter(tmp_path, monkeypatch, each_device):
    scene = load_scene("fireworks")
    monkeypatch.setattr(local, "core_count", lambda: 16)
    results = render(scene, outputs_in(tmp_path / "wide"), SMALL, THREE_CHUNKS)

    store = Store(plan(SceneFootage(scene, SMALL), THREE_CHUNKS, outputs_in(tmp_path / "apart"), Delivery()), RULES)
    store.prepare()
    chunks = [*map(store.chunk, store.pending)]
    assert [len(chunk.frames) for chunk in chunks] == [10, 10, 1]
    for chunk in pickle.loads(pickle.dumps(chunks[::-1])):
        for piece in ChunkRenderer(chunk.job, each_device, 1).run(chunk):
            store.keep(piece, chunk.frames)
    for wide, apart in zip(results, store.finish(), strict=True):
        assert wide.path.read_bytes() == apart.path.read_bytes(), wide.format


def test_frames_keep_their_order_across_joins(tmp_path):
    render(load_scene("fireworks"), [f"sdr:{tmp_path}/a.mp4", tmp_path / "##.png"], SMALL, THREE_CHUNKS)
    video = decoded(tmp_path / "a.mp4", "gray").reshape(21, 1, -1)
    stills = decoded(f"{tmp_path}/*.png", "gray", inputs=("-pattern_type", "glob")).reshape(1, 21, -1)
    assert np.abs(video - stills).sum(axis=2).argmin(axis=1).tolist() == list(range(21))


def test_outputs_share_one_drawing_for_each_range(tmp_path, monkeypatch):
    drawn, draw = [], LayerStack.draw
    monkeypatch.setattr(
        LayerStack, "draw", lambda stack, *moment: drawn.append((stack, *moment)) or draw(stack, *moment)
    )
    render(load_scene("fireworks"), [*outputs_in(tmp_path), tmp_path / "#####.exr"], SMALL, Clip(range(3)))
    assert len(drawn) == len(set(drawn)) == 6
    assert len({stack for stack, *_ in drawn}) == 1


def test_renders_leave_nothing_behind_on_the_device(tmp_path):
    def buffers_after_a_render(name):
        render(load_scene("fireworks"), tmp_path / name, SMALL, Clip(range(120, 122)))
        gc.collect()
        return wgpu.diagnostics.object_counts.get_dict()["Buffer"]["count"]

    assert buffers_after_a_render("a.mp4") >= buffers_after_a_render("b.mp4")


def test_the_command_reports_its_outputs_and_its_progress(tmp_path, capsys):
    arguments = ["render", "fireworks", "--size", "32x32", "--duration", "1", "--fps", "4", "--poster-at", "0.7"]
    assert run([*arguments, "-o", str(tmp_path / "a.mp4"), "-o", str(tmp_path / "a.png"), "--json"]) == 0
    printed = capsys.readouterr()
    video, poster = json.loads(printed.out)["outputs"]
    assert (video["format"], video["frames"], poster["format"], poster["first_frame"]) == ("hdr10", 4, "sdr", 3)
    assert "4/4 frames" in printed.err
    assert "left" in printed.err


def test_a_target_sets_defaults_that_options_beat(tmp_path):
    arguments = ["render", "fireworks", "--frames", "0", "--target", "social", "-o"]
    assert run([*arguments, str(tmp_path / "a.mp4"), "--quality", "draft"]) == 0
    assert run([*arguments, f"hdr10:{tmp_path}/b.mp4", "--size", "32x32", "--fps", "60", "--crf", "30"]) == 0
    shown = ("codec_name", "width", "height", "r_frame_rate")
    a, b = ([ffprobe(tmp_path / name)["streams"][0][key] for key in shown] for name in ("a.mp4", "b.mp4"))
    assert (a, b) == (["h264", 1080, 1920, "30/1"], ["hevc", 32, 32, "60/1"])
    assert verify(tmp_path / "b.mp4").provenance["encoder"]["parameters"] == "crf=30"


@pytest.mark.parametrize("name", ["a.mp4", "sdr:a.mp4"])
def test_better_quality_costs_more_bytes(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    sizes = []
    for quality in ("draft", "standard", "master"):
        render(load_scene("fireworks"), name, SMALL, Clip(range(150, 154)), Delivery(quality=quality), overwrite=True)
        sizes.append((tmp_path / "a.mp4").stat().st_size)
    assert sizes == sorted(sizes)


@pytest.mark.parametrize("quality", ["draft", "standard", "high", "master"])
@pytest.mark.parametrize("size", [Size(16, 16), Size(34, 62)])
def test_the_smallest_videos_encode_at_every_quality(tmp_path, quality, size):
    render(load_scene("fireworks"), tmp_path / "a.mp4", Picture(size), Clip(range(150, 155)), Delivery(quality=quality))
    assert verify(tmp_path / "a.mp4").faults == []


@pytest.mark.parametrize(("limit", "is_enough"), [("max\n", True), (f"{500 << 20}\n", False)])
def test_workers_fit_a_containers_memory(tmp_path, monkeypatch, limit, is_enough):
    (tmp_path / "memory.max").write_text(limit)
    monkeypatch.setattr("render_farm.core.host._CONTAINER_LIMIT", tmp_path / "memory.max")
    job = plan(SceneFootage(load_scene("fireworks"), Picture()), Clip(range(600)), [tmp_path / "a.mp4"], Delivery())
    assert (local.worker_count(job, 10, 8) > 1) == is_enough


def test_stopped_prores_resumes_beside_an_output_that_cuts_the_clip_otherwise(tmp_path, device):
    scene, clip = load_scene("fireworks"), Clip(range(25))
    store = Store(plan(SceneFootage(scene, SMALL), clip, [tmp_path / "a.mov"], Delivery()), RULES)
    store.prepare()
    for piece in ChunkRenderer(store.job, device, 1).run(store.chunk(0)):
        store.keep(piece, store.chunk(0).frames)
    render(scene, [tmp_path / "a.mov", tmp_path / "a.mp4"], SMALL, clip)
    render(scene, tmp_path / "alone" / "a.mov", SMALL, clip)
    assert (tmp_path / "a.mov").read_bytes() == (tmp_path / "alone" / "a.mov").read_bytes()
