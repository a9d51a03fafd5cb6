"""Errors and warnings, each with the path that the format gives it."""

import copy
import json
import random
from fractions import Fraction

import pytest

from render_farm.core.errors import InputError
from render_farm.layers.saver.model.validate_sequence import check_document
from render_farm.scene.assets import MAX_SCENE_BYTES
from render_farm.scene.load import load_scene
from render_farm.scene.overrides import format_path
from tests.saver.gallery import EVERY_SPRITE
from tests.saver.scenes import CENTRE, DOT, layer, load, scene, segment, sequence, solid, system

TRIANGLE = "M 0 0 L 1 0 L 0 1 Z"
CIRCLE = "M -1 0 A 1 1 0 1 1 1 0 A 1 1 0 1 1 -1 0 Z"
POLYGON = DOT | {"kind": "polygon"}
BLOCK = {"kind": "textBlock", "text": "Hi", "maxWidth": 1, "fontSize": 0.1}
MORPH = {"type": "morph", "dur": 500}


def orbit(centre):
    return {"type": "orbit", "speed": [5, 5], "radius": [0.1, 0.1], "center": centre}


def keyed(*keys, base=None, **timeline):
    keys = [{"t": 0, "path": "layers.0.opacity", "value": 0} | key for key in keys]
    return scene(base or layer(opacity=1), timeline={"keys": keys, **timeline})


def errors(document):
    return [format_path(finding.path) for finding in check_document(document) if finding.code is None]


@pytest.mark.parametrize(
    ("fields", "path"),
    [
        ({"count": 0}, "count"),
        ({"count": 1.5}, "count"),
        ({"count": True}, "count"),
        ({"alpha": None}, "alpha"),
        ({"alpha": [1, 0]}, "alpha"),
        ({"alpha": [0, 2]}, "alpha"),
        ({"alpha": [0]}, "alpha"),
        ({"alpha": ["0", 1]}, "alpha"),
        ({"alpha": [2, 3]}, "alpha"),
        ({"sprite": DOT | {"colors": ["#fff", "red"], "colorWeights": [1, 1]}}, "sprite.colors[1]"),
        ({"sprite": {"kind": "text", "strings": ["a", 1]}}, "sprite.strings[1]"),
        ({"spin": [0, 400]}, "spin"),
        ({"spin": "fast"}, "spin"),
        ({"opacity": float("nan")}, "opacity"),
        ({"motion": {"type": "teleport", "speed": 5}}, "motion.type"),
        ({"motion": {"type": "drift"}}, "motion.speed"),
        ({"motion": {"type": "drift", "speed": [0, 3.8]}}, "motion.speed"),
        ({"motion": {"type": "wander", "speed": [0, 1], "meander": 0.47}}, "motion.meander"),
        ({"motion": {"type": "path", "duration": 2000, "points": [CENTRE, {"x": 2, "y": 0}]}}, "motion.points[1].x"),
        ({"motion": orbit({"layer": "sun"})}, "motion.center.layer"),
        ({"motion": orbit({"layer": "self"}), "key": "self"}, "motion.center.layer"),
        ({"count": 2, "position": CENTRE}, "position"),
        ({"position": CENTRE | {"dx": 2.1}}, "position.dx"),
        ({"count": 201, "links": {"mode": "chain"}}, "links"),
        ({"links": {"maxDist": 1}}, "links.k"),
        ({"links": {"maxDist": 1, "k": 9}}, "links.k"),
        ({"links": {"mode": "chain", "falloff": True}}, "links.maxDist"),
        ({"life": {"enter": 5, "exit": 5}}, "life.exit"),
        ({"emit": {"every": 1000, "life": 1001}}, "emit.life"),
        ({"clock": {"rate": 2}, "pulse": {"amp": 0.1, "period": 1999}}, "pulse.period"),
        ({"layout": {"type": "grid", "jitter": {"x": 2}}}, "layout.jitter.x"),
        ({"layout": {"type": "table"}}, "layout.columns"),
        ({"group": "absent"}, "group"),
        ({"sprite": {"kind": "circle", "radius": [1, 1]}}, "sprite.color"),
        ({"sprite": DOT | {"color": "red"}}, "sprite.color"),
        ({"sprite": DOT | {"radius": [0, 1]}}, "sprite.radius"),
        ({"sprite": DOT | {"colors": ["#fff"], "colorWeights": [1, 1]}}, "sprite.colorWeights"),
        ({"sprite": DOT | {"colors": ["#fff"], "colorWeights": [0]}}, "sprite.colorWeights"),
        ({"sprite": BLOCK | {"font": "12px serif"}}, "sprite.font"),
        ({"sprite": BLOCK | {"text": "😀" * 1001}}, "sprite.text"),
        ({"sprite": BLOCK | {"reveal": {"rise": 1}}}, "sprite.reveal.rise"),
        ({"sprite": BLOCK | {"reveal": {"caret": {"colour": "#fff"}}}}, "sprite.reveal.caret.colour"),
        ({"sprite": POLYGON | {"path": TRIANGLE, "sides": 3}}, "sprite.sides"),
        ({"sprite": POLYGON | {"parts": [{"path": TRIANGLE}], "fill": True}}, "sprite.fill"),
        ({"sprite": POLYGON | {"origin": [0, 1]}}, "sprite.span"),
        ({"sprite": POLYGON | {"path": TRIANGLE, "fill": False}}, "sprite.fill"),
        ({"sprite": POLYGON | {"path": "M 0 0 X"}}, "sprite.path"),
        ({"sprite": POLYGON | {"path": "M 0 0 L 1 1"}}, "sprite.path"),
        ({"sprite": POLYGON | {"path": CIRCLE * 42}}, "sprite.path"),
        ({"sprite": POLYGON | {"parts": [{"path": TRIANGLE}, {"path": "M0 0H2V1Z"}]}}, "sprite.parts[1].path"),
    ],
)
def test_a_fault_in_a_layer(fields, path):
    assert errors(scene(layer(), layer() | fields)) == [f"layers[1].{path}"]


