"""Times in beats and from markers."""

from fractions import Fraction

import pytest

from render_farm import InputError
from render_farm.core.picture import Size
from render_farm.scene.stack import LayerStack

CLOCK = """
tempo = 120
first_beat = 0.25
duration = "outro + 4b"
markers = { drop = 4.2, outro = "32b", late = "end - 1" }
[[layers]]
kind = "svg"
file = "white.svg"
"""


@pytest.mark.parametrize(
    ("written", "seconds"),
    [
        *[("16b", 8.25), ("1.5 beats", 1), ("1/2b", 0.5), ("2b - 0.1", 1.15), ("2.5s", 2.5), ("drop", 4.2)],
        *[("drop + 2b", 5.2), ("drop-0.5", 3.7), ("outro", 16.25), ("end", 18.25), ("late", 17.25)],
        *[("near 9.4", 9.25), ("near drop - 1b", 3.75)],
    ],
)
def test_a_moment(load, written, seconds):
    scene = load(f'{CLOCK}start = "{written}"\nkeys = [{{ at = "{written}", over = "2b", set = {{ gain = 1 }} }}]')
    assert scene.duration_s == Fraction("18.25")
    assert scene.digest == load(f"{CLOCK}start = {seconds}\nkeys = [{{ at = {seconds}, set = {{ gain = 1 }} }}]").digest


def test_a_length_has_no_first_beat_and_may_lie_between_markers(load):
    assert [load(f'{CLOCK}skip = "{skip}"').layers[0].skip for skip in ("3b", "outro - drop")] == [1.5, 12.05]


def test_a_beat_that_falls_on_a_frame_shows_in_that_frame(load):
    stack = LayerStack(load(f'{CLOCK}start = "1b"', "tempo=90", "first_beat=0"), Size(16, 9))
    assert [bool(stack.draw(Fraction(frame, 60), "sdr")) for frame in (39, 40)] == [False, True]


def test_times_inside_a_layer_keep_to_the_scenes_clock(load):
    changes = 'changes = [{ at = "drop", ambient = false }, { at = 3, ambient = true }]'
    scene = load(f'{CLOCK}[[layers]]\nkind = "fireworks"\nstart = "4b"\nskip = 1\n{changes}')
    assert [change.at for change in scene.layers[1].changes] == [2.95, 3]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ("start=dorp", r"layers\[0\].start: there is no marker 'dorp': did you mean 'drop'"),
        ("start=drop + outro", "is not a moment"),
        ("start=drop - 5", "greater than or equal to 0"),
        ("start=0,15", "should be seconds.* not '0,15'"),
        ("skip=drop", "is a moment, not a length"),
        ("markers.outro=late", "is given from itself"),
        ("markers.end=3", "`end` is the duration"),
        ("markers.unused=true", "markers.unused"),
        ("tempo=0", "tempo: should be greater"),
    ],
)
def test_a_faulty_time_is_named(load, edit, message):
    with pytest.raises(InputError, match=message):
        load(CLOCK, edit)


def test_beats_need_a_tempo(load):
    with pytest.raises(InputError, match="start: is in beats, so the scene needs a tempo"):
        load('[[layers]]\nkind = "fireworks"\nstart = "4b"')


def test_the_longest_chain_of_markers_resolves(load):
    chain = "\n".join(f'm{index} = "m{index + 1} + 1"' for index in range(199))
    assert load(f'[markers]\n{chain}\nm199 = 0\n[[layers]]\nkind = "fireworks"\nstart = "m0"').layers[0].start == 199
