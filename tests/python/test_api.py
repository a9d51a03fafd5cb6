"""Scenes from dicts and arrays, frames as PNG, and the notebook."""

import base64
import io
import pickle
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import render_farm as rf

SMALL = rf.Size(64, 36)


def scene_of(*layers, **keys):
    return rf.load_scene({"version": 1, "layers": layers, **keys})


def opened(png):
    return np.asarray(Image.open(io.BytesIO(png)))


def shown(scene, picture=rf.Picture(SMALL, "sdr"), at=0):  # noqa: B008
    (frame,) = rf.frames(scene, picture, rf.Clip.select(1, at=at))
    return frame


def test_a_dict_is_the_scene_that_its_toml_is(tmp_path):
    (tmp_path / "a.toml").write_text(
        'version = 1\n[[layers]]\nkind = "fireworks"\nstart = 0.5\n'
        'cues = [{ burst = 1, apex = [0.1, 0.25], shell = "shape", points = [[0, 1], [1, 0], [0.5, 0]] }]'
    )
    points = np.array([[0, 1], [1, 0], [0.5, 0]])
    cue = {"burst": np.int64(1), "apex": np.float32([0.1, 0.25]), "shell": "shape", "points": points}
    built = scene_of({"kind": "fireworks", "start": Fraction(1, 2), "end": None, "cues": (cue,)})
    assert built.digest == rf.load_scene(tmp_path / "a.toml").digest


@pytest.mark.parametrize("kind", ["uint8", "uint16", "float", "bytes", "grey"])
def test_an_image_can_be_an_array_or_bytes(kind):
    rgb = np.random.default_rng(1).integers(0, 256, (36, 64, 3), np.uint8)
    rgb = rgb[..., :1].repeat(3, axis=2) if kind == "grey" else rgb
    Image.fromarray(rgb).save(file := io.BytesIO(), "png")
    given = {"uint8": rgb, "uint16": rgb * np.uint16(257), "float": rgb / 255, "bytes": file.getvalue()}
    scene = scene_of({"kind": "image", "file": given.get(kind, rgb[..., 0]), "area": "frame"})
    assert np.array_equal(opened(shown(pickle.loads(pickle.dumps(scene))).png()), rgb)


def test_bytes_reach_a_presets_variable_and_count_in_keys(tmp_path):
    def launch(colour):
        logo = (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><path fill="{colour}" d="M0 0H9L4 8z"/></svg>'
        )
        return scene_of({"kind": "scene", "file": "launch", "vars": {"logo": logo.encode()}, "start": 1})

    still = tmp_path / "a.png", rf.Picture(SMALL), rf.Clip.select(1, at=0)
    rf.render(launch("red"), *still)
    rf.render(launch("red"), *still)
    with pytest.raises(rf.InputError, match="update"):
        rf.render(launch("blue"), *still)


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (np.full((2, 2, 3), 255.0), "floats from 0 to 1"),
        (np.zeros((2, 2, 3), int), "uint8, uint16"),
        (np.zeros((3, 8, 8), np.uint8), r"not \(3, 8, 8\)"),
        (np.zeros((2, 2, 4), np.float16), r"frame\.png\(\)"),
        (b"no picture", "<bytes "),
        (object(), "cannot hold"),
    ],
)
def test_what_is_no_picture_is_refused_at_its_place(file, message):
    with pytest.raises(rf.InputError, match=rf"layers\[0\]\.file: .*{message}"):
        scene_of({"kind": "image", "file": file})


@pytest.mark.parametrize(("range", "transparent"), [("sdr", False), ("hdr", False), ("sdr", True)])
def test_a_frames_png_has_the_pixels_of_a_rendered_one(tmp_path, range, transparent):
    scene, picture = rf.load_scene("fireworks"), rf.Picture(SMALL, range, transparent)
    rf.render(scene, tmp_path / "a.png", picture, rf.Clip.select(1, at=1), range=range)
    png = shown(scene, picture, at=1)._repr_png_()
    assert opened(png).any()
    assert np.array_equal(opened(png), opened((tmp_path / "a.png").read_bytes()))


def test_an_error_in_progress_cancels_and_the_render_resumes(tmp_path):
    def cancel(done, total):
        if done:
            raise RuntimeError

    job = scene_of({"kind": "text", "text": "A"}), tmp_path / "####.png", rf.Picture(SMALL), rf.Clip.select(2)
    with pytest.raises(RuntimeError):
        rf.render(*job, progress=cancel)
    assert 0 < len(list(tmp_path.glob("*.png"))) < 120
    rf.render(*job)
    assert len(list(tmp_path.glob("*.png"))) == 120


def test_the_notebook_runs_and_shows_its_pictures(tmp_path):
    import nbclient
    import nbformat

    notebook = nbformat.read(Path(__file__).parents[2] / "examples/notebook.ipynb", 4)
    nbclient.NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    sheet, frame, video, _ = (out.data for cell in notebook.cells for out in cell.get("outputs", ()) if "data" in out)
    assert [opened(base64.b64decode(each["image/png"])).shape[:2] for each in (sheet, frame)] == [
        (362, 964),
        (360, 640),
    ]
    assert video["text/html"].startswith("<video")
    assert "audio" in rf.verify(tmp_path / "out/notebook.mp4").facts
