"""A converter skips tiles that are as they were. Its codes and levels must still be those of a fresh one."""

import functools
from fractions import Fraction

import numpy as np
import pytest

from render_farm import InputError, Picture, Size, load_scene
from render_farm.delivery.colour.signal import HDR10
from render_farm.drawing.paint import builders
from render_farm.drawing.paint.painting import DrawList, Painting
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.convert.converter import Converter
from render_farm.gpu.paint.placed import MAX_GROUP_DEPTH
from render_farm.pipeline.frame_renderer import FrameRenderer
from render_farm.scene.stack import LayerStack
from scripts.random_scenes.scenes import write_scene
from tests.paint.support import BLACK, SIZE, WHITE, Studio

BACKDROP = '[[layers]]\nkind = "svg"\nfile = "back.svg"\narea = "frame"\nfit = "stretch"\nheight = 1\n'
TEXT = 'kind = "text"\ntext = "Hi"\nsize = 0.4\n'
SPARKS = """kind = "sparks"
start = 0.6
[[layers.effects]]
name = "a"
[[layers.effects.emitters]]
rate = 90
max_particles = 99
size = 0.3
"""
OVER_IT = {
    "comes and goes": f"{TEXT}start = 0.5\nend = 1.1",
    "fades": f"{TEXT}keys = [{{ at = 0.6, over = 0.3, set = {{ opacity = 0.3 }} }}]",
    "moves": f"{TEXT}keys = [{{ at = 0.6, over = 0.3, set = {{ transform.x = 0.3 }} }}]",
    "is repainted": f"{TEXT}keys = [{{ at = 0.6, over = 0.3, set = {{ tracking = 1 }} }}]",
    "is repainted aslant": f"{TEXT}transform.rotate = 80\nkeys = [{{ at = 0.6, set = {{ tracking = 1 }} }}]",
    "glows": 'kind = "fireworks"\nstart = 0.4\nend = 1.3\nskip = 1',
    "glares": 'kind = "fireworks"\nstart = 0.4\nskip = 1\nglare = { strength = 0.5 }',
    "has cubes": SPARKS,
    "has sprites": f'{SPARKS}draw = "billboard"',
}


def assert_as_fresh(scene, picture, device):
    renderer, kept = (
        FrameRenderer(LayerStack(scene, picture.size), picture, device),
        Converter(device, picture.size, HDR10.conversion()),
    )
    for number in range(9):
        canvas = renderer.draw(Fraction(number, 5))
        fresh = Converter(device, picture.size, HDR10.conversion())
        np.testing.assert_equal(tuple(kept.convert(canvas)), tuple(fresh.convert(canvas)), f"frame {number}")


@pytest.mark.parametrize("case", OVER_IT)
def test_a_layer_over_a_still_backdrop_in_several_bands(tmp_path, device, monkeypatch, case):
    monkeypatch.setattr("render_farm.pipeline.frame_renderer.Canvas", functools.partial(Canvas, band_px=64))
    (tmp_path / "back.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 4"><path d="M0 0H4V4H0Z" fill="navy"/></svg>'
    )
    (tmp_path / "scene.toml").write_text(f"version = 1\n{BACKDROP}[[layers]]\n{OVER_IT[case]}\n")
    assert_as_fresh(load_scene(tmp_path / "scene.toml"), Picture(Size(156, 90)), device)


def test_a_sheet_that_was_repainted_in_a_frame_that_then_failed(device):
    left, right = (Painting(DrawList(BLACK, [builders.discs([(x, 30)], 9, WHITE)])) for x in (15, 55))
    nested = builders.discs([(9, 9)], 5, WHITE)
    for _ in range(MAX_GROUP_DEPTH + 1):
        nested = builders.grouped(nested, 0.9)
    studio = Studio(device)
    kept, fresh = (Converter(device, SIZE, HDR10.conversion()) for _ in range(2))
    studio.draw(left)
    kept.convert(studio.canvas)
    with pytest.raises(InputError, match="nested"):
        studio.draw(right, Painting(DrawList(None, [nested])))
    assert studio.draw(right)[30, 55, 0] == 1
    np.testing.assert_equal(tuple(kept.convert(studio.canvas)), tuple(fresh.convert(studio.canvas)))


def test_a_saver_scene_with_an_open_shutter(device):
    assert_as_fresh(load_scene("balloons"), Picture(Size(156, 90)).with_shutter(180, 5), device)


@pytest.mark.parametrize("seed", range(8))
def test_random_scenes(tmp_path, device, seed):
    subject = write_scene(tmp_path, seed)
    assert_as_fresh(subject.load(tmp_path), subject.picture("hdr"), device)


@pytest.mark.parametrize("case", OVER_IT)
def test_still_layers_that_are_kept_as_one_give_the_frames_and_codes_of_a_fresh_start(tmp_path, device, case):
    # The card rests, moves while the layer over it is changing, and rests again.
    card = 'kind = "shape"\nheight = 0.5\neffects = ["shadow"]\nkeys = [{ at = 1, over = 0.1, set = { width = 0.5 } }]'
    layers = ['kind = "shape"\nfill = ["#123", "#789"]', card, OVER_IT[case]]
    (tmp_path / "scene.toml").write_text("\n[[layers]]\n".join(["version = 1", *layers]))
    scene, picture = load_scene(tmp_path / "scene.toml"), Picture(Size(156, 90))

    def start():
        renderer = FrameRenderer(LayerStack(scene, picture.size), picture, device)
        return renderer, Converter(device, picture.size, HDR10.conversion())

    (renderer, kept), kept_counts = start(), set()
    for time_s in (Fraction(number, 12) for number in range(24)):
        alone, fresh = start()
        canvas, expected = renderer.draw(time_s), alone.draw(time_s)
        np.testing.assert_equal(tuple(kept.convert(canvas)), tuple(fresh.convert(expected)), f"at {time_s}")
        np.testing.assert_equal(canvas.read(), expected.read(), f"at {time_s}")
        kept_counts.add(len(renderer._renderer._still._kept))
    assert {0, 2} <= kept_counts