@pytest.mark.parametrize(
    ("document", "path"),
    [
        (scene(schemaVersion=2), "schemaVersion"),
        (scene(id=" "), "id"),
        (scene(layers=[]), "layers"),
        (scene(layers=[7]), "layers[0]"),
        (scene(*[layer(count=400)] * 2, layer()), "layers"),
        (scene(layer(POLYGON | {"path": CIRCLE}, count=164)), "layers"),
        (scene(layer(BLOCK), units="px"), "units"),
        (scene(groups={"1st": {}}), "groups.1st"),
        (scene(layer(group="a"), groups={"a": 3}), "groups.a"),
        (scene(groups={f"g{index}": {} for index in range(17)}), "groups"),
        (scene(groups={"a": {"transform": {"origin": "anchor"}}}), "groups.a.transform.origin"),
        (
            scene(background={"type": "field", "scale": 1, "bands": ["#000", "#fff"], "quantize": 1}),
            "background.quantize",
        ),
        (keyed(), "timeline.keys"),
        (keyed({"path": "layers.0.transform.x"}), "timeline.keys[0].path"),
        (keyed({"value": 2}), "timeline.keys[0].value"),
        (keyed({}, {"t": 199}), "timeline.keys[1].t"),
        (keyed({}, {"t": 900, "dur": 0}, loop=True, duration=1000), "timeline.keys[0].t"),
        (keyed({}, loop=True), "timeline.duration"),
        (keyed({"t": 1000}, loop=True, duration=1000), "timeline.keys[0].t"),
        (keyed({"path": "layers.0.sprite.sides", "value": 4}, base=layer(POLYGON | {"sides": 3})), "timeline"),
        (sequence(segment("a", scene()), segment("a", scene())), "segments[1].key"),
        (sequence({"key": "a", "scene": scene()}, loop=True), "segments[0].duration"),
        (sequence(segment("a", scene(), {"type": "fade"})), "segments[0].transition.dur"),
        (sequence(segment("a", scene(), {"type": "cut", "text": "dip"})), "segments[0].transition.text"),
        (sequence(segment("a", scene(layer(count=0)))), "segments[0].scene.layers[0].count"),
        (sequence(segment("a", scene(layer(count=400))), bed=scene(layer(count=400), layer())), "bed"),
    ],
)
def test_a_fault_in_a_document(document, path):
    assert errors(document) == [path]


@pytest.mark.parametrize(
    ("document", "paths"),
    [
        (scene(layer(count=900, links={"mode": "chain"})), {"layers[0].count", "layers[0].links", "layers"}),
        (scene(layer(blend="add"), *[layer()] * 36), {"layers", "layers[0].blend"}),
        (
            keyed({"path": "sun.opacity"}, {"t": -1, "value": 2}, {"ease": "in"}, {"t": 100}, loop=True),
            {f"timeline.keys{end}" for end in ("[0].path", "[1].t", "[1].value", "[2].ease", "[3].t")}
            | {"timeline.duration"},
        ),
    ],
)
def test_one_fault_hides_no_other(document, paths):
    assert set(errors(document)) == paths


def test_all_faults_come_at_once_rules_between_fields_too():
    document = scene(layer(count=0, life={"enter": 2, "exit": 1}), layer(blend="add"), ghosting=1)
    with pytest.raises(InputError) as refusal:
        load(document)
    for path in ("layers[0].count:", "layers[0].life.exit:", "layers[1].blend:", "ghosting:"):
        assert path in str(refusal.value)


