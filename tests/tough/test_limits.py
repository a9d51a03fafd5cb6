"""Input past a limit in docs/limits.md is refused before anything is drawn."""

import logging
from fractions import Fraction

import numpy as np
import pytest

from render_farm import Clip, Picture, Size, frames, hashes, load_scene
from render_farm.core.errors import InputError
from render_farm.drawing.outlines.flatten import Line
from render_farm.drawing.outlines.rings import area
from render_farm.drawing.outlines.strokes import stroke_rings
from render_farm.layers.fireworks import ambient
from render_farm.scene.stack import LayerStack

SIZE = Size(32, 18)
SVG_LAYER = '[[layers]]\nkind = "svg"\nfile = "a.svg"\n'
FIREWORKS = '[[layers]]\nkind = "fireworks"\n'
SPARKS = """
[[layers]]
kind = "sparks"
{}
[[layers.effects]]
name = "pile"
emitters = [{{ burst = {count}, max_particles = {count}, speed = 0, size = 0.01, draw = "{draw}" }}]
"""


@pytest.fixture
def load(tmp_path):
    def load(text, svg=""):
        (tmp_path / "a.svg").write_text(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 99 99">{svg}</svg>')
        (tmp_path / "a.toml").write_text(f"version = 1\n{text}")
        return load_scene(tmp_path / "a.toml")

    return load


PAST_A_LIMIT = {
    "over the limit of 16 MiB": "#" * (16 << 20),
    "over the limit of 2,097,152 characters": "a = [" + "1," * (1 << 20),
    "more than 16 parts": "a." * 100_000 + "a = 1",
    "dotted key has more": "a = { " + "a." * 100_000 + "a = 1 }",
    "nest too deeply": "a = " + "[" * 100_000,
    "too many digits": "seed = " + "9" * 5000,
    "at most 256": FIREWORKS * 257,
    "less than or equal to 86400": f"duration = 86401\n{FIREWORKS}",
    "at most 4000": f'[[layers]]\nkind = "text"\ntext = "{"a" * 4001}"',
    "less than or equal to 1048576": SPARKS.format("", count=(1 << 20) + 1, draw="cube"),
    "size: should be greater": '[[layers]]\nkind = "text"\ntext = "a"\nsize = 1e-320',
    "variables come to more than": f'description = "{"${a}" * 2000}"\nvars.a = "{"a" * 1000}"',
    "over 160 cued shells": FIREWORKS + 'quality = "film"\ncues = [{ burst = 9, salvo = 161 }]',
    "over 500 cued shells are in the sky at 89": FIREWORKS + "[[layers.cues]]\nburst = 900\nsalvo = 200\n" * 3,
}


@pytest.mark.parametrize("cause", PAST_A_LIMIT)
def test_a_scene_past_a_limit_is_refused_before_its_first_frame(load, cause):
    with pytest.raises(InputError, match=cause):
        LayerStack(load(PAST_A_LIMIT[cause]), SIZE)


def test_the_largest_frames_take_fewer_layers(load):
    LayerStack(load(FIREWORKS * 32), Size(7680, 4320))
    with pytest.raises(InputError, match="33 layers, and the limit at 7680x4320 is 32"):
        LayerStack(load(FIREWORKS * 32 + '[[layers]]\nkind = "scene"\nfile = "fireworks"'), Size(7680, 4320))


@pytest.mark.parametrize(
    ("svg", "cause"),
    [
        (f'<path d="M0 0{"c9e9 0 0 9e9 1 0" * 4000}"/>', "shows nothing"),
        ('<path d="M0 0H99" stroke="red" stroke-dasharray="1e-29"/>', "shows nothing"),
        (f"<style>*{{{'fill:red;' * 2000}}}</style>{'<g/>' * 1001}", "<style> sets more than"),
    ],
    ids=["curves", "dashes", "styles"],
)
def test_a_small_svg_cannot_ask_for_endless_work(load, svg, cause):
    with pytest.raises(InputError, match=cause):
        load(SVG_LAYER, svg)


HATCHING = "".join(f'<path d="M0 {n / 13}h99v.01H0zM{n / 13} 0v99h.01V0z"/>' for n in range(1100))


@pytest.mark.parametrize(
    ("text", "svg"),
    [
        (FIREWORKS + 'cues = [{ burst = 1, svg = "a.svg" }]', HATCHING),
        (SVG_LAYER + 'keys = [{ at = 5, set = { color = "#fff" } }]', HATCHING),
        (SVG_LAYER, f'<clipPath id="c">{HATCHING}</clipPath><circle r="9" clip-path="url(#c)"/>'),
    ],
    ids=["cue", "colour", "clip"],
)
def test_shapes_that_cross_a_million_times_are_drawn(load, text, svg):
    (frame,) = frames(load(text, svg), Picture(Size(600, 600), transparent=True), Clip.select(1, at=2))
    assert frame.pixels.any()


def test_ambient_shells_that_end_for_good_are_planned_no_further(load, monkeypatch):
    planned = []
    monkeypatch.setattr(ambient, "wait_s", lambda unit: planned.append(unit) or 1.0)
    LayerStack(load(FIREWORKS + "changes = [{ at = 5, ambient = false }]"), SIZE).state_hash(Fraction(9))
    assert 1 < len(planned) <= 6


def test_many_strokes_joined_in_groups_cover_what_they_should():
    lines = [Line(np.array([(x, 0.0), (x, 10.0)]), closed=False) for x in range(300)]
    (ring,) = stroke_rings(lines, 3, cap="butt")
    assert area(ring) == pytest.approx(302 * 10)


@pytest.mark.parametrize(("count", "warnings"), [(16_384, 0), (20_000, 1)])
def test_a_sampled_pile_of_particles_is_warned_of_once(load, caplog, count, warnings):
    scene = load(SPARKS.format("", count=count, draw="billboard"))
    with caplog.at_level(logging.WARNING):
        list(hashes(scene, Picture(SIZE), Clip(range(2, 4))))
    assert sum("an even sample" in message for message in caplog.messages) == warnings


def test_a_key_can_turn_the_sun_right_round(load):
    key = """sun.towards = [1, 0, 0]
keys = [
    { at = 0, over = 2, set = { sun.towards = [-1, 0, 0], stage.fog = 3 } },
    { at = 9, set = { stage.background = [0, 0, 0] } },
]"""
    stack = LayerStack(load(SPARKS.format(key, count=1, draw="cube")), SIZE)
    spaces = [stack.draw(Fraction(time_s), "hdr")[0] for time_s in range(3)]
    assert [space.lighting.towards_sun for space in spaces] == [(1, 0, 0), (0, 1, 0), (-1, 0, 0)]
    assert not any(space.fog_m for space in spaces)
