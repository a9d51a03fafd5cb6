"""Preflight, resume, trust, retries and the report, with workers that are threads of the test."""

import errno
import json
import shlex
import shutil
import threading
import wave
from pathlib import Path
from types import SimpleNamespace

import av
import numpy as np
import pytest
from PIL import Image
from xxhash import xxh128_hexdigest

from render_farm import Clip, InputError, MachineError, Picture, load_batch, load_scene, render
from render_farm.cli.main import run
from render_farm.farm.batch.dealing import deal
from render_farm.farm.batch.options import BatchOptions
from render_farm.farm.batch.run import run_batch
from render_farm.farm.scheduler import remote, vetting
from render_farm.farm.scheduler.workers import WorkerSlot
from render_farm.farm.shard import Shard
from tests.batch.support import FIREWORKS, TITLE, files_in, hidden_in, write_job

pytestmark = pytest.mark.usefixtures("in_process")

ROWS = """
version = 1
scenes = ["title.toml"]
rows = "people.csv"
outputs = ["out/{name}.png"]
size = "96x54"
"""
ONE_CHUNK = FIREWORKS.replace("duration = 6", "duration = 2").replace("[1, 2, 3]", "[1]")


def batch(job, workers=2, listener=None, **options):
    return run_batch(job, BatchOptions(workers=workers, **options), listener=listener)


def statuses(report):
    return [outcome.status for outcome in report.outcomes]


def test_faults_stop_all_rendering_unless_told_to_keep_going(tmp_path, capsys):
    rows = "name,size\nAnn,0.2\n\U00013000,0.2\nBob,big\nann,0.3\nOld,0.2\n" + "x" * 300 + ",0.2\nCy,0.2\n"
    job = write_job(tmp_path, ROWS, people_csv=rows)
    (tmp_path / "out").mkdir()
    (tmp_path / "out/Old.png").write_text("precious")
    assert run(["batch", str(job)]) == 2
    errors = capsys.readouterr().err.splitlines()
    causes = ["no font has", "size: should be", "clashes with an output of variant 1", "--overwrite", "name too long"]
    for line, (error, cause) in enumerate(zip(errors[:-1], causes, strict=True), start=3):
        assert f"line {line} (" in error and cause in error
    assert files_in(tmp_path / "out") == {"Old.png": b"precious"}
    assert run(["batch", str(job), "--keep-going"]) == 1
    assert sorted(files_in(tmp_path / "out")) == ["Ann.png", "Cy.png", "Old.png"]


def test_a_second_run_does_only_what_is_missing_damaged_or_changed(tmp_path, one_process, in_process):
    job, out = write_job(tmp_path, FIREWORKS), tmp_path / "out"
    assert statuses(batch(job)) == ["rendered"] * 3
    assert files_in(out) == one_process
    in_process.calls.clear()
    again = batch(job)
    assert statuses(again) == ["kept"] * 3 and all(outcome.thumbnail.exists() for outcome in again.outcomes)
    assert {function for _, function in in_process.calls} == {"inspect"}

    (out / "1/03.exr").unlink()
    (out / "1/07.exr").write_bytes(one_process["1/07.exr"][:-9])
    assert [outcome.frames_drawn for outcome in batch(job).outcomes] == [2, 0, 0]
    assert files_in(out) == one_process and not hidden_in(out)

    job.write_text(FIREWORKS.replace("duration = 6", "duration = 1"))
    assert statuses(batch(job, only=[2])) == ["failed"]
    assert statuses(batch(job, only=[2], update=True)) == ["rendered"]
    assert sorted(files_in(out / "2")) == ["00.exr", "01.exr"]


def test_shards_make_the_whole_and_see_clashes_between_them(tmp_path):
    job = write_job(tmp_path, ROWS, people_csv="name\nAnn\nBob\nCy\nANN\n")
    first, second = (batch(job, shard=Shard(number, 2), keep_going=True) for number in (1, 2))
    assert (statuses(first), statuses(second)) == (["rendered"] * 2, ["rendered", "failed"])
    assert sorted(files_in(tmp_path / "out")) == ["Ann.png", "Bob.png", "Cy.png"]
    assert (first.page.name, second.page.name) == ("report-1-of-2.html", "report-2-of-2.html")


