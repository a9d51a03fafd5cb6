"""Keyframes, interpolation, timelines, steering and sequences."""

import json
import pickle
from fractions import Fraction

import pytest
from pytest import approx

from render_farm import Clip, Picture, SceneOptions, Size, frames, load_scene
from render_farm.core.errors import InputError
from render_farm.layers.saver.model.mixing import mix_scenes, mix_values
from render_farm.layers.saver.model.paths import resolve_path, signature
from render_farm.layers.saver.model.sequence import Schedule, transition_progress
from render_farm.layers.saver.model.timeline import animate
from render_farm.scene.keyframes import Animation, Key
from render_farm.scene.stack import LayerStack
from tests.saver.gallery import EVERY_SPRITE, SKY
from tests.saver.scenes import CENTRE, DOT, HD, layer, load, painters, scene, segment, sequence, solid, system

MORPH = {"type": "morph", "dur": 1000}


def at(time_ms):
    return Fraction(time_ms, 1000)


def test_keyframes_mix_float_colour_and_share_what_they_leave_alone():
    base = {"colour": (0.0, 1.0, 4.0), "rest": [1]}
    moment = Animation(base, [Key(("colour",), Fraction(1), (1.0, 1.0, 0.0), Fraction(3), "linear")]).at(Fraction(2))
    assert moment["colour"] == approx((1 / 3, 1, 8 / 3))
    assert moment["rest"] is base["rest"]


def scales(base, keys, times_ms, **timeline):
    keys = [key | {"path": "dot.transform.scale"} for key in keys]
    animation = animate(scene(layer(key="dot", transform={"scale": base}), timeline={"keys": keys, **timeline}))
    return [animation.at(at(time_ms))["layers"][0]["transform"]["scale"] for time_ms in times_ms]


def test_an_overlapping_key_takes_over_from_the_value_in_flight():
    keys = [{"t": 0, "value": 1, "dur": 2000, "ease": "linear"}, {"t": 1000, "value": 0, "ease": "linear"}]
    assert scales(0, keys, [1000, 1500, 2000]) == [0.5, 0.25, 0]


def test_a_loop_starts_from_its_last_key():
    keys = [{"t": 0, "value": 1}, {"t": 2000, "value": 3}]
    assert scales(1, keys, [500, 1000, 3000, 4500], loop=True, duration=4000) == [2, 1, 3, 2]


def test_a_step_comes_at_the_end_and_a_jump_may_precede_a_glide():
    assert scales(1, [{"t": 100, "value": 2, "ease": "step"}], [1099, 1100]) == [1, 2]
    assert scales(1, [{"t": 300, "value": 4, "dur": 0}, {"t": 300, "value": 2}], [299, 300, 800]) == [1, 4, 3]


@pytest.mark.parametrize(
    ("name", "start", "end", "progress", "expected"),
    [
        ("count", 1, 4, 0.5, 3),
        ("octaves", 1, 2, 0.49, 1),
        ("quantize", 0, 6, 0.24, 0),
        ("quantize", 0, 6, 0.25, 2),
        ("rotate", 350, 10, 0.5, 180),
        ("color", "#000", "#FF0001", 0.5, "#800001"),
        ("points", [[0, 0]], [[1, -1]], 0.25, [[0.25, -0.25]]),
        ("points", [[0, 0]], [[1, 1], [0, 0]], 0.01, [[1, 1], [0, 0]]),
        ("soft", False, True, 0.01, True),
        ("background", solid("#000"), {"type": "field"}, 0, solid("#000")),
        ("life", {"enter": 0, "fade": 0}, {"enter": 10, "exit": 20}, 0.5, {"enter": 5, "exit": 20}),
        ("transform", {"x": 1, "origin": "anchor"}, {"scale": 3}, 0.5, {"x": 0.5, "scale": 2}),
        ("path", "M0 0L1 1", "M1,0 L0-1", 1 / 3, "M 0.33333 0 L 0.66667 0.33333"),
        ("path", "M0 0A1 1 0 0 0 1 0", "M0 0A1 1 90 1 1 0 1", 0.6, "M 0 0 A 1 1 54 1 1 0.4 0.6"),
        ("path", "M0 0L1 1", "M0 0l1 0", 0.1, "M0 0l1 0"),
        ("text", "M0 0", "M1 1", 0.1, "M1 1"),
    ],
)
def test_interpolation(name, start, end, progress, expected):
    assert mix_values(start, end, progress, name) == expected


