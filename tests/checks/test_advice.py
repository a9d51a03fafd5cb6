"""Each advisory has a scene that raises it, and a near miss that does not."""

import json

import pytest

from render_farm.checks.advice.advise import advise
from render_farm.checks.advice.advisory import CODES
from render_farm.core.errors import InputError
from render_farm.layers.saver.checks.probe import OWN_CODES
from render_farm.scene.load import load_scene
from render_farm.scene.model import SceneOptions
from render_farm.scene.presets import preset_paths
from tests.checks.scenes import (
    DRIFT,
    STATIC,
    dots,
    fountain,
    layer,
    load,
    saver,
    sequence,
    slab,
    solid,
    square,
    words,
    write,
)

READ = {"role": "read"}


def crowd(**fields):
    return dots(30, 0.1, motion=STATIC, region={"x": [0.4, 0.6], "y": [0.4, 0.6]}, **fields)


def streaks(**fields):
    return {
        "count": 9,
        "sprite": {"kind": "streak", "length": [0.1, 0.1], "color": "#ffffff"},
        "motion": STATIC,
        **fields,
    }


def menu(gap):
    sprite = {"kind": "text", "strings": ["ONE", "TWO", "SIX"], "font": "60px sans-serif"}
    return {"count": 3, "sprite": sprite, "motion": STATIC, "layout": {"type": "list", "gap": gap}}


def wander(coherence):
    return {"type": "wander", "speed": [0.01, 0.03], "coherence": coherence}


def glow(y):
    region = {"x": [0, 0], "y": [y, y]}
    return dots(1, 0.06, motion={"type": "drift", "speed": [0.03, 0.03]}, blend="lighter", region=region)


def jump(colour, **fields):
    return sequence(saver(dots()), saver(dots(color="#ff0000"), background=solid(colour)), **fields)


def lap(motion):
    keys = [{"t": 0, "path": "layers.0.opacity", "value": 0.5}, {"t": 1000, "path": "layers.0.opacity", "value": 1}]
    return saver(dots(motion=motion, opacity=1), timeline={"loop": True, "duration": 2000, "keys": keys})


def title(*lines):
    return layer("text", 'text = "HOLD"', *lines)


def sky(pace):
    return "duration = 3\n" + layer("fireworks", 'quality = "low"', f"ambient_pace = {pace}", "ambient_intensity = 0")


