"""The cases of the published rules, on grids, on drawn scenes, on renders and on files from another encoder."""

import json
import shutil
import subprocess
from fractions import Fraction

import numpy as np
import pytest

from render_farm.checks.metering import screen_flashes
from render_farm.checks.verify.file import verify
from render_farm.cli.main import run
from render_farm.core.clip import Clip
from render_farm.core.picture import Picture, Size
from render_farm.delivery.colour.signal import SDR_VIDEO
from render_farm.delivery.flashes.screening import Screening
from render_farm.exact.primaries import REC709
from render_farm.farm.render import render
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.convert.converter import Converter
from render_farm.gpu.convert.probes import PROBE_COUNT, median_of_taps, probe_taps
from render_farm.scene.load import load_scene
from tests.checks.scenes import load, square, strobe, write

SMALL = Picture(Size(96, 64))


def square_wave(hz, low, high, seconds=1.3, fps=60):
    return [high if int(2 * hz * Fraction(frame, fps)) % 2 else low for frame in range(round(seconds * fps))]


def cells_of(levels, rows=slice(None), columns=slice(None)):
    cells = np.zeros((len(levels), 3, 20, 40), np.float32)
    cells[:, :, rows, columns] = np.array([np.broadcast_to(level, 3) for level in levels])[:, :, None, None]
    return cells


def screen(frames, fps=60, loops=False):
    screening, (rows, columns) = Screening(Fraction(fps), REC709), probe_taps(Size(*frames.shape[:1:-1]))
    for frame in frames:
        screening.add(frame.reshape(3, -1).take(rows * frame.shape[2] + columns[2], axis=1))
    return screening.report(loops=loops)


def verdicts(cells, **options):
    report = screen(cells, **options)
    return report.web.passes, report.broadcast.passes


@pytest.mark.parametrize("fps", [30, 50, 60])
@pytest.mark.parametrize(("hz", "passes"), [(3, True), (4, False), (15, False)])
def test_black_and_white(hz, passes, fps):
    assert verdicts(cells_of(square_wave(hz, 0, 200, fps=fps)), fps=fps) == (passes, passes)


@pytest.mark.parametrize(
    ("low", "high", "passes"),
    [(50, 69, True), (50, 71, False), (400, 449, True), (400, 451, False), (1000, 1100, True), (600, 1000, False)],
)
def test_a_change_is_20_nits_or_an_eighth_of_the_darker_side(low, high, passes):
    assert screen(cells_of(square_wave(10, low, high))).passes == passes


def test_a_flicker_that_straddles_the_first_sample():
    assert not screen(cells_of([100, *square_wave(10, 82, 118)])).passes


def test_slow_edges_add_up():
    assert not screen(cells_of(100 + 12 * np.sin(np.arange(120) * 2 * np.pi * 4 / 60))).passes


@pytest.mark.parametrize(("changes", "passes"), [(6, True), (7, False)])
def test_seven_changes_are_more_than_three_flashes(changes, passes):
    levels = square_wave(5, 0, 200)[: 6 * (changes + 1)]
    report = screen(cells_of(levels))
    assert (report.passes, report.most_flashes_per_s) == (passes, changes / 2)


def test_areas():
    flicker = square_wave(10, 0, 200)
    assert verdicts(cells_of(flicker, columns=slice(12))) == (False, False)  # 30%.
    assert verdicts(cells_of(flicker, columns=slice(10))) == (False, True)  # Exactly 25%.
    assert verdicts(cells_of(flicker, slice(None, None, 2), slice(None, None, 5))) == (True, True)  # 10%, scattered.
    assert verdicts(cells_of(flicker, slice(5, 13), slice(9, 19))) == (False, True)  # 10%, compact.
    # A quarter of a field is 22.2 cells.
    assert screen(cells_of(flicker, slice(2), slice(11))).web.area == pytest.approx(22 * 9 / 800, abs=0.003)
    assert verdicts(cells_of(flicker, slice(2), slice(11))) == (True, True)
    assert verdicts(cells_of(flicker, slice(2), slice(12))) == (False, True)


