import json
import math
from fractions import Fraction
from itertools import groupby

import numpy as np
import pytest

from render_farm.cli.main import run
from render_farm.core.picture import Picture, Size
from render_farm.exact.hashes import digest
from render_farm.layers.sparks.panel import WARNING, panel_rows
from render_farm.pipeline.frame_renderer import FrameRenderer
from render_farm.scene.load import load_scene
from render_farm.scene.model import SceneOptions
from render_farm.scene.stack import LayerStack
from tests.sparks.scenes import SIZE, draw


@pytest.fixture(scope="module")
def counts():
    """After each number of ticks."""
    stage = LayerStack(load_scene("sparks"), SIZE)
    return [stage.describe(Fraction(tick, 60))[0] for tick in range(601)]


@pytest.mark.parametrize(
    ("ticks", "sparks", "puff", "clamped", "reserved"),
    [
        (1, 96, 2, 1602, 704),
        (30, 53, 60, 49877, 704),
        (60, 0, 101, 99787, 448),
        (120, 73, 103, 199604, 704),
        (240, 0, 0, 399246, 64),
        (600, 70, 0, 998170, 320),
    ],
)
def test_the_counts_are_the_reference_readings(counts, ticks, sparks, puff, clamped, reserved):
    assert [effect["live"] for effect in counts[ticks]["effects"]] == [sparks, puff, 64]
    assert [effect["refused"] for effect in counts[ticks]["effects"]] == [0, 0, clamped]
    assert counts[ticks]["pool"]["reserved"] == reserved


def test_the_spam_sits_still_the_puff_cycles_and_bursts_never_overlap(counts):
    sparks, puff, spam = zip(*(tick["effects"] for tick in counts), strict=True)
    assert {tick["live"] for tick in spam[1:]} == {64}
    assert max(tick["runs"] for tick in sparks) == 1
    live = [tick["live"] for tick in puff]
    assert (max(live), live.index(0, 1)) == (111, 185)
    assert [is_alive for is_alive, _ in groupby(map(bool, live))] == [False, True, False, True, False]
    assert live[:300] == live[300:600]


def test_particles_fade_to_nothing_and_take_their_gradients_colour():
    (glare,) = LayerStack(load_scene("sparks"), SIZE).draw(Fraction(1, 2), "hdr")
    sparks, puff, spam = (batch.style.ramp for batch in glare.source[0].batches)
    assert not sparks[-1, 3:6].any() and not spam[-1, 3:6].any() and puff[-1, 6] == 0
    assert np.allclose(spam[:-1, 3] / spam[:-1, 5], np.linspace(0.3, 0.05, len(spam))[:-1])


def test_the_orbit_closes():
    camera = "camera={ eye = [0, 3.6, 9], target = [0, 1.1, 0], orbit = 42 }"
    (system,) = LayerStack(load_scene("sparks", SceneOptions(overrides=(camera,))), SIZE).systems
    for seconds in (0, 7, 42, 42 * 2000 + 7):
        angle = math.tau * seconds / 42
        assert system.camera.at(Fraction(seconds)).eye == pytest.approx(
            (9 * math.sin(angle), 3.6, 9 * math.cos(angle)), abs=1e-9
        )


def test_inspect_lists_the_effects_and_the_pool(capsys):
    assert run(["inspect", "sparks", "--at", "1", "--size", "64x36", "--json"]) == 0
    (layer,) = json.loads(capsys.readouterr().out)["layers"]
    listed = [tuple(effect[key] for key in ("name", "live", "share", "refused")) for effect in layer["effects"]]
    assert listed == [("sparks", 0, 256, 0), ("puff", 101, 384, 0), ("spam", 64, 64, 99787)]
    assert (layer["pool"]["reserved"], layer["pool"]["capacity"]) == (448, 2048)


def test_the_panel_reads_one_instant(counts):
    rows = list(panel_rows(load_scene("sparks").layers[0], counts[120]))
    assert [f"{row.label} {row.value}" for row in rows] == [
        *("LIVE 240", "SPARKS 73", "PUFF 103 ON", "SPAM 64/64", "CLAMPED 199 604", "POOL 704/2 048")
    ]
    assert [row.label for row in rows if row.colour == WARNING] == ["SPAM", "CLAMPED"]


@pytest.mark.parametrize(("name", "width"), [("spam", 196), ("a-very-long-name-for-an-effect", 276)])
def test_the_panels_text_stays_inside_it(device, name, width):
    size = Size(960, 540)
    overrides = ("panel=true", "effects[2].emitters[0].rate=1e12", f'effects[2].name="{name}"')
    _, panel = LayerStack(load_scene("sparks", SceneOptions(overrides=overrides)), size).draw(Fraction(20), "sdr")
    pixels = draw(device, [panel], size, transparent=True)[:400]
    rows, columns = np.nonzero(pixels[..., 3])
    assert (columns.min(), rows.min(), columns.max(), rows.max()) == (16, 16, 15 + width, 15 + 124)
    rows, columns = np.nonzero(pixels[..., 0] > 0.25)
    assert 24 <= columns.min() < columns.max() < 8 + width and 24 <= rows.min() < rows.max() < 132


@pytest.mark.parametrize(("preset", "range", "moment"), [("sparks", "hdr", "41/24"), ("explosion", "sdr", "17/24")])
def test_a_frame_is_the_same_on_every_adapter_alone_or_after_others(device, each_device, preset, range, moment):
    no_sky = SceneOptions(overrides=("vars.scenery=0",) if preset == "explosion" else ())  # Its light would add.
    scene, picture, moment = load_scene(preset, no_sky), Picture(SIZE, range), Fraction(moment)
    canvas = FrameRenderer(LayerStack(scene, SIZE), picture, device).draw(moment)
    alone = canvas.read()
    camera = FrameRenderer(LayerStack(scene, SIZE), picture, each_device)
    camera.draw(Fraction(2))
    camera.draw(Fraction(1, 2))
    assert digest([camera.draw(moment).read()]) == digest([alone])
    assert (alone.max() <= 1) == (range == "sdr")
