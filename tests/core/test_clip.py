from fractions import Fraction

import pytest

from render_farm.core.clip import Clip, parse_fps
from render_farm.core.errors import InputError


@pytest.mark.parametrize("written", ["23.976", "24000/1001", 23.976, "23.98"])
def test_ntsc_rates_are_exact(written):
    assert parse_fps(written) == Fraction(24000, 1001)


def test_options_choose_the_frames():
    assert Clip.select(10).frames == range(600)
    assert Clip.select(10, fps=30, duration=0.1).frames == range(3)
    assert Clip.select(10, frames="700-702").frames == range(700, 703)
    still = Clip.select(10, fps=24, at="0.1")
    assert [still.time_of(number) for number in still.frames] == [Fraction(1, 10)]


@pytest.mark.parametrize(
    "options",
    [
        {"frames": "5-4"},
        {"frames": "a"},
        {"duration": 0},
        {"duration": "1e999999999"},
        {"duration": "nan"},
        {"at": -1},
        {"at": 1, "duration": 1},
        {"fps": 0},
        {"fps": "1/0"},
        {"duration": 10**6},
    ],
)
def test_impossible_clips_are_refused(options):
    with pytest.raises(InputError):
        Clip.select(10, **options)