def test_patches_that_flash_one_after_another_are_not_added_up():
    flicker = square_wave(10, 0, 200, seconds=1) + [0] * 60
    report = screen(np.concatenate([cells_of(flicker, columns=slice(left, left + 6)) for left in (0, 15, 30)]))
    assert report.broadcast.passes
    assert report.broadcast.area == pytest.approx(0.15)


@pytest.mark.parametrize(
    ("one", "other", "cause"),
    [
        ((200, 0, 0), (42, 42, 42), "red"),  # The same luminance.
        ((40, 0, 0), (0, 0, 0), "red"),  # 8.5 nits.
        ((200, 0, 0), (0, 60, 0), "red"),
        ((120, 25, 25), (0, 60, 0), None),  # Not saturated.
        ((200, 0, 0), (160, 15, 15), None),  # Too small a step.
        ((0, 0, 200), (14, 14, 14), None),
        ((0.5, 0, 0), (0, 0, 0.5), None),  # Noise in black.
    ],
)
def test_red(one, other, cause):
    assert screen(cells_of(square_wave(10, one, other))).web.cause == cause


def test_the_report_gives_the_time():
    worst = screen(cells_of([0] * 60 + square_wave(5, 0, 200) + [0] * 60)).web
    assert (worst.area, worst.start_s, worst.end_s) == (1, pytest.approx(1.7 - 59 / 60), pytest.approx(1.7))


def test_flashes_on_both_sides_of_a_seam():
    two = square_wave(10, 0, 200)[:13]
    cells = cells_of(two + [0] * 120 + two)
    assert screen(cells).passes
    worst = screen(cells, loops=True).web
    assert not worst.passes and worst.crosses_seam and worst.start_s > worst.end_s


def test_a_short_loop_repeats_until_it_fills_a_second():
    assert not screen(cells_of([0] * 5 + [200] * 5), loops=True).passes
    assert screen(cells_of([0] * 10 + [200] * 10), loops=True).passes