# A square of side s covers s * s * 9 / 16 of the frame. "HOLD" at 60 px has ink 0.081 of the frame wide.
CASES = [
    ("sparse-scene", "layers", saver(slab(0.028)), saver(slab(0.031))),
    ("sparse-scene", "layers", saver(slab(0.04, alpha=[0.5, 0.5])), saver(slab(0.01), density="sparse")),
    ("sparse-scene", "segments[0].scene.layers", *(sequence(saver(slab(side))) for side in (0.028, 0.031))),
    ("sparse-scene", "layers", layer("fireworks", "ambient = false"), sky(1)),
    ("dense-scene", "layers", saver(dots(300, 0.004), dots(201, 0.004)), saver(dots(300, 0.004), dots(200, 0.004))),
    ("density-mismatch", "density", saver(slab(0.195), density="sparse"), saver(slab(0.182), density="sparse")),
    ("density-mismatch", "density", saver(slab(0.028), density="dense"), saver(slab(0.031), density="dense")),
    ("additive-saturation", "layers", *(saver(*[slab(side, blend="lighter")] * 2) for side in (0.97, 0.92))),
    ("invisible-layer", "layers[0]", *(saver(dots(radius=0.0001, alpha=[0, alpha])) for alpha in (0.45, 0.47))),
    ("invisible-layer", "layers[0]", title("start = 10"), title("start = 9")),
    ("low-contrast-layer", "layers[0]", saver(dots(color="#0c0c0c")), saver(dots(color="#0e0e0e"))),
    ("low-contrast-layer", "layers[0]", *(saver(dots(radius=0.001, color=c)) for c in ("#0c0c0c", "#0e0e0e"))),
    ("low-contrast-layer", "layers[0]", *(saver(dots(color=c, blend="lighter")) for c in ("#0000a0", "#0000c0"))),
    ("low-contrast-layer", "layers[1]", *(saver(slab(side), slab(0.2)) for side in (0.3, 0.15))),
    ("overlap-seams", "layers[0]", saver(crowd(alpha=[0.45, 0.45])), saver(crowd(alpha=[0.44, 0.44]))),
    ("overlap-seams", "layers[0]", saver(crowd(sprite={"colors": ["#ffffff", "#ff0000"]})), saver(crowd())),
    ("trail-on-static", "layers[0].trail", *(saver(dots(motion=m, trail={"length": 200})) for m in (STATIC, DRIFT))),
    ("streak-on-static", "layers[0].sprite", saver(streaks()), saver(streaks(spin=5))),
    ("full-coherence", "layers[0].motion.coherence", *(saver(dots(n, motion=wander(1))) for n in (20, 19))),
    ("full-coherence", "layers[0].motion.coherence", *(saver(dots(motion=wander(c))) for c in (1, 0.99))),
    (
        "uniform-motion",
        "layers[0].motion.speed",
        *(saver(dots(motion={"type": "rise", "speed": [0.1, top]})) for top in (0.107, 0.115)),
    ),
    ("link-starvation", "layers[0].links", *(saver(dots(links={"k": 2, "maxDist": d})) for d in (0.03, 0.2))),
    ("off-center", "layers", *(saver(dots(region={"x": x}, motion=STATIC)) for x in ([0.7, 0.8], [0.6, 0.7]))),
    ("off-center", "layers", *(saver(dots(region={"y": y}, motion=STATIC)) for y in ([0.8, 0.95], [0.8, 0.99]))),
    ("text-heavy", "layers", *(saver(slab(0.1), *(words(y=0.1 * (i + 1)) for i in range(n))) for n in (4, 3))),
    ("text-off-screen", "layers[0]", saver(words(x=0.025)), saver(words(x=0.035))),
    (
        "text-off-screen",
        "layers[0]",
        *(title('area = "frame"', 'anchor = "left"', f"offset = [{x}, 0]") for x in (-0.03, 0)),
    ),
    ("text-overlap", "layers[1]", saver(words(), words("FAST", y=0.53)), saver(words(), words("FAST", y=0.54))),
    ("text-overlap", "layers[1]", saver(words(), words(x=0.51)), saver(words(), words(x=0.502))),
    (
        "text-overlap",
        "layers[1]",
        *(
            saver(words(life={"exit": 2000, "fade": 0}), words("FAST", life={"enter": t, "fade": 0}))
            for t in (1000, 2000)
        ),
    ),
    ("text-overlap", "layers[1]", *(title("end = 5") + layer("text", 'text = "FAST"', f"start = {t}") for t in (4, 5))),
    ("layout-text-overlap", "layers[0].layout", saver(menu(0.03)), saver(menu(0.04))),
    # WCAG's greys on black: #757575 has 4.56 and #737373 has 4.43.
    ("text-legibility", "layers[0]", *(saver(words(sprite=READ | {"color": c})) for c in ("#737373", "#757575"))),
    ("text-legibility", "layers[0]", *(saver(words(sprite=role, alpha=[0.4, 1])) for role in (READ, {}))),
    ("text-legibility", "layers[1]", *(saver(glow(y), words(sprite=READ)) for y in (0.5, 0.2))),
    ("text-legibility", "layers[0]", title('color = "#737373"'), title('color = "#757575"')),
    ("text-safe-area", "layers[0]", *(saver(words(x=x, sprite=READ)) for x in (0.085, 0.095))),
    ("text-safe-area", "layers[0]", *(title(f'area = "{area}"', 'anchor = "top"') for area in ("frame", "title"))),
    ("boundary-luminance-jump", "segments[0].transition", jump("#838383"), jump("#7c7c7c")),
    (
        "boundary-luminance-jump",
        "segments[0].transition",
        *(jump("#ffffff", transition=way) for way in (None, {"type": "fade", "dur": 500})),
    ),
    ("particles-refused", "layers[0].effects[0]", *("duration = 2\n" + fountain(most) for most in (95, 105))),
    ("particles-refused", "layers[0]", sky(30), sky(1)),
    ("highlights-crushed", "layers", title("size = 0.3", "gain = 4"), title("size = 0.3", "gain = 3")),
    ("loop-seam", "layers", lap(DRIFT), lap(STATIC)),
    ("loop-seam", "layers[0]", "loop = true\n" + sky(4), "loop = true\n" + sky(4) + "loop = 3"),
]


def found(folder, scene, **options):
    return [(item.code, item.path) for item in advise(load(folder, scene), **options)]


@pytest.mark.parametrize(("code", "path", "hit", "miss"), CASES, ids=[case[0] for case in CASES])
def test_raised_and_nearly_raised(tmp_path, code, path, hit, miss):
    assert (code, path) in found(tmp_path, hit)
    assert (code, path) not in found(tmp_path, miss)


@pytest.mark.parametrize(("loop", "times"), [(False, {1: "1 s"}), (True, {0: "3 s", 1: "1 s"})])
def test_a_sequence_is_judged_as_it_plays_from_its_first_segment(tmp_path, loop, times):
    scenes = (saver(dots(), background=solid(colour)) for colour in ("#000000", "#ffffff", "#000000"))
    path = write(tmp_path, sequence(*scenes, loop=loop))
    advice = advise(load_scene(path, SceneOptions(overrides=("sequence.segment=1",))))
    jumps = {item.path: item.message.rpartition(" at ")[2] for item in advice if item.code == "boundary-luminance-jump"}
    assert jumps == {f"segments[{index}].transition": time for index, time in times.items()}


