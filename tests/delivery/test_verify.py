"""`verify` passes what we make, and fails each fault that users meet."""

import json
import shutil
import struct
from fractions import Fraction

import pytest

from render_farm import Clip, Picture, SceneOptions, Size, load_scene, render
from render_farm.checks.verify.file import verify
from render_farm.cli.main import run
from tests.delivery.support import ffmpeg

SMALL, CLIP = Picture(Size(160, 90)), Clip(range(20, 26), Fraction(10))
FAST_START = ("-movflags", "+faststart")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    render(load_scene("fireworks"), [folder / name for name in ("a.mp4", "e/##.exr", "p/##.png")], SMALL, CLIP)
    return folder


@pytest.fixture
def copy(made, tmp_path):
    """Without the manifests, so that a fault must be found in the file itself."""
    return shutil.copytree(made, tmp_path / "copy", ignore=shutil.ignore_patterns(".*"))


def faults(path):
    return "\n".join(verify(path).faults)


@pytest.mark.parametrize("name", ["a.mp4", "e", "p/##.png"])
def test_our_files_pass_and_show_their_provenance(made, name, capsys):
    assert run(["verify", str(made / name), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["facts"]["frames"], report["facts"]["size"]) == (6, "160x90")
    assert report["provenance"]["scene_digest"] == load_scene("fireworks").digest
    assert run(["verify", str(made / name)]) == 0
    assert report["provenance"]["scene_digest"] in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("-tag:v", "hev1", *FAST_START), "hev1"),
        ((), "index comes last"),
        (("-frames:v", "1", *FAST_START), "frames: it has 1, but was rendered with 6"),
        (("-bsf:v", "hevc_metadata=transfer_characteristics=1", *FAST_START), "state different colours"),
        (("-bsf:v", "hevc_metadata=colour_primaries=2", *FAST_START), "does not state its primaries"),
        (("-bsf:v", "setts=pts=PTS+gte(PTS\\,3000)*500", *FAST_START), "not evenly spaced"),
    ],
)
def test_a_careless_remux_fails(copy, options, message):
    ffmpeg("-i", copy / "a.mp4", "-c", "copy", *options, copy / "b.mp4")
    assert message in faults(copy / "b.mp4")


def test_pq_with_no_light_metadata_fails(copy):
    tags = ("-color_primaries", "bt2020", "-color_trc", "smpte2084", "-colorspace", "bt2020nc")
    ffmpeg("-f", "lavfi", "-i", "color=s=32x32:d=0.1", "-pix_fmt", "yuv420p10le", *tags, copy / "b.mp4")
    assert "bitstream states no MaxCLL" in faults(copy / "b.mp4")
    assert "container states no mastering display" in faults(copy / "b.mp4")


def test_made_up_light_levels_fail(copy):
    movie = (copy / "a.mp4").read_bytes()
    at = movie.index(b"clli") + 4
    (copy / "a.mp4").write_bytes(movie[:at] + struct.pack(">2H", 1000, 400) + movie[at + 4 :])
    assert "MaxFALL is stated as 400" in faults(copy / "a.mp4")
    assert "differ on MaxCLL" in faults(copy / "a.mp4")


@pytest.mark.parametrize("name", ["a.mp4", "e/22.exr", "p/22.png"])
@pytest.mark.parametrize("share", [0, 0.1, 0.9])
def test_a_truncated_file_fails(copy, name, share):
    data = (copy / name).read_bytes()
    (copy / name).write_bytes(data[: int(len(data) * share)])
    assert run(["verify", str(copy / name.split("/")[0])]) == 1


def test_one_changed_bit_fails_by_the_manifest(made, tmp_path):
    path = shutil.copytree(made, tmp_path / "copy") / "a.mp4"
    data = path.read_bytes()
    path.write_bytes(data[:-1] + bytes([data[-1] ^ 1]))
    assert "has changed since it was rendered" in faults(path)


def test_gaps_and_strangers_in_a_sequence_fail(copy):
    (copy / "e/22.exr").unlink()
    render(load_scene("fireworks", SceneOptions(seed=9)), copy / "e/26.exr", SMALL, Clip(range(26, 27), CLIP.fps))
    assert verify(copy / "e").faults == ["26.exr is from another render than 20.exr", "frame 22 is missing"]


def test_a_missing_file_is_bad_input(tmp_path):
    assert run(["verify", str(tmp_path / "absent.mp4")]) == 2