@pytest.mark.parametrize("fps", [30, 60])
def test_twinkling_is_not_flashing_until_it_keeps_time(fps):
    phases = np.random.default_rng(1).random((1, 20, 40)).repeat(3, axis=0)
    for spread, passes in ((1, True), (0.2, False)):
        frames = [
            600 * (np.arange(40) < 28) * ((4 * frame / fps + spread * phases) % 1 < 0.5)
            for frame in range(fps * 3 // 2)
        ]
        assert screen(np.float32(frames), fps).broadcast.passes == passes


def test_a_chequerboard_that_reverses():
    is_odd = np.indices((20, 40)).sum(axis=0) % 2
    frames = cells_of(square_wave(5, 0, 200)) * is_odd + cells_of(square_wave(5, 200, 0)) * (1 - is_odd)
    assert verdicts(frames) == (False, False)


def test_a_smooth_flash_over_an_uneven_picture():
    wave = cells_of(1 + np.sin(np.arange(90) * 2 * np.pi * 4 / 60))
    assert verdicts(wave * np.linspace(12, 100, 40)) == (False, False)


def test_grain_over_a_bright_picture_passes():
    noise = np.random.default_rng(1).normal(200, 12, (70, 5, 1, PROBE_COUNT)).astype(np.float32)
    screening = Screening(Fraction(60), REC709)
    for taps in noise:
        screening.add(median_of_taps(taps).repeat(3, axis=0))
    assert screening.report().passes


@pytest.mark.parametrize("size", [Size(16, 16), Size(1500, 136)])
def test_the_device_gives_the_median_light_at_each_probe(each_device, size):
    pixels = np.random.default_rng(2).uniform(0, 1.5, (size.height, size.width, 4)).astype(np.float16)
    canvas = Canvas(each_device, size, band_px=64)
    canvas.upload(pixels)
    converter = Converter(each_device, size, SDR_VIDEO.conversion(), probes=True)
    expected = 203 * np.minimum(np.median(pixels[probe_taps(size)].astype("f4"), axis=0)[:, :3].T, 1)
    for _ in range(2):
        np.testing.assert_array_equal(converter.convert(canvas).probes, expected.astype(np.float16))


def test_a_valid_saver_scene_that_strobes_through_its_timeline(tmp_path, capsys):
    options = ["--flash", "--size", "64x36", "--fps", "30", "--duration", "1.2", "--json"]
    assert run(["check", write(tmp_path, strobe(3)), *options]) == 0
    capsys.readouterr()
    assert run(["check", write(tmp_path, strobe(5)), *options]) == 1
    (result,) = json.loads(capsys.readouterr().out)["scenes"]
    assert result["valid"] and not result["flashes"]["web"]["passes"] and not result["flashes"]["broadcast"]["passes"]
    assert "not a certificate" in result["flashes"]["note"]


def test_an_hdr_flash_wholly_above_white(tmp_path):
    keys = ", ".join(f"{{ at = {n / 10}, over = 0, set = {{ gain = {1 + n % 2} }} }}" for n in range(10))
    scene = load(tmp_path, square(tmp_path, "#ffffff", f"keys = [{keys}]"))
    clip = Clip.select(1, fps=20)
    assert not screen_flashes(scene, SMALL, clip).passes
    assert screen_flashes(scene, Picture(SMALL.size, "sdr"), clip).passes


def test_a_render_warns_of_flashes_that_straddle_its_chunks_even_when_resumed(tmp_path, caplog):
    scene, path, clip = load(tmp_path, strobe(4, 1600, 3000)), tmp_path / "clip.mp4", Clip.select(3, fps=30)

    def interrupt(done, total):
        if done == total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        render(scene, f"sdr:{path}", SMALL, clip, progress=interrupt)
    (result,) = render(scene, f"sdr:{path}", SMALL, clip)
    assert result.flashes == screen_flashes(scene, Picture(SMALL.size, "sdr"), clip)
    assert result.flashes.web.start_s < 2 < result.flashes.web.end_s
    assert "100.0% of the frame flashes" in caplog.text and "not a certificate" in caplog.text


@pytest.mark.parametrize("loop", [True, False])
def test_a_looping_scene_is_screened_across_its_seam_in_render_and_verify(tmp_path, loop):
    scene = load(tmp_path, strobe(4, 1600, loop=loop))
    (result,) = render(scene, tmp_path / "clip.mp4", SMALL, Clip.select(2, fps=20))
    report = verify(result.path)
    assert result.flashes.passes == report.flashes["passes"] == (not report.faults) == (not loop)
    assert not verify(result.path, loops=True).flashes["passes"]


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not on the PATH")
@pytest.mark.parametrize(
    ("transfer", "pixels", "dark", "safe", "unsafe"),
    [
        ("bt709", "yuv420p", 16, 88, 98),  # 17.7 and 23.1 nits.
        ("smpte2084", "yuv420p10le", 636, 644, 650),  # From 401 nits to 437 and 466.
        ("arib-std-b67", "yuv420p10le", 64, 360, 400),  # 19.6 and 26.4 nits.
    ],
)
def test_verify_screens_video_from_elsewhere(tmp_path, transfer, pixels, dark, safe, unsafe):
    grey = 128 if pixels == "yuv420p" else 512
    for light in (safe, unsafe):
        path = tmp_path / f"{light}.mkv"
        source = f"color=s=64x36:r=20:d=1,format={pixels},geq='if(mod(N,2),{light},{dark})':{grey}:{grey}"
        subprocess.run(
            ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", source, "-color_trc", transfer, "-c:v", "ffv1", path],
            check=True,
        )
        assert verify(path).flashes["passes"] == (light == safe)


@pytest.mark.parametrize(("preset", "frames"), [("sting", range(30, 100)), ("assemble", range(80, 170))])
def test_particles_that_close_in_on_a_logo_pass_in_a_square_frame(preset, frames):
    assert screen_flashes(load_scene(preset), Picture(Size(1080, 1080)), Clip(frames)).web.passes
