"""Outputs and inputs in an object store: moto's S3 on loopback, with dummy keys and no metadata service."""

import io
import json
import logging
import os
import signal
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image

from render_farm import BatchOptions, run_batch
from render_farm.cli.main import run
from render_farm.core import urls
from render_farm.farm.object_folder import ObjectFolder
from tests.batch.conftest import harness, in_process  # noqa: F401
from tests.batch.support import files_in, finish, start, write_job, write_tone

pytest.importorskip("s3fs")
moto_server = pytest.importorskip("moto.server")

SECRET = "dummy-secret-key"
PICTURE = 'version = 1\nduration = 1\nvars.file = "absent.png"\n[[layers]]\nkind = "image"\nfile = "${file}"'
TINY = ["--size", "32x32", "--fps", "2"]


@pytest.fixture(scope="module")
def server():
    """`before` is called for each request, and may give a status to fail it with."""
    from werkzeug.serving import make_server

    moto = moto_server.create_backend_app("s3")
    state = SimpleNamespace(before=None)

    def application(environ, start_response):
        if status := state.before and state.before(environ["REQUEST_METHOD"], environ["PATH_INFO"]):
            start_response(status, [("Content-Length", "0"), ("Connection", "close")])
            return []
        return moto(environ, start_response)

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    http = make_server("127.0.0.1", 0, application, threaded=True)
    threading.Thread(target=http.serve_forever, daemon=True).start()
    state.address = f"http://127.0.0.1:{http.port}"
    state.environment = {
        "AWS_ENDPOINT_URL": state.address,
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_MAX_ATTEMPTS": "1",
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
            patch.delenv(name)
        for name, value in state.environment.items():
            patch.setenv(name, value)
        state.s3 = urls.file_system(urls.Url("s3://b/c"))
        yield state
        state.s3.clear_instance_cache()
    http.shutdown()


@pytest.fixture
def bucket(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server.before = None
    server.s3.mkdir(name := f"b-{os.urandom(4).hex()}")
    return f"s3://{name}"


def objects(server, folder):
    """Those that are not ours to keep hidden."""
    names = {name.removeprefix(folder[5:] + "/"): name for name in server.s3.find(folder)}
    return {name: server.s3.cat_file(key) for name, key in names.items() if ".render-farm/" not in name}


def png(colour):
    Image.new("RGB", (8, 8), colour).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def test_objects_have_the_bytes_of_files_and_follow_the_rules(server, bucket):
    def render(folder, *more):
        return run(["render", "fireworks", *TINY, "-o", f"sdr:{folder}/a.mp4", "-o", f"{folder}/##.png", *more])

    assert render("local", "--duration", "3") == render(f"{bucket}/out", "--duration", "3") == 0
    made = objects(server, f"{bucket}/out")
    assert made == files_in(Path("local")) and not Path("s3:").exists()
    assert server.s3.info(f"{bucket}/out/a.mp4")["ContentType"] == "video/mp4"

    asked = []
    server.before = lambda *request: asked.append(request)
    assert render(f"{bucket}/out", "--duration", "3") == 0
    assert not [path for method, path in asked if method != "HEAD" and path.endswith((".png", ".mp4"))]

    server.s3.pipe({f"{bucket}/out/01.png": b"", f"{bucket}/out/02.png": made["02.png"][:-20]})
    assert render(f"{bucket}/out", "--duration", "3") == 0 and objects(server, f"{bucket}/out") == made

    server.s3.pipe({f"{bucket}/out/00.png": png("red"), f"{bucket}/out/05.png": png("red")})
    assert render(f"{bucket}/out", "--duration", "1", "--update") == 2
    assert render(f"{bucket}/out", "--duration", "1", "--overwrite") == 0
    assert sorted(objects(server, f"{bucket}/out")) == ["00.png", "01.png", "05.png", "a.mp4"]


def test_shards_meet_in_the_store(server, bucket):
    clip = ["fireworks", *TINY, "--duration", "4", "-o"]
    assert [run(["render", *clip, f"{bucket}/a.mp4", "--shard", f"{number}/2"]) for number in (1, 2)] == [0, 0]
    assert run(["join", *clip, f"{bucket}/a.mp4"]) == run(["join", *clip, "a.mp4", "--from", f"{bucket}/"]) == 0
    assert run(["render", *clip, "b.mp4"]) == 0
    assert server.s3.cat_file(f"{bucket}/a.mp4") == Path("a.mp4").read_bytes() == Path("b.mp4").read_bytes()


def test_the_command_line_may_name_an_input_but_a_scene_may_not(server, bucket, capsys):
    server.s3.pipe({f"{bucket}/logo.png": png("red"), f"{bucket}/m.wav": write_tone(Path("m.wav")).read_bytes()})
    Path("s.toml").write_text(PICTURE)
    given = ["render", "s.toml", *TINY, "--set", f"vars.file={bucket}/logo.png"]
    assert run([*given, "-o", "a.png"]) == 0 and Image.open("a.png").getpixel((16, 16)) == (255, 0, 0)
    assert run([*given, "-o", "a.png"]) == 0 and "up to date" in capsys.readouterr().out
    assert run([*given, "-o", f"{bucket}/logo.png", "-y"]) == 2 and "is an input" in capsys.readouterr().err
    assert run([*given, "-o", "a.mp4", "--audio", f"{bucket}/m.wav"]) == 0
    assert run([*given, "-o", "b.mp4", "--audio", "m.wav"]) == 0
    assert Path("a.mp4").read_bytes() == Path("b.mp4").read_bytes()

    asked = []
    server.before = lambda *request: asked.append(request)
    Path("own.toml").write_text(PICTURE.replace("absent.png", f"{bucket}/logo.png"))
    Path("built.toml").write_text(PICTURE.replace("${file}", f"{bucket}/${{file}}"))
    Path("outer.toml").write_text(
        f'version = 1\n[[layers]]\nkind = "scene"\nfile = "s.toml"\nvars.file = "{bucket}/logo.png"'
    )
    for scene in (["own.toml"], ["built.toml", "--set", "vars.file=logo.png"], ["outer.toml"]):
        assert run(["render", *scene, "-o", "c.png"]) == 2
        assert "a scene cannot name an address" in capsys.readouterr().err
    assert not asked


@pytest.mark.usefixtures("in_process")
def test_credentials_reach_no_report_log_or_provenance(server, bucket, capsys):
    server.s3.pipe_file(f"{bucket}/logo.png", png("red"), ACL="public-read")
    signed = f"{server.address}/{bucket[5:]}/%s.png?token=hunter2"
    rows = f"file\n{signed % 'logo'}\n{signed % 'gone'}\ns3://me:hunter2@{bucket[5:]}/logo.png\n"
    server.s3.pipe_file(f"{bucket}/rows.csv", rows.encode())
    job = f'version = 1\nscenes = ["s.toml"]\nrows = "{bucket}/rows.csv"\noutputs = ["{{row}}.png"]\nsize = "32x32"'
    assert run(["batch", str(write_job(Path(), job, s_toml=PICTURE)), "--keep-going", "--json-progress"]) == 1
    assert run(["render", "fireworks", "-o", f"s3://me:hunter2@{bucket[5:]}/a.png"]) == 2
    assert json.loads(Path("job.report/report.json").read_text())["counts"]["rendered"] == 1
    left = [*map(str.encode, capsys.readouterr()), *(path.read_bytes() for path in Path().rglob("*") if path.is_file())]
    assert not [text for text in left if b"hunter2" in text or SECRET.encode() in text]


@pytest.mark.parametrize(
    ("output", "exit_code", "words"),
    [
        ("s3://no-such-bucket/a.png", 2, "no such bucket"),
        ("s3://a.png", 2, "needs a bucket"),
        ("ftp://127.0.0.1/a.png", 2, "must start with one of"),
        ("{server}/b/a.png", 2, "an output's address starts with"),
        ("{bucket}/denied/a.png", 2, "cannot use"),
        ("{bucket}/down/a.png", 3, "cannot reach"),
    ],
)
def test_a_store_that_cannot_be_used_is_named(server, bucket, capsys, monkeypatch, output, exit_code, words):
    monkeypatch.setattr(urls, "PATIENCE_S", 0.3)
    server.before = lambda method, path: ("denied" in path and "403 No") or ("down" in path and "502 Down")
    named = output.format(bucket=bucket, server=server.address)
    assert run(["render", "fireworks", *TINY, "-o", named]) == exit_code
    assert words in capsys.readouterr().err and not list(Path().iterdir())


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize("is_reached", [True, False])
def test_workers_write_to_the_store_themselves_if_they_can(server, bucket, monkeypatch, is_reached):
    if not is_reached:
        monkeypatch.setattr(ObjectFolder, "has_identity", lambda folder, token: False)
    job = {"scenes": ["fireworks"], "size": "32x32", "fps": 2, "duration": 3}
    report = run_batch(job | {"outputs": [f"{bucket}/a.mp4", f"{bucket}/#####.png"]}, BatchOptions(workers=1))
    assert report.workers[0].uploads == (8 if is_reached else 0)
    assert sum(result.size_bytes for result in report.outcomes[0].results) == sum(
        map(len, objects(server, bucket).values())
    )


def test_rows_through_a_killed_submitter_and_a_failing_store(server, bucket, harness):  # noqa: F811
    """The mock is slow: STORE_TEST_ROWS=200 takes a minute."""
    count = int(os.environ.get("STORE_TEST_ROWS", 16))
    rows = ["name,size", *(f"Person {number},0.2" for number in range(count))]
    text = 'version = 1\nscenes = ["title.toml"]\nrows = "people.csv"\nsize = "64x36"\n'
    text += f'outputs = ["{bucket}/{{name}}.png"]'
    job, environment = write_job(Path(), text, people_csv="\n".join(rows)), harness.environment | server.environment
    puts, failures = [], iter(range(8))

    def harm(method, path):
        if method == "PUT" and path.endswith(".png"):
            puts.append(path)
        if len(puts) == 4:
            killed.kill()
        return len(puts) > 8 and next(failures, None) is not None and "503 Unavailable"

    server.before = harm
    killed = start(job, environment, "--workers", "1")
    finish(killed, -signal.SIGKILL)
    report = finish(start(job, environment, "--workers", "2"))
    assert report["counts"]["kept"] >= 3 and report["counts"]["kept"] + report["counts"]["rendered"] == count
    assert next(failures, None) is None and len(server.s3.glob(f"{bucket}/*.png")) == count

    puts.clear()
    rows[8] = "Person 7,0.3"
    Path("people.csv").write_text("\n".join(rows))
    assert finish(start(job, environment, "--workers", "1", "--update"))["counts"]["kept"] == count - 1
    assert [path.rpartition("/")[2] for path in puts] == ["Person 7.png"]
    reached = {line.split()[2] for line in harness.socket_log.read_text().splitlines() if "bind" not in line}
    assert reached == {"127.0.0.1"}