@pytest.mark.parametrize(
    ("document", "code"),
    [
        (scene(layer(colour="#fff")), "unknown-property"),
        (scene(layer(POLYGON | {"fillRule": "auto"})), "unknown-property"),
        (scene(layer(id="dots")), "misplaced-property"),
        (scene(layer(DOT | {"blend": "lighter"})), "misplaced-property"),
        (scene(layer(motion={"type": "rise", "speed": [0.1, 0.2]}), units="px"), "near-zero-speed"),
        (scene(layer(position=CENTRE, layout={"type": "grid"})), "layout-with-position"),
        (scene(layer({"kind": "text", "strings": ["a"]}, count=2, layout={"type": "list"})), "list-length-mismatch"),
        (scene(layer(count=2, emit={"every": 1000, "life": 501, "jitter": 0})), "emit-overlap"),
        (keyed({"path": "layers.0.count", "value": 5}), "timeline-structural-key"),
        (keyed({"t": 500}, loop=True, duration=1000), "timeline-glide-overruns-lap"),
        (sequence(segment("a", scene(background=solid("#000"))), bed=scene()), "bed-hides-segment-background"),
        (sequence(segment("a", scene(), MORPH), segment("b", scene(layer(count=2)))), "morph-structural-mismatch"),
        (sequence(segment("a", scene(), MORPH), segment("b", scene(layer(blend="screen")))), "morph-nothing-morphable"),
        (sequence(segment("a", scene()), wrapMorph=True), "wrap-morph-inactive"),
        (sequence(segment("a", scene()) | {"advance": "input"}), "input-advance"),
    ],
)
def test_a_warning_is_logged_and_does_not_block(document, code, caplog):
    assert [finding.code for finding in check_document(document)] == [code]
    load(document)
    assert code in caplog.text


def test_limits_follow_the_units_and_whole_numbers_may_have_a_point():
    fast = layer(motion={"type": "drift", "speed": [10, 4000]}, count=1.0, position=CENTRE | {"dx": 17280})
    assert check_document(scene(fast, units="px")) == []


@pytest.mark.parametrize(
    "content", [b"", b"[]", b'{"layers": [}', b"[" * 100_000, b'{"a":' * 40 + b"1" + b"}" * 40, b"\xff"]
)
def test_a_file_that_is_no_document(tmp_path, content):
    (tmp_path / "scene.json").write_bytes(content)
    with pytest.raises(InputError, match=r"scene\.json"):
        load_scene(tmp_path / "scene.json")


def test_layout_and_a_byte_order_mark_change_nothing(tmp_path):
    (tmp_path / "scene.json").write_text(json.dumps(scene(), indent=2, sort_keys=True), "utf-8-sig", newline="\r\n")
    assert load_scene(tmp_path / "scene.json").digest == load(scene()).digest


def holders(node):
    if isinstance(node, dict | list) and node:
        yield node
        for member in node.values() if isinstance(node, dict) else node:
            yield from holders(member)


@pytest.mark.filterwarnings("error")
def test_a_damaged_document_is_refused_or_plays():
    chance = random.Random(5)
    odd = [
        None,
        True,
        0,
        -1,
        0.5,
        3,
        1e-300,
        1e6,
        1e300,
        10**400,
        "",
        "path",
        "#123",
        [],
        [1],
        [1, 1],
        [[]],
        {},
        {"x": 1},
    ]
    played = 0
    for _ in range(400):
        part = scene(chance.choice(EVERY_SPRITE["layers"]) | {"opacity": 1}, groups=EVERY_SPRITE["groups"])
        part["timeline"] = {"keys": [{"t": 0, "path": "layers.0.opacity", "value": 0.5}]}
        document = copy.deepcopy(chance.choice([part, sequence(segment("a", part, MORPH), segment("b", part))]))
        for _ in range(chance.choice([1, 1, 3])):
            holder = chance.choice(list(holders(document)))
            name = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            holder[name] = copy.deepcopy(chance.choice(odd))
        try:
            player = system(document)
        except InputError:
            continue
        played += len(player.draw(Fraction(9, 4), "hdr"))
    assert 20 < played < 200


@pytest.mark.filterwarnings("error")
def test_links_may_fade_out_over_the_least_distance():
    links = {"mode": "chain", "falloff": True, "maxDist": 5e-324}
    (painting,) = system(scene(layer(count=2, links=links))).draw(Fraction(0), "hdr")
    assert painting.picture.batches[0].records["opacity"].tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    ("padding", "fields", "message"),
    [(MAX_SCENE_BYTES, "", "larger than a scene's limit"), (0, f"keys = [{'1,' * 50}]", "; and 30 more$")],
    ids=["size", "faults"],
)
def test_a_toml_layer_that_is_too_much_is_refused_briefly(tmp_path, padding, fields, message):
    (tmp_path / "inner.json").write_text(json.dumps(scene()) + " " * padding)
    (tmp_path / "scene.toml").write_text(f'version = 1\n[[layers]]\nkind = "saver"\nfile = "inner.json"\n{fields}')
    with pytest.raises(InputError, match=message):
        load_scene(tmp_path / "scene.toml")