def test_inputs_are_frozen_and_each_goes_to_a_worker_once(tmp_path, in_process):
    inputs = tmp_path / "inputs"
    inputs.mkdir()
    Image.new("RGB", (8, 8), "#ff0000").save(inputs / "red.png")
    with wave.open(str(inputs / "tone.wav"), "wb") as music:
        music.setparams((1, 2, 8000, 0, "NONE", ""))
        music.writeframes((np.sin(np.arange(16000) / 3) * 9000).astype("<i2").tobytes())
    text = 'version = 1\nscenes = ["picture.toml"]\noutputs = ["sdr:../{seed}.mp4"]\naudio = "tone.wav"\n'
    job = write_job(
        inputs,
        text + 'size = "32x32"\nfps = 4\nduration = 1\nmatrix.seed = [1, 2]',
        picture_toml='version = 1\n[[layers]]\nkind = "image"\nfile = "red.png"',
    )
    sent = []
    in_process.meddle = staticmethod(lambda name, function, given: sent.extend(given[2] if function == "begin" else ()))

    def remove_inputs(event):
        if event["event"] == "planned":
            for path in inputs.glob("*.*"):
                path.unlink()

    assert statuses(batch(job, 1, remove_inputs, report_folder=tmp_path / "report")) == ["rendered"] * 2
    assert len(sent) == 1
    with av.open(tmp_path / "2.mp4") as clip:
        assert next(clip.decode(video=0)).to_ndarray(format="rgb24")[16, 16] == pytest.approx([255, 0, 0], abs=6)
        clip.seek(0)
        assert max(frame.to_ndarray().max() for frame in clip.decode(audio=0)) > 0.1


def test_a_dry_run_writes_nothing_and_estimates_the_size(tmp_path, one_process):
    job = write_job(tmp_path, FIREWORKS)
    before = set(tmp_path.iterdir())
    report = batch(job, dry_run=True)
    assert set(tmp_path.iterdir()) == before and statuses(report) == ["pending"] * 3
    assert report.estimate.frames == 36
    assert report.estimate.bytes == pytest.approx(sum(map(len, one_process.values())), rel=0.35)


def test_a_disk_that_is_too_small_is_refused_before_rendering(tmp_path, monkeypatch):
    job = write_job(tmp_path, ONE_CHUNK)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=1000))
    report = batch(job)
    assert isinstance(report.stopped_by, MachineError) and "has 1.0 kB free" in report.stop_reason
    assert not (tmp_path / "out").exists()
    # Less than the worst case, but enough by the sample.
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=60_000))
    assert statuses(batch(job)) == ["rendered"]