def test_a_morph_fills_in_identities():
    start = scene(layer(opacity=0, group="all"), groups={"all": {"transform": {"scale": 3}}})
    mixed = mix_scenes(start, scene(layer(transform={"x": 1})), 0.5)
    assert mixed["layers"] == [layer(opacity=0.5, group="all", transform={"x": 0.5})]
    assert mixed["groups"] == {"all": {"transform": {"scale": 2}}}


def test_a_signature_is_structure_as_written():
    plain = signature(scene(layer(position={"x": 1, "y": 0})))
    assert (
        signature(scene(layer(DOT | {"color": "#f00"}, position={"x": 1.0, "y": 0}), referenceViewport=1080)) == plain
    )
    assert signature(scene(layer(position={"y": 0, "x": 1}))) != plain
    assert signature(scene(layer(position={"x": 1, "y": 0}, wrap=True))) != plain


def test_paths():
    document = scene(layer(), layer(key="ghosting", group="g", transform={"origin": "anchor"}), ghosting=0.5, seed=1)
    assert resolve_path(document, "ghosting.sprite.radius.1") == ("layers", 1, "sprite", "radius", 1)
    for path in ("seed", "layers.2", "layers.-1", "layers.0.opacity", "layers.1.group", "ghosting.transform.origin"):
        assert resolve_path(document, path) is None


def test_a_transform_pivots_on_its_anchor_and_a_group_on_the_centre():
    pinned = layer(position={"x": 0.25, "y": 0.5}, group="g", transform={"origin": "anchor", "scale": 2, "y": 0.1})
    (painter,) = painters(scene(pinned, groups={"g": {"transform": {"rotate": 90}}}))
    assert painter.bounds(0)[0] == approx([852 - 216, 60 - 216, 852 + 216, 60 + 216])


def test_a_structural_key_rebuilds_from_the_same_seed():
    keys = [{"t": 0, "path": "layers.0.count", "value": 9}]
    player = system(scene(layer(), layer(count=3), timeline={"keys": keys}))
    list(player.state(at(0)))
    assert list(map(bytes, player.state(at(500)))) == list(
        map(bytes, system(scene(layer(count=5), layer(count=3))).state(0))
    )


@pytest.mark.parametrize(
    ("time_ms", "y", "glow", "stop"), [(3000, 0.15, 0.28175, "#100f27"), (30000, 0.118076, 0.450074, "#231632")]
)
def test_timed_sunrise(saver_cases, time_ms, y, glow, stop):
    spec = system(saver_cases / "timed" / "timed-sunrise.json").playing(at(time_ms))[0].moment.spec
    by_key = {entry.key: entry for entry in spec.layers}
    assert (by_key["sun"].transform.y, by_key["glow"].opacity) == approx((y, glow), abs=1e-6)
    assert spec.background.stops[1].color == stop


@pytest.mark.parametrize(
    ("time_ms", "colour", "halo", "words"),
    [(400, "#0a0e1a", 1, [1]), (4400, "#0b0d1a", 0.875, [0.6875, 0]), (13200, "#0d0d19", 0.6875, [0, 0.6875])],
)
def test_wrap_ident(saver_cases, time_ms, colour, halo, words):
    player = system(saver_cases / "timed" / "wrap-ident.sequence.json", overrides=("sequence.seamless=false",))
    spec = player.playing(at(time_ms))[0].moment.spec
    assert (spec.background.color, spec.layers[1].transform.scale_x) == (colour, approx(halo))
    assert player.draw(at(time_ms), "hdr")[0].picture.batches[2].records["opacity"] == approx(words)


def test_a_loop_renders_its_seamless_lap(saver_cases):
    loaded = load(saver_cases / "timed" / "wrap-ident.sequence.json")
    assert loaded.duration_s == 12
    first, second = (next(frames(loaded, Picture(Size(96, 54)), Clip.select(1, at=time_s))) for time_s in (0.4, 12.4))
    assert first.pixel_hash == second.pixel_hash


def test_three_movements(saver_cases):
    player = system(saver_cases / "timed" / "three-movements.sequence.json")
    playing = [(part.local_ms, part.player.seed) for part in player.playing(at(18500))]
    assert playing == [(18500, 428), (1500, 13), (10500, 11)]
    (painting,) = player.draw(at(18500), "hdr")
    assert [batch.records["opacity"][-1] for batch in painting.over] == [0.5, 0.5]
    assert (painting.finish.grain, painting.finish.seed) == (0.3, 404)


