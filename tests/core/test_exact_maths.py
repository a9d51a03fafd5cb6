import numpy as np
import pytest

from render_farm.exact import colour, maths
from render_farm.exact.hashes import digest, pcg3d, uniform3

WIDE = np.random.default_rng(1).uniform(-300, 300, 20_000)
POSITIVE = np.exp(WIDE / 10)


@pytest.mark.parametrize(
    ("ours", "platform", "inputs"),
    [
        (maths.sin, np.sin, [WIDE * 100]),
        (maths.cos, np.cos, [WIDE * 100]),
        (maths.tan, np.tan, [WIDE / 200]),
        (maths.exp, np.exp, [WIDE]),
        (maths.exp2, np.exp2, [WIDE]),
        (maths.log, np.log, [POSITIVE]),
        (maths.cbrt, np.cbrt, [WIDE]),
        (maths.power, np.power, [POSITIVE, WIDE / 100]),
        (maths.atan2, np.arctan2, [WIDE, WIDE[::-1]]),
        (maths.acos, np.arccos, [WIDE / 300]),
    ],
)
def test_agrees_with_the_platform_for_arrays_and_scalars(ours, platform, inputs):
    np.testing.assert_allclose(ours(*inputs), platform(*inputs), rtol=5e-14, atol=1e-15)
    assert ours(*(float(values[7]) for values in inputs)) == ours(*inputs)[7]


def test_round_cases_are_exact():
    assert (maths.sin(0.0), maths.cos(0.0), maths.exp(0.0), maths.log(1.0), maths.exp2(-3.0)) == (0, 1, 1, 0, 0.125)
    assert (maths.power(0.0, 2.4), maths.atan2(0.0, 0.0), maths.acos(1.0)) == (0, 0, 0)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ((0, 0, 0), (0x9BAFD7C6, 0xA8E88A6B, 0x3F15482C)),
        ((0, 0, 1), (0x7F5DB8D2, 0x68E0A5AC, 0x3B10C274)),
        ((0x5EED, 7, 1), (0x57DB1A0A, 0x6BF24CF9, 0x9D99FC1C)),
        ((2**32 - 1,) * 3, (0xA5F48F40, 0xA4533E83, 0x515B8A62)),
    ],
)
def test_pcg3d_gives_the_published_words(words, expected):
    assert tuple(pcg3d(*words)) == expected


def test_a_draw_depends_only_on_its_address():
    assert (uniform3(5, np.arange(100), 2)[:, 40] == uniform3(5, 40, 2)).all()


def test_digest_is_xxh3_128_of_the_bytes_in_row_order():
    assert digest([]) == "99aa06d3014798d86001c324468d497f"
    block = np.arange(12, dtype=np.uint8).reshape(3, 4)
    assert digest([block.T]) == digest([block.T.tobytes()])


@pytest.mark.filterwarnings("ignore")
def test_colour_spaces_agree_with_colour_science():
    import colour as oracle

    spaces = oracle.RGB_COLOURSPACES
    for ours, source, target in [
        (colour.REC709_TO_REC2020, "ITU-R BT.709", "ITU-R BT.2020"),
        (colour.REC2020_TO_REC709, "ITU-R BT.2020", "ITU-R BT.709"),
        (colour.DISPLAY_P3_TO_REC709, "Display P3", "ITU-R BT.709"),
    ]:
        np.testing.assert_allclose(ours, oracle.matrix_RGB_to_RGB(spaces[source], spaces[target]), atol=1e-9)
    encoded = np.random.default_rng(2).random((3, 200))
    linear = colour.srgb_to_linear(encoded)
    np.testing.assert_allclose(linear, oracle.models.eotf_sRGB(encoded), atol=1e-12)
    np.testing.assert_allclose(colour.linear_to_srgb(linear), encoded, atol=1e-7)
    oklab = colour.linear_to_oklab(linear)
    np.testing.assert_allclose(oklab.T, oracle.XYZ_to_Oklab(oracle.sRGB_to_XYZ(encoded.T)), atol=3e-4)
    np.testing.assert_allclose(colour.oklab_to_linear(oklab), linear, atol=5e-6)