def test_a_disk_that_fills_stops_the_run_and_corrupts_nothing(tmp_path, monkeypatch, one_process):
    job, write, room = write_job(tmp_path, FIREWORKS), Path.write_bytes, iter(range(20))

    def write_until_full(path, data):
        if ".render-farm-part" in str(path) and next(room, None) is None:
            write(path, data[: len(data) // 2])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, data)

    with monkeypatch.context() as full:
        full.setattr(Path, "write_bytes", write_until_full)
        assert run(["batch", str(job), "--workers", "1"]) == 3
    assert "No space left" in json.loads((tmp_path / "job.report/report.json").read_text())["stopped_by"]
    assert files_in(tmp_path / "out").items() < one_process.items()
    assert [outcome.frames_drawn for outcome in batch(job).outcomes] == [0, 8, 12]
    assert files_in(tmp_path / "out") == one_process and not hidden_in(tmp_path / "out")


@pytest.mark.parametrize(
    ("asked", "answer", "problem"),
    [
        ("version", "0.0.1", "it runs render-farm 0.0.1"),
        ("software", {"render-farm code": "0"}, "its render-farm code is 0, but the submitter's is"),
        ("software", {"numpy": "1.0"}, "its numpy is 1.0, but the submitter's is"),
        ("enter", ("Odd GPU", ["glare"]), "Odd GPU drew the canary with other bits, in glare"),
    ],
)
def test_a_worker_that_differs_gets_no_work(tmp_path, in_process, asked, answer, problem):
    job = write_job(tmp_path, ROWS, people_csv="name\nAnn\nBob\n")
    in_process.meddle = staticmethod(lambda name, function, given: function == asked and answer)
    report = batch(job)
    assert isinstance(report.stopped_by, MachineError) and problem in report.stop_reason
    assert not any(function == "begin" for _, function in in_process.calls)
    in_process.meddle = staticmethod(lambda name, function, given: (name, function) == ("local-1", asked) and answer)
    assert [outcome.workers for outcome in batch(job).outcomes] == [["local-2"]] * 2


@pytest.mark.parametrize(("error", "attempts"), [(RuntimeError("device lost"), 3), (InputError("too many"), 1)])
def test_faults_are_retried_on_another_worker_but_bad_input_is_not(tmp_path, in_process, monkeypatch, error, attempts):
    # Each fault has the whole canary drawn again, which takes seconds. Its mark must not outlive this stand-in.
    monkeypatch.setattr(vetting, "inexact_parts", lambda adapter: {})
    monkeypatch.setattr(vetting.tempfile, "tempdir", str(tmp_path))
    job, tried, both_at_work = write_job(tmp_path, ROWS, people_csv="name\nAnn\nBob\n"), [], threading.Barrier(2)
    started = set()

    def meddle(name, function, given):
        if function == "begin" and name not in started:
            started.add(name)
            both_at_work.wait(60)
        if function == "begin" and b"Ann.png" in given[1].job.pickled:
            tried.append(name)
            raise error

    in_process.meddle = staticmethod(meddle)
    report = batch(job)
    assert statuses(report) == ["failed", "rendered"] and str(error) in report.outcomes[0].cause
    assert (len(tried), len(set(tried))) == (attempts, min(2, attempts))


def test_workers_take_the_gpus_of_the_best_backend_in_turn(monkeypatch):
    kinds = [("Vulkan", "DiscreteGPU")] * 2 + [("OpenGL", "DiscreteGPU"), ("Vulkan", "CPU")]
    adapters = [SimpleNamespace(info={"backend_type": backend, "adapter_type": kind}) for backend, kind in kinds]
    monkeypatch.setattr(remote, "matching_adapters", lambda wanted: adapters)
    assert [remote.adapter_of(WorkerSlot("", number, 3), None) for number in range(3)] == ["#0", "#1", "#0"]


def test_progress_lines_are_json_and_add_up(tmp_path, capsys):
    assert run(["batch", str(write_job(tmp_path, ONE_CHUNK)), "--json-progress"]) == 0
    events = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [event["event"] for event in events if event["event"] != "progress"] == [
        "planned",
        "worker",
        "variant",
        "finished",
    ]
    assert events[0]["frames"] == events[-3]["frames_done"] == events[-2]["frames_drawn"] == 4


def test_the_page_shows_pictures_causes_and_a_command_that_works(tmp_path, browser_page):
    folder = tmp_path / "it's a <b>job"
    folder.mkdir()
    job = write_job(folder, ROWS, people_csv="name,size\n<script>throw 1</script> & co,0.2\nBob,9\n")
    browser_page.goto(batch(job, keep_going=True).page.as_uri())
    failed, rendered = browser_page.locator("article").all()
    assert "size: should be less than or equal to 4" in failed.inner_text()
    assert "<script>throw 1</script> & co" in rendered.inner_text()
    browser_page.wait_for_function("document.images[0].naturalWidth == 96")
    browser_page.fill("input", "bob")
    assert failed.is_visible() and not rendered.is_visible()
    command = shlex.split(failed.locator("code").inner_text())
    browser_page.fill("input", "")
    with browser_page.expect_response(lambda response: response.url.endswith("co.png")):
        rendered.locator("a").click()

    (folder / "title.toml").write_text(TITLE.replace('size = "${size}"', ""))
    assert run(command[1:]) == 0
    assert (folder / "out/Bob.png").exists()


def test_a_cell_of_endless_digits_fails_only_its_own_variant(tmp_path):
    report = batch(write_job(tmp_path, ROWS, people_csv=f"name\n{'7' * 100_000}\nAnn\n"), keep_going=True)
    assert statuses(report) == ["failed", "rendered"]


def test_update_redoes_only_the_changed_row_and_spares_an_edited_file(tmp_path):
    job = write_job(tmp_path, ROWS, people_csv="name,size\nAnn,0.2\nBob,0.2\nCy,0.2\n")
    batch(job)
    (tmp_path / "people.csv").write_text("name,size\nAnn,0.2\nBob,0.3\nCy,0.3\n")
    Image.open(tmp_path / "out/Cy.png").rotate(180).save(tmp_path / "out/Cy.png")
    edited = (tmp_path / "out/Cy.png").read_bytes()
    assert statuses(batch(job, keep_going=True)) == ["kept", "failed", "failed"]
    assert statuses(batch(job, keep_going=True, update=True)) == ["kept", "rendered", "failed"]
    assert (tmp_path / "out/Cy.png").read_bytes() == edited


def test_no_variant_replaces_what_another_reads(tmp_path):
    scene = 'version = 1\nvars.file = ""\nvars.name = ""\n[[layers]]\nkind = "image"\nfile = "${file}"'
    job = write_job(tmp_path, ROWS, title_toml=scene, people_csv="name,file\na,out/b.png\nb,out/c.png\n")
    (tmp_path / "out").mkdir()
    for name in "bc":
        Image.new("RGB", (8, 8), "red").save(tmp_path / f"out/{name}.png")
    before = (tmp_path / "out/b.png").read_bytes()
    report = batch(job, overwrite=True, keep_going=True)
    assert statuses(report) == ["rendered", "failed"] and "is an input" in report.failures[0].cause
    assert (tmp_path / "out/b.png").read_bytes() == before


@pytest.mark.parametrize("name", ["report.html", "report.json"])
def test_a_report_replaces_only_a_report(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match="not a report of ours"):
        batch(write_job(tmp_path, ONE_CHUNK), report_folder=tmp_path, overwrite=True)
    assert (tmp_path / name).read_text() == "{}"


def test_a_worker_with_another_plugin_does_not_draw(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "render_farm.farm.footage.SceneFootage.plugin_digests", property(lambda _: {"dots": "abc"}, lambda *_: None)
    )
    monkeypatch.setattr(remote, "plugin_digest", lambda kind: "other")
    assert "its plug-in dots is other" in batch(write_job(tmp_path, ONE_CHUNK)).stop_reason


def test_the_report_has_values_checksums_and_the_outputs_of_rows_that_have_gone(tmp_path, monkeypatch):
    (folder := tmp_path / "job").mkdir()
    job = write_job(folder, ROWS, people_csv="name\nAnn\nBob\n")
    batch(job)
    (folder / "people.csv").write_text("name,size\nAnn,0.2\n,1\n")
    assert batch(job).orphans == []  # A row has no name, so it might be Bob's.
    (folder / "people.csv").write_text("name,size\nAnn,0.2\n")
    assert statuses(batch(job)) == ["failed"] and statuses(batch(job, update=True)) == ["rendered"]
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        page = batch("job/job.toml").page
        report = json.loads(page.with_suffix(".json").read_text())
        assert report["orphans"] == ["out/Bob.png"] and "out/Bob.png" in page.read_text()
    ((output,),), data = [variant["outputs"] for variant in report["variants"]], (folder / "out/Ann.png").read_bytes()
    assert (output["path"], output["bytes"], output["xxh128"]) == ("out/Ann.png", len(data), xxh128_hexdigest(data))
    assert report["variants"][0]["values"] == {"name": "Ann", "size": "0.2"} and (folder / "out/Bob.png").exists()
    assert list(folder.glob("job.report/thumbnails/*")) == [folder / report["variants"][0]["thumbnail"]]
    (folder / "out/Bob.png").unlink()
    assert batch(job).orphans == []


def test_a_name_too_long_in_bytes_fails_the_preflight(tmp_path):
    report = batch(write_job(tmp_path, ROWS, people_csv=f"name\nAnn\n{'é' * 130}\n"))
    assert statuses(report) == ["pending", "failed"] and "name too long" in report.failures[0].cause


def test_a_job_from_a_dictionary_with_rows_from_any_iterable(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    batch(write_job(tmp_path, ROWS, people_csv="name,size\nAnn,0.25\n007,0.25\n"))
    rows = ({"Name": name, "size": 0.25} for name in ("Ann", "007"))
    report = batch({"scenes": [Path("title.toml")], "rows": rows, "outputs": ["code/{name}.png"], "size": "96x54"})
    assert files_in(tmp_path / "code") == files_in(tmp_path / "out") and report.page is None
    assert json.dumps(report.as_json()) and report.summary == "batch: 2 rendered"


def test_disjoint_ranges_share_a_pattern_and_shards_split_a_long_sequence(tmp_path, one_process):
    job = {"scenes": ["fireworks"], "size": "64x48", "fps": 2, "seed": 1}
    frames = {name[2:]: data for name, data in one_process.items() if name.startswith("1/")}
    ranges = {"outputs": [f"{tmp_path}/a/##.exr"], "matrix": {"frames": ["6-11", "0-5", "5-6"]}}
    assert statuses(batch(job | ranges, keep_going=True)) == ["rendered", "rendered", "failed"]
    whole = {"outputs": [f"{tmp_path}/b/##.exr"], "duration": 6}
    assert [batch(job | whole, shard=Shard(number, 3)).outcomes[0].frames_drawn for number in (1, 2, 3)] == [4] * 3
    assert files_in(tmp_path / "a") == files_in(tmp_path / "b") == frames


@pytest.mark.parametrize("lost", [None, 2])
def test_shards_split_a_long_video_and_a_run_over_their_folders_joins_it(tmp_path, one_process, lost):
    text = FIREWORKS.replace("[1, 2, 3]", "[1]").replace("]\nsize", ', "out/poster.png"]\nsize')
    (tmp_path / "all").mkdir()
    job = write_job(tmp_path / "all", text)
    for number in {1, 2, 3} - {lost}:
        (folder := tmp_path / str(number)).mkdir()
        first, again = (batch(write_job(folder, text), shard=Shard(number, 3)) for _ in range(2))
        assert (first.outcomes[0].frames_drawn, statuses(again), again.orphans) == (4, ["kept"], [])
        assert "`batch --only 1` joins it" in first.outcomes[0].warnings[0]
        shown = first.as_json()["variants"][0]["outputs"][0]
        assert shown == {"path": "out/1.mp4", "shard_folder": f"out/1.mp4.shard-{number}-of-3"}
        shutil.copytree(folder / "out", tmp_path / "all/out", dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
    joined = batch(job)
    assert (statuses(joined), joined.outcomes[0].frames_drawn) == (["rendered"], 4 if lost else 0)
    for folder in list((tmp_path / "all/out").rglob("*.shard-*")):
        shutil.rmtree(folder)
    made = files_in(tmp_path / "all/out")
    assert all(made[name] == data for name, data in one_process.items() if name.startswith("1"))
    assert "poster.png" in made and statuses(batch(job, shard=Shard(2, 3))) == ["kept"]


def test_a_shard_refuses_a_users_file_before_it_draws(tmp_path):
    job = {"scenes": ["fireworks"], "outputs": [f"{tmp_path}/a.mp4"], "size": "64x48", "fps": 2, "duration": 6}
    (tmp_path / "a.mp4").write_text("precious")
    assert "not ours" in batch(job, shard=Shard(1, 3)).failures[0].cause


@pytest.mark.parametrize("part", [{"only": [1]}, {"shard": Shard(1, 2)}])
def test_part_of_a_batch_spares_the_inputs_of_the_rest(tmp_path, part):
    for name in ("a.png", "b.png"):
        Image.new("RGB", (8, 8), "red").save(tmp_path / name)
    before = files_in(tmp_path)
    scene = {"version": 1, "vars": {"logo": ""}, "layers": [{"kind": "image", "file": "${logo}"}]}
    rows = [{"name": "a", "logo": f"{tmp_path}/b.png"}, {"name": "c", "logo": f"{tmp_path}/a.png"}]
    job = {"scenes": [scene], "rows": rows, "outputs": [tmp_path / "{name}.png"], "size": "32x32"}
    assert "is an input of this batch" in batch(job, overwrite=True, **part).failures[0].cause
    assert files_in(tmp_path) == before


@pytest.mark.parametrize(
    "fault",
    [{"duration": 1, "at": 0}, {"fps": "x", "at": 0}, {"size": "huge"}, {"seed": "x"}, {"name": ""}, {"share": "x"}],
)
def test_a_faulty_row_s_inputs_are_spared(tmp_path, fault):
    for name in ("a.png", "b.png"):
        Image.new("RGB", (8, 8), "red").save(tmp_path / name)
    before = (tmp_path / "a.png").read_bytes()
    layers = [{"kind": "text", "text": "A", "size": "${share}"}, {"kind": "image", "file": "${logo}"}]
    scene = {"version": 1, "vars": {"logo": "", "share": 0.2}, "layers": layers}
    sound = dict.fromkeys(fault, "") | {"name": "a", "logo": f"{tmp_path}/b.png"}
    rows = [sound, {"name": "c", "logo": f"{tmp_path}/a.png"} | fault]
    job = {"scenes": [scene], "rows": rows, "outputs": [tmp_path / "{name}.png"], "size": "32x32"}
    report = batch(job, overwrite=True, keep_going=True)
    assert statuses(report) == ["failed", "failed"] and "is an input of this batch" in report.failures[0].cause
    assert (tmp_path / "a.png").read_bytes() == before


def test_a_faulty_scene_s_inputs_are_spared(tmp_path):
    Image.new("RGB", (8, 8), "red").save(tmp_path / "fireworks.png")
    before = (tmp_path / "fireworks.png").read_bytes()
    text = 'version = 1\nscenes = ["fireworks", "broken.toml"]\noutputs = ["{scene}.png"]\nsize = "32x32"'
    job = write_job(tmp_path, text, broken_toml='version = 1\n[[layers]]\nfile = "fireworks.png"\nopacity = "x"')
    report = batch(job, overwrite=True, keep_going=True)
    assert statuses(report) == ["failed", "failed"] and "is an input of this batch" in report.failures[0].cause
    assert (tmp_path / "fireworks.png").read_bytes() == before


def test_variants_that_a_link_makes_one_file_clash(tmp_path):
    (tmp_path / "2.png").symlink_to("1.png")
    job = {"scenes": ["fireworks"], "outputs": [tmp_path / "{seed}.png"], "size": "32x32", "matrix": {"seed": [1, 2]}}
    assert "clashes with an output of variant 1" in batch(job, overwrite=True).failures[0].cause


def test_shards_are_balanced_by_length():
    job = {"scenes": ["fireworks"], "outputs": ["{duration}.mp4"], "matrix": {"duration": [1, 2, 60, 3, 30, 24]}}
    variants = load_batch(job).variants
    assert [list(deal(variants, Shard(number, 2))) for number in (1, 2)] == [[3], [1, 2, 4, 5, 6]]
    dealt = [deal(variants, Shard(number, 3)) for number in (1, 2, 3)]
    assert dealt == [{3: Shard(1, 3), 5: None}, {3: Shard(2, 3), 6: None}, {1: None, 2: None, 3: Shard(3, 3), 4: None}]


def test_a_job_from_python_takes_scenes_as_dictionaries_and_pictures_as_arrays_or_bytes(tmp_path):
    Image.new("RGB", (8, 8), "blue").save(tmp_path / "blue.png")
    scene = {"version": 1, "vars": {"logo": ""}, "layers": [{"kind": "image", "file": "${logo}"}]}
    rows = [{"logo": np.full((8, 8, 3), (255, 0, 0), np.uint8)}, {"logo": (tmp_path / "blue.png").read_bytes()}]
    job = {"scenes": [scene], "rows": rows, "outputs": [tmp_path / "{scene}-{row}.png"], "size": "32x32"}
    assert (statuses(batch(job)), statuses(batch(job))) == (["rendered"] * 2, ["kept"] * 2)
    shown = [Image.open(tmp_path / f"scene-1-{row}.png").getpixel((16, 16)) for row in (1, 2)]
    assert shown == [(255, 0, 0), (0, 0, 255)]


def test_the_whole_canary_is_drawn_once_for_a_machine_and_again_after_a_fault(tmp_path, monkeypatch):
    verdicts = [{}, {"the glare pass": "0"}, {"the glare pass": "0"}]
    monkeypatch.setattr(vetting, "inexact_parts", lambda adapter: verdicts.pop(0))
    monkeypatch.setattr(vetting.tempfile, "tempdir", str(tmp_path))
    found = [vetting.wrongly_drawn(None, is_after_fault=is_after_fault) for is_after_fault in (0, 0, 1, 0)]
    assert found == [[], [], ["the glare pass"], ["the glare pass"]] and not verdicts


@pytest.mark.parametrize("is_shared", [True, False])
def test_footage_is_sent_only_to_a_worker_that_lacks_it(tmp_path, in_process, monkeypatch, one_process, is_shared):
    (footage := tmp_path / "in.mp4").write_bytes(one_process["1.mp4"])
    scene = {"version": 1, "duration": 6, "layers": [{"kind": "video", "file": footage}]}
    render(load_scene(scene), tmp_path / "alone/##.png", Picture((64, 48)), Clip.select(6, fps=2))
    if not is_shared:
        monkeypatch.setattr(remote, "_holds", lambda *file: False)
        in_process.meddle = staticmethod(lambda name, function, given: function == "begin" and hide(given))

    def hide(given):
        if any(call == "receive" for _, call in in_process.calls):
            footage.unlink(missing_ok=True)

    batch({"scenes": [scene], "outputs": [tmp_path / "out/##.png"], "size": "64x48", "fps": 2}, 1)
    assert files_in(tmp_path / "out") == files_in(tmp_path / "alone")
    assert [function for _, function in in_process.calls].count("receive") == (0 if is_shared else 2)
