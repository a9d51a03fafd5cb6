"""The device's codes, against the float32 twin bit for bit and against colour-science."""

import warnings
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from render_farm.core.picture import Picture, Size
from render_farm.delivery.colour.signal import HDR10, HLG, SDR_VIDEO
from render_farm.delivery.formats import FORMATS
from render_farm.exact import curves, primaries
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.convert.converter import LEVEL_STEPS_PER_NIT, Converter
from render_farm.pipeline.frame_renderer import FrameRenderer
from render_farm.scene.load import load_scene
from render_farm.scene.stack import LayerStack
from tests.delivery import twin
from tests.delivery.support import patches

with warnings.catch_warnings(action="ignore"):
    import colour

SIGNALS = {f"{format.name}{format.extension}": format.signal for format in FORMATS}
SPACES = {
    "rec709": "ITU-R BT.709",
    "rec2020": "ITU-R BT.2020",
    "p3": "P3-D65",
    "acescg": "ACEScg",
    "aces2065": "ACES2065-1",
}


def convert(device, pixels, signal, band_px=None):
    size = Size(*pixels.shape[1::-1])
    canvas = Canvas(device, size, band_px=band_px)
    canvas.upload(pixels)
    coded = Converter(device, size, signal.conversion()).convert(canvas)
    return [plane.astype(int) for plane in coded.planes], coded.light


def noise(size):
    """From subnormals to the largest float16, with wide colours and odd alphas."""
    random = np.random.default_rng(5)
    pixels = 2.0 ** random.uniform(-26, 15.9, (*size[::-1], 1)) * random.uniform(-0.1, 1, (*size[::-1], 4))
    pixels[..., 3] = random.choice([0, 0.3, 1, 1.5], size[::-1])
    pixels[:8] = random.random((8, size[0], 4))
    return pixels.astype(np.float16)


@pytest.mark.parametrize(
    "signal",
    [
        replace(HDR10, dither_seed=3),
        HLG,
        replace(SDR_VIDEO, tone_maps=True),
        SIGNALS["prores.mov"],
        SIGNALS["pq.png"],
        SIGNALS["exr-acescg.exr"],
    ],
    ids=lambda signal: f"{signal.transfer}-{signal.layout}",
)
def test_codes_and_levels_match_the_twin_across_tiles_and_bands(each_device, signal):
    pixels = noise((70, 74) if signal.layout == "420" else (67, 37))
    planes, light = convert(each_device, pixels, signal, band_px=32)
    expected, levels = twin.convert(pixels, signal.conversion())
    for plane, expected_plane in zip(planes, expected, strict=True):
        np.testing.assert_array_equal(plane, expected_plane)
    assert light.peak_nits * LEVEL_STEPS_PER_NIT == levels.max()
    assert light.mean_nits * LEVEL_STEPS_PER_NIT == Fraction(int(levels.sum()), levels.size)


def test_skipping_blank_tiles_leaves_nothing_of_earlier_frames(each_device):
    size, conversion = Size(250, 142), replace(HDR10, dither_seed=3).conversion()
    renderer = FrameRenderer(LayerStack(load_scene("fireworks"), size), Picture(size), each_device)
    converter = Converter(each_device, size, conversion)
    for time_s in (2, 9, 0, 0, 4):
        canvas = renderer.draw(Fraction(time_s))
        expected, _ = twin.convert(canvas.read(), conversion)
        for plane, expected_plane in zip(converter.convert(canvas).planes, expected, strict=True):
            np.testing.assert_array_equal(plane, expected_plane)


def test_light_past_32_bits_is_summed_in_full(device):
    _, light = convert(device, patches([(60000, 60000, 60000)], side=256), HDR10)
    assert light.whole_nits == (1000, 1000)
    assert light.mean_nits > 999