def test_a_bed_s_band_is_measured_in_the_bed_s_own_units(tmp_path):
    stops = [{"at": at, "color": "#000000"} for at in (0, 1)]
    ground = {"type": "gradient", "stops": stops, "band": {"color": "#ffffff", "height": 100}}
    bed = saver(dots(radius=2, motion=STATIC), units="px", background=ground)
    segment = saver(dots(color="#ffffff"))
    assert ("low-contrast-layer", "segments[0].scene.layers[0]") not in found(tmp_path, sequence(segment, bed=bed))


def test_every_code_has_a_case():
    assert {case[0] for case in CASES} == {*CODES, *OWN_CODES}


def test_a_logo_is_judged_against_the_layers_under_it(tmp_path):
    logo = square(tmp_path, "#000000", "width = 0.2")
    assert ("low-contrast-layer", "layers[1]") in found(tmp_path, square(tmp_path, "#080808") + logo)
    assert found(tmp_path, square(tmp_path, "#404040") + logo) == []


def test_an_outline_makes_text_legible(tmp_path):
    paper = square(tmp_path, "#ffffff")
    assert ("text-legibility", "layers[1]") in found(tmp_path, paper + title())
    assert found(tmp_path, paper + title("outline = 0.05")) == []


def test_text_that_slides_in_is_judged_where_it_settles(tmp_path):
    assert found(tmp_path, title("transform.x = -1", "keys = [{ at = 6, set = { transform.x = 0 } }]")) == []


def test_a_higher_peak_crushes_less(tmp_path):
    assert found(tmp_path, title("size = 0.3", "gain = 4"), peak_nits=4000) == []


def test_a_layer_that_never_shows_is_not_judged(tmp_path):
    lost = dots(motion=STATIC, trail={"length": 200}, opacity=0)
    keyed = {"keys": [{"t": 8000, "path": "layers.1.opacity", "value": 1}]}
    assert found(tmp_path, saver(dots(), lost)) == []
    assert found(tmp_path, saver(dots(), lost, timeline=keyed)) == [("trail-on-static", "layers[1].trail")]


def test_a_bed_may_be_bare_and_is_what_its_segments_are_seen_against(tmp_path):
    segment = {name: value for name, value in saver(dots()).items() if name != "background"}
    scene = sequence(segment, bed=saver(slab(0.01, "#000000"), background=solid("#ffffff")))
    assert found(tmp_path, scene) == [("low-contrast-layer", "segments[0].scene.layers[0]")]


def test_a_day_of_sparks_is_judged_by_its_opening(tmp_path):
    (item,) = advise(load(tmp_path, "duration = 86400\n" + fountain(50)))
    assert item.code == "particles-refused" and "asks for 2,99" in item.message


def test_a_layers_keys_reach_into_its_saver_scene(tmp_path):
    load(tmp_path, saver(dots(key="stars")))
    keyed = 'keys = [{ at = 1, set = { scene.stars.sprite.color = "#050505" } }]'
    assert found(tmp_path, layer("saver", 'file = "scene.json"', keyed)) == [("low-contrast-layer", "layers[0]")]


def test_the_suggested_gap_parts_the_cells(tmp_path):
    (item,) = advise(load(tmp_path, saver(dots(), menu(0.01))))
    assert len(item.boxes) == 2
    assert found(tmp_path, saver(dots(), menu(json.loads(item.fix.removeprefix("set gap to "))))) == []


def test_segments_and_included_scenes_keep_their_paths_and_what_they_expect(tmp_path):
    still = saver(dots(motion=STATIC, trail={"length": 200}))
    load(tmp_path, sequence(still, still | {"expect": ["trail-on-static"]}))
    advice = advise(load(tmp_path, layer("scene", 'file = "scene.json"')))
    assert [(item.path, item.is_expected) for item in advice] == [
        ("layers[0].layers[0].segments[0].scene.layers[0].trail", False),
        ("layers[0].layers[0].segments[1].scene.layers[0].trail", True),
    ]


def test_an_expectation_may_name_a_path(tmp_path):
    still = dots(motion=STATIC, trail={"length": 200})
    advice = advise(load(tmp_path, saver(*[still] * 2, expect=["trail-on-static layers[1]"])))
    assert [item.is_expected for item in advice] == [False, True]


def test_an_unknown_expectation_is_refused(tmp_path):
    with pytest.raises(InputError, match="did you mean 'loop-seam'"):
        found(tmp_path, saver(dots(), expect=["loop-seem"]))


@pytest.mark.parametrize("name", preset_paths())
def test_presets_raise_only_what_they_expect(name):
    assert [item for item in advise(load_scene(name)) if not item.is_expected] == []
