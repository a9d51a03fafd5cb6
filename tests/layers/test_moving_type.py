"""Text that moves piece by piece, and counters."""

from fractions import Fraction

import numpy as np
import pytest

from render_farm import InputError, advise, perceive
from render_farm.core.picture import Size
from render_farm.layers.text.model import Counter
from render_farm.scene.stack import LayerStack

SIZE = (240, 80)


def text(words, *lines):
    return "\n".join(["duration = 20\n[[layers]]", 'kind = "text"\nsize = 0.3', f'text = "{words}"', *lines])


def stepping(by, key="enter", kind="fade"):
    return f'{key} = {{ kind = "{kind}", by = "{by}", over = 0, stagger = 1 }}'


def centres(frames):
    """Of the ink that each frame adds to the last, as (x, y)."""
    added = np.abs(np.diff([np.zeros(SIZE[::-1]), *(frame[..., 3] for frame in frames)], axis=0))
    return [np.argwhere(ink > 0.3).mean(axis=0)[::-1] for ink in added]


@pytest.mark.parametrize(
    ("words", "by", "order"),
    [
        ("ab c", "letter", [0, 1, 2]),
        ("e\u0301x\u0323", "letter", [0, 1]),
        ("one two three", "word", [0, 1, 2]),
        ("\u0645\u0628\u0631\u0648\u0643", "letter", [4, 3, 2, 1, 0]),
        ("go \u05d0\u05d1 \u05d2\u05d3 on", "word", [0, 2, 1, 3]),
    ],
)
def test_pieces_come_in_the_order_of_reading_to_where_whole_text_has_them(load, shoot, words, by, order):
    frames = shoot(load(text(words, stepping(by))), *range(len(order)), size=SIZE, transparent=True)
    assert np.argsort([x for x, _ in centres(frames)]).tolist() == order
    whole = shoot(load(text(words)), size=SIZE, transparent=True)
    assert np.array_equal(frames[-1], whole) and (frames[-2][..., 3] <= whole[..., 3] + 0.26).all()


def test_lines_leave_in_turn_and_the_last_goes_at_the_end(load, shoot):
    scene = load(text("up\\ndown", "max_lines = 5", stepping("line", "exit")))
    both, second, none = shoot(scene, 18.9, 19, 20, size=SIZE, transparent=True)
    assert both[:40].any() and not second[:40].any() and second[42:].any() and not none.any()


@pytest.mark.parametrize("kind", ["fade", "slide", "pop", "wipe"])
def test_pieces_settle_without_a_jump(load, shoot, kind):
    scene = load(text("Type \u2b50", "outline = 0.03", f'enter = {{ kind = "{kind}", by = "letter", stagger = 0.1 }}'))
    first, moving, nearly, rest = shoot(scene, 0, 0.3, 0.999, 1, size=SIZE)
    assert not first[..., :3].any() and 0 < moving[..., 0].sum() < 0.8 * rest[..., 0].sum()
    assert np.abs(nearly - rest).max() < 0.05


@pytest.mark.parametrize(
    ("table", "value", "written"),
    [
        ({}, 1234567.5, "1,234,568"),
        ({}, -999.4, "-999"),
        ({}, -0.2, "0"),
        ({"decimals": 2, "separator": ".", "point": ","}, 1234.005, "1.234,01"),
        ({"separator": "", "digits": 5}, 2027, "02027"),
        ({"rounding": "up"}, 9.01, "10"),
        ({"rounding": "up"}, 9.000000000000002, "9"),
        ({"rounding": "down", "decimals": 1}, 0.29, "0.2"),
        ({}, 1e15, "1,000,000,000,000,000"),
    ],
)
def test_numbers(table, value, written):
    assert Counter(**table).formatted(value) == written


@pytest.mark.parametrize("font", ["sans-serif", "serif"])
def test_a_counter_neither_jitters_nor_changes_size(load, font):
    key = 'keys = [{ at = 0, over = 10, ease = "linear", set = { counter.value = 1e6 } }]'
    stack = LayerStack(load(text("$${counter}", f'font = "{font}"', "counter = {}", "width = 0.3", key)), Size(*SIZE))
    facts = [stack.describe(Fraction(time))[0] for time in ("0", "1.11111", "4.07081", "10")]
    assert [each["lines"] for each in facts] == [["$0"], ["$111,111"], ["$407,081"], ["$1,000,000"]]
    assert facts[1]["box_px"] == facts[2]["box_px"]
    assert len({each["em_px"] for each in facts}) == 1 and facts[0]["em_px"] < 24


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["counter = {}"], "write {counter} where the number goes"),
        (["keys = [{ at = 0, set = { counter.value = 1 } }]"], "the layer has no counter"),
        (["end = 2", stepping("letter"), stepping("word", "exit")], "starts before its entrance by letter is over"),
    ],
)
def test_faults_are_named(load, lines, message):
    with pytest.raises(InputError, match=message):
        load(text("a b c", *lines))


@pytest.mark.parametrize("words", ["", " ", "\\n"])
def test_empty_text_draws_nothing_and_gets_no_advice(load, shoot, words):
    scene = load(text(words, "outline = 0.1", stepping("letter", kind="pop")))
    assert not np.any(shoot(scene, 0, 5, transparent=True))
    assert [item.code for item in advise(scene, Size(*SIZE))] == ["sparse-scene"]
    assert perceive(scene, 5, Size(*SIZE))["coverage"] == 0
