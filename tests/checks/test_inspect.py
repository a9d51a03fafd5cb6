import json

import imageio.v3 as iio
import numpy as np
import pytest

from render_farm.checks.perception.charts import BANDS
from render_farm.checks.perception.grid import LumaGrid
from render_farm.checks.perception.moment import perceive
from render_farm.cli.main import run
from render_farm.core.picture import Size
from tests.checks.scenes import STATIC, dots, fountain, layer, load, saver, sequence, slab, solid, square, words, write

SIZE = Size(160, 96)
approx = pytest.approx


@pytest.fixture
def look(tmp_path):
    return lambda scene, at=1, **options: perceive(load(tmp_path, scene), at, SIZE, **options)


def test_the_grid_sets_content_against_the_background(look):
    facts = look(saver(slab(0.5, "#ff0000", 0.25, 0.25), background=solid("#404040"), finish={"grain": 1}))
    share = 0.5 * 0.5 * 96 / 160
    assert facts["coverage"] == approx(share)
    assert facts["centroid"] == approx((0.25, 0.25), abs=1e-3)
    assert facts["mean_luma"] == approx(0.2126 * share + 64 / 255 * (1 - share), abs=1e-3)
    assert [len(facts["row_profile"]), len(facts["column_profile"]), len(facts["grid"]["cells"])] == [48, 80, 3840]
    assert facts["color"]["content"] == {"hex": "#ff0000", "hue": 0, "saturation": 1, "warmth": approx(1)}
    assert facts["color"]["background"] == {"hex": "#404040", "hue": None, "saturation": 0, "warmth": 0}


def test_an_empty_frame_has_no_centroid_or_colour(look):
    facts = look(layer("fireworks", "ambient = false"))
    assert (facts["coverage"], facts["centroid"], facts["color"]["content"]) == (0, None, None)


def test_maps():
    cells = np.zeros((9, 9))
    cells[:4, :2], cells[4:8, :2], cells[3, 3] = 1, 0.5**1.25 * 1.01, 1
    grid = LumaGrid(cells, cells)
    assert grid.braille() == ["\u28ff\u2880\u2800\u2800\u2800", "\u2847" + "\u2800" * 4, "\u2800" * 5]
    assert grid.density()[3:5] == ["@@ @     ", "++       "]


def test_light_is_in_nits(look, tmp_path):
    scene = square(tmp_path, "#ffffff", "gain = 2", "width = 0.5")
    light = look(scene)["light"]
    assert (light["peak_nits"], light["mean_nits"], light["above_white"]) == approx((812, 406, 0.5), rel=1e-3)
    assert look(scene, range="sdr")["light"]["peak_nits"] == approx(203)


def test_dominance_sees_what_is_hidden(look):
    layers = slab(0.2, "#ff0000", key="hidden"), slab(0.25, x=0.1, key="small"), slab(0.5, key="cover")
    keys = [{"t": 0, "path": "layers.2.opacity", "value": 1, "dur": 0}]
    parts = look(saver(*layers[:2], layers[2] | {"opacity": 0}, timeline={"keys": keys}))["parts"]
    assert [(part["name"], part["rank"]) for part in parts] == [("hidden", 3), ("small", 2), ("cover", 1)]
    assert [part["share"] for part in parts] == approx([0, 0.2, 0.8], abs=0.01)


def test_motion(look):
    falling = dots(motion={"type": "drift", "speed": [0.1, 0.1], "angle": 90})
    sliding = slab(0.1, transform={"x": 0})
    keys = [{"t": 0, "path": "layers.2.transform.x", "value": -0.4, "dur": 2000, "ease": "linear"}]
    scene = saver(falling, dots(motion=STATIC), sliding, timeline={"keys": keys})
    down, still, left = (part["motion"] for part in look(scene)["parts"])
    assert (down["mean_px_per_s"], down["max_sides_per_s"], down["heading"]) == approx((108, 0.1, 90))
    assert down["heading_spread"] == approx(0, abs=1e-9)
    assert (still["moving"], still["heading"]) == (False, None)
    assert (left["mean_sides_per_s"], left["heading"]) == approx((0.2, 180))


def test_cohesion(look):
    # Two equal discs whose centres are a radius apart each hide a third of the other's outline.
    pair = dots(2, 0.1, motion=STATIC, layout={"type": "list", "gap": 0.1})
    chain = pair | {"count": 8}
    forms = [part["form"] for part in look(saver(pair, chain, chain | {"alpha": [0.5, 0.5]}, slab(0.1)))["parts"]]
    assert forms[0]["overlap"] == approx(1 / 3, abs=1 / 24 + 1e-9)
    assert [(form["reads"], form["seam_cause"]) for form in forms[1:3]] == [("mass", None), ("seamed", "alpha")]
    assert forms[3]["overlap"] is None


