"""Easing, transforms, entrances and exits."""

import shutil
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from render_farm import InputError, advise, perceive
from render_farm.core.picture import Size
from render_farm.exact.easing import eased
from render_farm.scene.stack import LayerStack

SQUARE = 'duration = 4\n[[layers]]\nkind = "svg"\nfile = "white.svg"\narea = "frame"\nheight = 0.4\n'
SIZE = (80, 40)  # The square is from (32, 12) to (48, 28).
TIMES = [index / 40 for index in range(41)]


def lit_box(frame):
    rows, columns = np.nonzero(frame[..., 0] > 0.01)
    return (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1) if len(rows) else None


def test_easing_is_chromiums():
    playwright = pytest.importorskip("playwright.sync_api")
    curves = {"ease-in": "in", "ease-out": "out", "ease-in-out": "in-out", "cubic-bezier(.34,1.56,.64,1)": "back"}
    curves |= {f"cubic-bezier{each}": each for each in [(0.7, -0.6, 0.3, 1.6), (0, 1, 0, 1), (0.9, 0, 0.1, 1)]}
    script = """([easing, times]) => times.map(time => {
        const effect = new KeyframeEffect(null, [], {duration: 1000, easing, fill: "both"});
        new Animation(effect).currentTime = 1000 * time;
        return effect.getComputedTiming().progress;
    })"""
    with playwright.sync_playwright() as driver:
        if not Path(program := shutil.which("chromium") or driver.chromium.executable_path).exists():
            pytest.skip("Chromium is not installed")
        page = driver.chromium.launch(executable_path=program).new_page()
        for css, ours in curves.items():
            assert [eased(ours, t) for t in TIMES] == pytest.approx(page.evaluate(script, [css, TIMES]), abs=1e-5)


def test_a_bounce_stays_short_of_its_target_and_a_spring_swings_about_it():
    bounce, spring = (np.array([eased(name, step / 1100) for step in range(1101)]) for name in ("bounce", "spring"))
    assert bounce[[400, 600, 800, 900, 1000, 1050]] == pytest.approx([1, 3 / 4, 1, 15 / 16, 1, 63 / 64])
    assert spring.max() == pytest.approx(1.23, abs=0.01) and np.count_nonzero(np.diff(spring[:-1] > 1)) == 4
    assert max(np.abs(np.diff(curve)).max() for curve in (bounce, spring)) < 0.01


def test_an_ease_overshoots_within_each_fields_range(load):
    values = 'transform.x = 0.1, opacity = 1, offset = [0, 0.1], color = "#f00"'
    scene = load(f'{SQUARE}opacity = 0\ncolor = "#000"\nkeys = [{{ at = 0, ease = "back", set = {{ {values} }} }}]')
    stack, most = LayerStack(scene, Size(*SIZE)), eased("back", 0.6)
    (painting,) = stack.draw(Fraction(3, 5), "sdr")
    assert most > 1.09 and (painting.view.e, painting.opacity) == (pytest.approx(8 * most), 1)
    assert (stack.systems[0].layer.offset, stack.systems[0].layer.color) == ((0, 0.1 * most), (1, 0, 0))


@pytest.mark.parametrize(
    ("transform", "box"),
    [
        ("scale_x = 2", (24, 12, 56, 28)),
        ('scale_x = 0.5, origin = "left"', (32, 12, 40, 28)),
        ("scale = 0.5, scale_y = 0.5, origin = [1, 1]", (40, 24, 48, 28)),
        ('rotate = 90, scale_x = 0.5, origin = "top-left"', (16, 12, 32, 20)),
    ],
)
def test_each_axis_scales_about_the_origin(load, shoot, transform, box):
    assert lit_box(shoot(load(f"{SQUARE}transform = {{ {transform} }}"), size=SIZE)) == box


@pytest.mark.parametrize(
    ("transition", "coming", "going"),
    [
        ('kind = "fade"', (32, 12, 48, 28), (32, 12, 48, 28)),
        ('kind = "slide", distance = 0.2', (32, 16, 48, 32), (32, 8, 48, 24)),
        ('kind = "slide", distance = 0.2, toward = "right"', (28, 12, 44, 28), (36, 12, 52, 28)),
        ('kind = "pop"', (36, 16, 44, 24), (36, 16, 44, 24)),
    ],
)
def test_a_layer_comes_and_goes(load, shoot, transition, coming, going):
    table = f'{{ {transition}, over = 1, ease = "linear" }}'
    frames = shoot(load(f"{SQUARE}start = 1\nenter = {table}\nexit = {table}"), 1, 1.5, 3.5, 4, 2.5, size=SIZE)
    assert list(map(lit_box, frames[:4])) == [None, coming, going, None]
    assert np.array_equal(frames[4], shoot(load(SQUARE), size=SIZE))


def test_a_wipe_comes_and_goes_the_same_way(load, shoot):
    coming, going = shoot(load(f'{SQUARE}enter = "wipe"\nexit = "wipe"'), 0.3, 3.7, size=SIZE)
    assert [(frame[20, 34, 0], frame[20, 45, 0]) for frame in (coming, going)] == [(1, 0), (0, 1)]


@pytest.mark.parametrize("word", ["fade", "slide", "pop", "wipe"])
def test_a_word_brings_in_any_kind_of_layer(load, shoot, word):
    show = '[[layers]]\nkind = "scene"\nfile = "fireworks"\nskip = 2\n'
    (gone, coming, there), plain = shoot(load(f'{show}enter = "{word}"'), 0, 0.1, 1), shoot(load(show), 0.1, 1)
    assert not gone[..., :3].any() and coming[..., :3].any()
    assert not np.array_equal(coming, plain[0]) and np.array_equal(there, plain[1])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('enter = "zoom"', "enter.kind: should be 'fade'"),
        ('enter = { kind = "fade", toward = "up" }', "a fade takes no toward"),
        ('exit = { kind = "fade", by = "word" }', "exit.by: only text has"),
        ('exit = { kind = "fade", stagger = 1 }', "stagger needs by"),
        ('keys = [{ at = 0, ease = "ease-out", set = { gain = 1 } }]', "did you mean 'out'"),
        ("keys = [{ at = 0, ease = [2, 0, 1, 1], set = { gain = 1 } }]", "each x from 0 to 1"),
        ('transform.origin = "centre"', "did you mean 'center'"),
    ],
)
def test_faults_are_named(load, line, message):
    with pytest.raises(InputError, match=message):
        load(SQUARE + line)


def test_check_and_inspect_see_effects_and_wait_for_entrances(load):
    title = (
        'kind = "text"\ntext = "Hello"\nenter = { kind = "slide", by = "letter", distance = 3 }\neffects = ["shadow"]'
    )
    assert advise(load(f'[[layers]]\nkind = "shape"\nfill = "#000"\n[[layers]]\n{title}'), Size(160, 90)) == []
    brighter = load('effects = [{ kind = "color", exposure = 1 }]\n[[layers]]\nkind = "shape"')
    assert perceive(brighter, 0, Size(160, 90))["light"]["peak_nits"] == pytest.approx(406, abs=1)