@pytest.mark.filterwarnings("ignore:invalid value encountered in log")  # In the branch that the oracle discards.
@pytest.mark.parametrize("signal", [HDR10, HLG, SDR_VIDEO], ids=lambda signal: signal.transfer)
def test_codes_match_colour_science(device, signal):
    rgb = (np.random.default_rng(1).random((200, 3)) ** 3).astype(np.float16)
    (luma, cb, cr), _ = convert(device, patches(rgb, side=4), signal)
    nits = 203 * colour.RGB_to_RGB(rgb.astype(float), "ITU-R BT.709", "ITU-R BT.2020")
    encoded, weights = {
        "pq": (colour.models.eotf_inverse_ST2084(nits), "ITU-R BT.2020"),
        "hlg": (colour.models.eotf_inverse_BT2100_HLG(nits), "ITU-R BT.2020"),
        "srgb": (colour.models.eotf_inverse_sRGB(rgb.astype(float)), "ITU-R BT.709"),
    }[signal.transfer]
    ycbcr = colour.RGB_to_YCbCr(encoded, colour.WEIGHTS_YCBCR[weights], out_bits=signal.bits, out_legal=True)
    ours = np.transpose([luma[2, 2::4], cb[1, 1::2], cr[1, 1::2]])
    assert np.abs(ours - ycbcr * (2**signal.bits - 1)).max() < 0.6


@pytest.mark.parametrize("name", SPACES)
def test_matrices_match_colour_science(name):
    source, target = (colour.RGB_COLOURSPACES[SPACES[key]].copy() for key in (name, "rec2020"))
    for space in (source, target):
        space.use_derived_transformation_matrices(True)
    expected = colour.matrix_RGB_to_RGB(source, target, "Bradford")
    np.testing.assert_allclose(primaries.rgb_to_rgb(primaries.NAMED[name], primaries.REC2020), expected, atol=1e-9)


def test_pq_matches_colour_science_both_ways():
    nits = np.geomspace(0.001, 10000, 200)
    np.testing.assert_allclose(curves.nits_to_pq(nits), colour.models.eotf_inverse_ST2084(nits), rtol=1e-10)
    np.testing.assert_allclose(curves.pq_to_nits(curves.nits_to_pq(nits)), nits, rtol=1e-9)


def test_roll_off_gives_the_figures_of_bt2390():
    rolled = curves.roll_off(np.array([316.0, 1000, 4000, 10000, 50000]), 1000, 203)
    assert np.round(rolled).tolist() == [316, 713, 980, 1000, 1000]


@pytest.mark.parametrize("peak_nits", [203, 250, 400, 1000, 4000, 10000])
def test_roll_off_rises_to_any_peak_and_leaves_white_alone(peak_nits):
    nits = np.geomspace(0.01, 20000, 2000)
    rolled = curves.roll_off(nits, peak_nits, 203)
    np.testing.assert_array_equal(rolled[nits <= 203], nits[nits <= 203])
    assert (np.diff(rolled) > -1e-6).all()
    assert rolled[-1] == peak_nits


def test_highlights_keep_their_hue_under_the_peak(device):
    orange = np.array([1, 0.3, 0.02])
    (*codes, alpha), light = convert(device, patches([orange, orange * 40], side=1), SIGNALS["pq.png"])
    dim, bright = colour.models.eotf_ST2084(np.array(codes) * alpha / 65535**2)[:, 0].T
    np.testing.assert_allclose(bright / bright.max(), dim / dim.max(), rtol=2e-3)
    assert bright.max() == pytest.approx(float(light.peak_nits), rel=2e-3)
    assert 950 < light.peak_nits <= 1000


def test_dither_removes_bands_follows_the_seed_and_leaves_black_alone(device):
    wanted = np.linspace(20, 23, 96)
    ramp = colour.models.eotf_sRGB((wanted - 16) / 219)
    pixels = np.zeros((128, 96, 4), np.float16)
    pixels[:120, :, :3] = ramp[:, None]
    banded, one, other = (convert(device, pixels, replace(SDR_VIDEO, dither_seed=seed))[0] for seed in (None, 1, 2))
    assert np.abs(banded[0][:120].mean(0) - wanted).max() > 0.4
    assert np.abs(one[0][:120].mean(0) - wanted).max() < 0.05
    assert (one[0] != other[0]).any()
    assert (one[0][120:] == 16).all()
    assert (np.array(one[1:]) == 128).all()


def test_a_busy_frame_is_the_same_through_a_copy(each_device, monkeypatch):
    monkeypatch.setattr("render_farm.gpu.convert.converter._LEAST_COPIED_PIXELS", 0)
    canvas = Canvas(each_device, Size(216, 150), band_px=64)
    canvas.upload(np.random.default_rng(5).uniform(0, 3, (150, 216, 4)).astype(np.float16))
    converter = Converter(each_device, canvas.size, HDR10.conversion())
    first, *_, last = ([plane.copy() for plane in converter.convert(canvas).planes] for _ in range(3))
    assert (converter._copy.size != (1, 1)) == each_device.is_software
    assert all(map(np.array_equal, first, last))