def seeds(document, **options):
    return [system(document, **options).playing(at(time_ms))[-1].player.seed for time_ms in (1500, 3500, 5500)]


def test_the_seeds_of_segments():
    chain = sequence(segment("a", scene(), MORPH), segment("b", scene(seed=9)), segment("c", scene()))
    assert seeds(chain | {"seed": 5}) == [5, 5, 7]
    own = sequence(*(segment(key, scene(seed=9)) for key in "abc"))
    assert seeds(own) == [9, 9, 9]
    assert seeds(own, seed=100) == [100, 101, 102]
    assert seeds(sequence(*(segment(key, scene()) for key in "abc"))) == [42, 42, 42]


def test_a_morph_restarts_the_clock_and_rounds_sides():
    before, after = (scene(layer(DOT | {"kind": "polygon", "sides": sides})) for sides in (3, 6))
    (part,) = system(sequence(segment("a", before, MORPH), segment("b", after))).playing(at(2500))
    assert (part.local_ms, part.moment.spec.layers[0].sprite.sides) == (500, 5)


def test_links_that_a_morph_brings_cap_the_count_whatever_was_played_before():
    before, after = (
        scene(layer(count=150, **links), referenceViewport=540) for links in ({}, {"links": {"mode": "chain"}})
    )
    player = system(sequence(segment("a", before, MORPH), segment("b", after)))
    assert [player.describe(at(t))["scenes"][0]["entities"] for t in (2000, 2500)] == [[300], [200]]


@pytest.mark.parametrize(("time_ms", "progress"), [(4400, 0.15625), (13200, 0.84375)])
def test_the_progress_of_wrap_idents_morphs(saver_cases, time_ms, progress):
    schedule = Schedule(json.loads((saver_cases / "timed" / "wrap-ident.sequence.json").read_text("utf-8")))
    index, local_s, _ = schedule.locate(at(time_ms))
    assert transition_progress(schedule.entrance(index), local_s) == progress


def test_member_order_that_breaks_a_morph_changes_the_digest():
    first = segment("a", scene(layer(position=CENTRE)), MORPH)
    twins = [sequence(first, segment("b", scene(layer(position=place)))) for place in (CENTRE, {"y": 0.5, "x": 0.5})]
    assert load(twins[0]).digest != load(twins[1]).digest


def test_default_lengths():
    keys = [{"t": 14000, "path": "layers.0.sprite.color", "value": "#000"}]
    assert load(scene()).duration_s == 10
    assert load(scene(timeline={"keys": keys})).duration_s == 15
    assert load(scene(timeline={"keys": keys, "loop": True, "duration": 20000})).duration_s == 20
    assert load(sequence(segment("a", scene()), {"key": "b", "scene": scene()})).duration_s == 12


def test_set_edits_the_document_before_it_is_validated():
    block = {"kind": "textBlock", "text": "Hi", "maxWidth": 1, "fontSize": 0.1}
    edits = ("title.sprite.text=2027", "layers[1].count=3", "layers.1.sprite.color=#123")
    edited = load(scene(layer(block, key="title"), layer(count=0)), overrides=edits)
    expected = scene(layer(block | {"text": "2027"}, key="title"), layer(DOT | {"color": "#123"}, count=3))
    assert edited.digest == load(expected).digest


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ("dot.sprite.colr=#fff", "did you mean 'dot.sprite.color'"),
        ("dot.count=0", r"layers\[0\].count"),
        ("dot", "PATH=VALUE"),
    ],
)
def test_a_bad_edit(edit, message):
    for document in (scene(layer(key="dot")), sequence(segment("a", scene(layer(key="dot"))))):
        with pytest.raises(InputError, match=message):
            load(document, overrides=(edit,))


def test_set_warns_where_the_timeline_wins(caplog):
    keys = [{"t": 0, "path": "layers.0.opacity", "value": 0}]
    load(scene(layer(key="dot", opacity=1), timeline={"keys": keys}), overrides=("dot.opacity=0.5",))
    assert "timeline also keys it" in caplog.text


