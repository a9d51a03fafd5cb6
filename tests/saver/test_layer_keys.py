"""A TOML layer's keys on values inside a saver document."""

import json
import pickle
import re
from fractions import Fraction

import pytest
from pytest import approx

from render_farm import Clip, Picture, Size, frames, hashes, load_scene
from render_farm.core.errors import InputError
from render_farm.scene.stack import LayerStack
from tests.saver import gallery
from tests.saver.scenes import CENTRE, DOT, HD, layer, scene, segment, sequence

SMALL = Picture(Size(96, 54))
DOTS = scene(layer(DOT | {"color": "#000"}, key="dot", position=CENTRE), layer(gallery.DISC, key="inks"))
BLOCK = {"kind": "textBlock", "text": "#000", "maxWidth": 1, "fontSize": 0.1}


@pytest.fixture
def keyed(tmp_path):
    def keyed(document, *keys, fields=""):
        """Each key is (at, over, what it sets), and glides evenly."""
        (tmp_path / "inner.json").write_text(json.dumps(document))
        text = f'version = 1\n[[layers]]\nkind = "saver"\nfile = "inner.json"\n{fields}\n'
        for at, over, values in keys:
            text += f'[[layers.keys]]\nat = {at}\nover = {over}\nease = "linear"\nset = {{ {values} }}\n'
        (tmp_path / "scene.toml").write_text(text, "utf-8")
        return pickle.loads(pickle.dumps(load_scene(tmp_path / "scene.toml")))

    return keyed


def painting(loaded, time_s):
    return LayerStack(loaded, HD).draw(Fraction(str(time_s)), "hdr")[0]


def specs(loaded, time_s):
    return [part.moment.spec for part in LayerStack(loaded, HD).systems[0].playing(Fraction(str(time_s)))]


def test_a_colour_glides_as_floats_in_linear_light_on_the_scenes_clock(keyed, device):
    loaded = keyed(DOTS, (3, 1, 'scene.dot.sprite.color = "#f00"'), fields="start = 2\nskip = 0.5")
    for at, red in ((2.5, 0), (3.001, 0.001), (3.3, 0.3), (9, 1)):
        (frame,) = frames(loaded, SMALL, Clip.select(1, at=at))
        assert frame.pixels[27, 48, :3] == approx([red, 0, 0], rel=2e-3)


def test_values_that_the_document_leaves_out_glide_from_their_defaults(keyed):
    values = 'scene.dot.transform.scale = 3, "scene.layers[1].opacity" = 0, scene.finish.grain = 1'
    loaded = keyed(DOTS, (1, 2, values), (0, 0, 'scene.background.color = "#fff"'))
    (spec,) = specs(loaded, 2)
    assert (spec.layers[0].transform.scale, spec.layers[1].opacity, spec.background.color) == (2, 0.5, "#fff")
    assert painting(loaded, 2).finish.grain == 0.5


def test_a_key_takes_over_from_the_timeline(keyed):
    timeline = {"keys": [{"t": 0, "path": "layers.0.opacity", "value": 0, "dur": 4000, "ease": "linear"}]}
    loaded = keyed(scene(layer(opacity=1), timeline=timeline), (1, 2, "scene.layers.0.opacity = 1"))
    assert [specs(loaded, at)[0].layers[0].opacity for at in (1, 2, 3.5)] == [0.75, 0.75, 1]


def test_words_step_and_their_glyphs_are_looked_for_at_loading(keyed):
    loaded = keyed(scene(layer(BLOCK)), (0, 2, 'scene.layers.0.sprite.text = "#fff"'))
    assert specs(loaded, 1)[0].layers[0].sprite.text == "#fff"
    with pytest.raises(InputError, match="U\\+10FFFD"):
        keyed(scene(layer(BLOCK)), (0, 2, 'scene.layers.0.sprite.text = "\U0010fffd"'))


def test_in_a_sequence_keys_run_on_through_laps_and_reach_the_bed_and_the_finish(keyed):
    document = sequence(segment("a", DOTS), segment("b", scene()), loop=True, bed=DOTS, finish={"grain": 1})
    loaded = keyed(document, (0, 10, "scene.dot.opacity = 0, scene.bed.inks.opacity = 0, scene.finish.grain = 0"))
    for at, left in ((1, 0.9), (5, 0.5)):
        assert [[entry.opacity for entry in spec.layers] for spec in specs(loaded, at)] == [[1, left], [left, 1]]
        assert painting(loaded, at).finish.grain == left


PAINTED = scene(*gallery.SHAPES[:2], gallery.DRAWINGS[1], ghosting=0.3, background=gallery.SKY)
REPAINT = (
    'scene.ghosting = 0.7, scene.background.stops.1.color = "#0f0", scene.layers.1.opacity = 0.4, '
    'scene.layers.0.sprite.colors = ["#fff", "#f00", "#00f", "#000"], '
    'scene.layers.2.sprite.parts.0.gradient.stops.0.color = "#0ff"'
)
MORPHED = sequence(
    segment("a", PAINTED, {"type": "morph", "dur": 500}, 1000),
    segment("b", PAINTED | {"background": {"type": "solid", "color": "#123"}}, {"type": "fade", "dur": 500}, 1000),
    loop=True,
)


@pytest.mark.parametrize("document", [PAINTED, MORPHED], ids=["scene", "sequence"])
def test_under_ghosting_a_frame_alone_equals_that_of_a_run(keyed, device, document):
    loaded, rate = keyed(document, (0.3, 2.5, REPAINT)), Fraction(7)
    full = list(hashes(loaded, SMALL, Clip(range(18), rate)))
    for number in (9, 17):
        assert list(hashes(loaded, SMALL, Clip(range(number, number + 1), rate))) == [full[number]]
    (plain,) = hashes(keyed(document), SMALL, Clip(range(9, 10), rate))
    assert (plain.state_hash == full[9].state_hash, plain.pixel_hash == full[9].pixel_hash) == (True, False)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ('scene.dot.sprite.colr = "#fff"', "scene.dot.sprite.colr: cannot be keyed: the scene has no such value (did"),
        ("scene.seed = 3", "no such value"),
        ("scene.dot.sprite.radius = [0.2, 0.3]", "not paint"),
        ("scene.dot.spin = 3", "not paint"),
        ("scene.inks.region.x = [0, 0.5]", "not paint"),
        ('scene.inks.sprite.colors = ["#fff"]', "as long as the scene's (4)"),
        ('scene.dot.key = "spot"', "not paint"),
        ("scene.dot.opacity = 2", "layers[0].opacity: must be less than or equal to 1"),
        ("scene.dot.opacity = 2027-01-01", "must be a number"),
        ('scene.dot.sprite.color = "srgb 1 1 1"', "must be a colour"),
        ('scene.inks.sprite.color = "#fff"', "no effect"),
        ("scene.layers = []", "key its members"),
        ('"scene.inks.sprite.colors" = ["#fff"], "scene.inks.sprite.colors.0" = "#fff"', "keyed too"),
        ("dot.opacity = 0", "scene.PATH"),
    ],
)
def test_what_cannot_be_keyed(keyed, values, message):
    with pytest.raises(InputError, match=r"scene\.toml: layers\[0\]\.keys\[1\]\.set\..*" + re.escape(message)):
        keyed(DOTS, (0, 1, "opacity = 0"), (1, 1, values))