def test_text_links_and_segments(look):
    block = {"kind": "textBlock", "text": "abcdefghij", "maxWidth": 1, "fontSize": 0.05, "reveal": {"speed": 10}}
    typed = words() | {"sprite": block}
    scene = sequence(saver(dots()), saver(words(), typed), bed=saver(dots(5, links={"mode": "chain"}, key="net")))
    facts = look(scene, 1.5)
    bed, label, typing = facts["parts"]
    assert facts["layers"][0]["segment"] == {"index": 1, "key": "s1", "time_ms": 500}
    assert (bed["name"], bed["links"]) == ("bed:net", {"drawn": 4, "expected": 4, "components": 1, "isolated": 0})
    assert label["text"] == {"strings": ["HOLD"], "count": 1, "size_px": 60}
    assert typing["text"]["revealed"] == approx(0.5)


def inspected(capsys, *arguments):
    assert run(["inspect", *arguments, "--size", str(SIZE), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_effects_and_the_pool(tmp_path, capsys):
    facts = inspected(capsys, write(tmp_path, fountain(20, "pool = 64")), "--at", "0.5")
    (effect,) = facts["effects"]
    assert (effect["name"], effect["live"], effect["share"]) == ("jet", 20, 20)
    assert effect["refused"] == approx(30, abs=1)
    assert (facts["pool"]["capacity"], facts["pool"]["live"]) == (64, 20)
    assert facts["parts"][0]["motion"]["moving"]


def test_shells_give_their_times(tmp_path, capsys):
    path = write(tmp_path, layer("fireworks", "ambient = false", "cues = [{ burst = 2, apex = [0.25, 0.3] }]"))
    facts = inspected(capsys, path, "--at", "2.3")
    (shell,) = facts["shells"]
    assert shell["break"] == approx(2) and 0 < shell["flight"] <= shell["break"] - shell["launch"]
    assert facts["centroid"] == approx((0.25, 0.3), abs=0.06)
    assert run(["inspect", path, "--at", "0", "--size", str(SIZE)]) == 0
    assert f"{shell['flight']:.3f}     2.000" in capsys.readouterr().out


def test_against(tmp_path, capsys):
    old = write(tmp_path, saver(slab(0.25, "#ff0040", 0.25, key="a"), slab(0.01, key="gone")), "old")
    new = write(tmp_path, saver(slab(0.5, "#ff4000", 0.75, key="a", trail={"length": 200})), "new")
    change = inspected(capsys, old, "--against", new)
    assert change["centroid"] == approx([0.5, 0], abs=0.01)
    assert change["coverage"] == approx((0.25 - 0.0625) * 0.6, abs=0.005)
    assert change["color"]["content"]["hue"] == approx(30, abs=1)
    assert [part["rank"] for part in change["parts"]] == [[1, 1], [2, None]]
    assert change["advisories"] == {"added": ["trail-on-static"], "removed": []}
    assert run(["inspect", old, "--against", new, "--size", str(SIZE)]) == 0
    assert "+trail-on-static" in capsys.readouterr().out


def test_pictures(tmp_path, capsys):
    keys = "keys = [{ at = 0.5, over = 0, set = { gain = 3 } }]"
    path = write(tmp_path, "duration = 1\n" + square(tmp_path, "#ffffff", "width = 0.5", keys))
    false, plot = tmp_path / "false.png", tmp_path / "plot.png"
    arguments = [path, "--at", "0.75", "--fps", "10", "--false-color", str(false), "--plot", str(plot)]
    inspected(capsys, *arguments)
    row = iio.imread(false)[40]
    assert [f"#{bytes(row[len(row) // 2 + x]).hex()}" for x in (0, 60)] == [BANDS[1000], BANDS[0]]
    # The mean's trace steps up by 8 times, on a scale of 80 pixels a decade.
    is_mean = np.abs(iio.imread(plot)[96:].astype(int) - (0x4C, 0xC3, 0xFF)).sum(axis=-1) < 90
    assert is_mean[:, 200].argmax() - is_mean[:, 1100].argmax() == approx(80 * np.log10(8), abs=2)

    before = false.read_bytes()
    assert run(["inspect", path, "--at", "0", *arguments[3:]]) == 2
    assert "--overwrite" in capsys.readouterr().err and false.read_bytes() == before


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--at=-1", "between 0 and"),
        ("--at=soon", "not a number"),
        ("--grid=7x48", "from 8 to 200"),
        ("--plot=plot.jpg", ".png"),
        ("--peak=50", "peak"),
        ("--against=nowhere", "nowhere"),
    ],
)
def test_bad_options(option, cause, capsys):
    assert run(["inspect", "fireworks", option]) == 2
    assert cause in capsys.readouterr().err