def test_set_in_a_sequence_reaches_the_bed_or_each_segment_that_takes_it():
    document = sequence(segment("a", scene(layer(position=CENTRE))), segment("b", scene()), bed=scene())
    player = system(document, overrides=("layers.0.count=4", "bed.layers.0.count=7"))
    assert [[part["entities"] for part in player.describe(at(t))["scenes"]] for t in (0, 2000)] == [
        [[7], [1]],
        [[7], [4]],
    ]
    bed, later = system(document, overrides=("sequence.segment=1",)).playing(at(300))
    assert (bed.local_ms, later.path, later.local_ms) == (300, ("segments", 1, "scene"), 300)
    with pytest.raises(InputError, match="no segment 2"):
        load(document, overrides=("sequence.segment=2",))


def test_a_toml_layer_by_file_keeps_its_seed_and_may_drop_its_background(tmp_path):
    document = scene(layer(position=CENTRE), layer(count=9, opacity=0), seed=7, ghosting=0.5, background=solid("#fff"))
    (tmp_path / "dot.json").write_text(json.dumps(document))
    (tmp_path / "scene.toml").write_text(
        'version = 1\n[[layers]]\nkind = "saver"\nfile = "dot.json"\nbackground = false\n'
    )
    loaded = pickle.loads(pickle.dumps(load_scene(tmp_path / "scene.toml")))
    assert LayerStack(loaded, HD).state_hash(at(0)) == LayerStack(load(document), HD).state_hash(at(0))
    reseeded = load_scene(tmp_path / "scene.toml", SceneOptions(seed=8))
    assert LayerStack(reseeded, HD).state_hash(at(0)) == LayerStack(load(document | {"seed": 8}), HD).state_hash(at(0))
    (frame,) = frames(loaded, Picture(Size(96, 54), transparent=True), Clip.select(1, at=1))
    assert (frame.pixels[0, 0, 3], frame.pixels[27, 48, 3]) == (0, 1)


PLAIN = scene(layer(motion={"type": "drift", "speed": [0, 1]}), layer(DOT | {"kind": "rect", "width": [1, 1]}))
SPELT_OUT = scene(
    layer(DOT | {"soft": False}, {"type": "drift", "speed": [0.0, 1.0], "angle": 0}, wrap=True, region={"x": [0, 1]}),
    layer({"kind": "rect", "width": [1, 1], "color": "#ffffff", "feather": 0}, opacity=1, transform={"scale": 1}),
    background=solid("#05050a"),
    units="viewport",
    ghosting=0,
    finish={"grain": 0},
    groups={},
)


@pytest.mark.filterwarnings("error")
def test_writing_a_default_out_leaves_the_digest_alone():
    assert load(SPELT_OUT).digest == load(PLAIN).digest
    plain = sequence(segment("a", PLAIN), segment("b", EVERY_SPRITE), bed=PLAIN)
    cut = segment("a", SPELT_OUT, {"type": "cut"}) | {"advance": "auto"}
    assert load(sequence(cut, segment("b", EVERY_SPRITE), bed=SPELT_OUT, wrapMorph=False)).digest == load(plain).digest


def test_a_default_that_changes_the_picture_changes_the_digest():
    assert load(scene(layer(alpha=[1, 1]))).digest != load(scene()).digest  # It takes a random draw.
    morphs = [
        sequence(segment("a", scene(ghosting=0.5), MORPH), segment("b", to)) for to in (scene(), scene(ghosting=0))
    ]
    assert load(morphs[0]).digest != load(morphs[1]).digest
    timeline = {"keys": [{"t": 0, "path": "layers.0.life", "value": {"enter": 0, "fade": 3000}}]}
    lives = [scene(layer(life={"enter": 0} | fade), timeline=timeline) for fade in ({}, {"fade": 1000})]
    assert load(lives[0]).digest != load(lives[1]).digest


def test_a_morph_between_valid_scenes_plays_whatever_their_backgrounds_and_groups():
    field = {"type": "field", "scale": 1, "bands": ["#000", "#fff"], "drift": {"period": 10000, "amount": 1}}
    sides = [
        scene(background=background, groups={f"{name}{index}": {} for index in range(16)})
        for name, background in (("a", field), ("b", SKY))
    ]
    (part,) = system(sequence(segment("a", sides[0], MORPH), segment("b", sides[1]))).playing(at(2100))
    assert part.moment.document["background"] == SKY
