import numpy as np
import pytest

from render_farm.core.picture import Size
from render_farm.exact.hashes import pcg3d
from render_farm.gpu import kernel
from render_farm.gpu.buffers import Buffer, ReadableBuffer
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.commands import Commands
from render_farm.gpu.wgsl.source import ShaderError
from tests import oracle

PROBE = """
@group(1) @binding(0) var<storage, read> inputs: array<f32>;
@group(1) @binding(1) var<storage, read_write> outputs: array<u32>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) { let x = inputs[id.x]; outputs[id.x] = bitcast<u32>(%s); }
"""


def evaluate(device, expression, values, folder, more="", **declare):
    shader = folder / f"probe{len(list(folder.iterdir()))}.wgsl"
    shader.write_text(PROBE % expression + more)
    canvas, inputs, outputs = (
        Canvas(device, Size(8, 8)),
        Buffer(device, "inputs"),
        ReadableBuffer(device, values.nbytes),
    )
    canvas.begin_frame()
    inputs.write(values)
    commands = Commands(device)
    kernel.Kernel(device, "knee", shader, **declare).dispatch(
        commands, canvas.bands[0], len(values), inputs=inputs, outputs=outputs
    )
    commands.submit()
    return outputs.read().view(np.float32).copy()


VALUES = np.exp(np.random.default_rng(3).uniform(-60, 60, 1 << 14)).astype(np.float32)
FINITE_HALVES = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(np.float32)


def test_reciprocal_matches_its_twin_and_is_accurate(each_device, tmp_path):
    got = evaluate(each_device, "reciprocal(x)", VALUES, tmp_path)
    assert got.tobytes() == oracle.reciprocal(VALUES).tobytes()
    np.testing.assert_allclose(got, 1 / VALUES.astype(float), rtol=2e-7)


def test_inverse_root_matches_its_twin_and_is_accurate(each_device, tmp_path):
    got = evaluate(each_device, "inverseSqrt(x)", VALUES, tmp_path)
    assert got.tobytes() == oracle.inverse_root(VALUES).tobytes()
    np.testing.assert_allclose(got, VALUES.astype(float) ** -0.5, rtol=2e-7)


def test_float16_rounding_is_ieee_at_every_value_and_tie(each_device, tmp_path):
    ties = (FINITE_HALVES + np.append(FINITE_HALVES[1:], np.float32(1e9))) / 2
    values = np.concatenate([FINITE_HALVES, ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf), VALUES])
    values = np.concatenate([values, -values])
    got = evaluate(each_device, "unpack_pixel(pack_pixel(vec4f(x))).y", values, tmp_path)
    assert got.tobytes() == oracle.to_half(values).astype(np.float32).tobytes()


def test_the_knee_is_the_identity_then_rises_towards_white(each_device, tmp_path):
    levels = np.linspace(0, 64, 6400, endpoint=False, dtype=np.float32)
    kneed = evaluate(each_device, "x * knee_scale(x)", levels, tmp_path)
    assert (kneed == levels * oracle.knee_scale(levels)).all()
    assert (kneed[:81] == levels[:81]).all()
    assert (np.diff(kneed[::10]) > 0).all()
    assert kneed[180] < 1
    assert 0.999 < kneed[-1] < 1


def test_a_multiplication_by_one_does_not_undo_the_fence(each_device, tmp_path):
    values = np.random.default_rng(4).random(1 << 12, np.float32)
    got = evaluate(each_device, "(x + 0.3) * 1.0 - 0.5", values, tmp_path)
    assert got.tobytes() == (values + np.float32(0.3) - np.float32(0.5)).tobytes()


STATEMENTS = """
struct Pair { left: vec3f, right: array<f32, 2> }
const THIRD = 1.0 / 3.0;
var<private> calls: u32;
fn next() -> u32 { calls++; return calls - 1u; }
fn cubed(x: floats) -> floats { return x * x * x; }
fn worked(x: f32) -> f32 {
    const SCALE: f32 = THIRD * 0.7;
    var pair = Pair(vec3(x, x + 0.1, 2), array(x, 0.3));
    pair.left *= x - 0.7;
    pair.right[next()] += x * 1.1;
    for (var i = 0; i < 3; i++) {
        switch i {
            case 0, 1: { pair.left.y -= pair.right[i] * SCALE; }
            default: { pair.left = cubed(pair.left) - -x; }
        }
    }
    loop { continuing { break if true; } }
    if x < 0.0 { return 0.0; } else if calls == 1u { return pair.left.y / 3.0 + pair.left.x / cubed(x + 1.0); }
    return -1.0;
}
"""


def test_ordinary_notation_gives_the_bits_of_float32_in_the_order_written(each_device, tmp_path):
    x, f = np.random.default_rng(5).random(1 << 12, np.float32), np.float32
    first, second = x * (x - f(0.7)), (x + f(0.1)) * (x - f(0.7))
    second = second - (x + x * f(1.1)) * f(0.7 / 3) - f(0.3) * f(0.7 / 3)
    first, second, divisor = (first * first * first + x, second * second * second + x, (x + 1) * (x + 1) * (x + 1))
    expected = second * f(1 / 3) + first * oracle.reciprocal(divisor)
    assert evaluate(each_device, "worked(x)", x, tmp_path, STATEMENTS).tobytes() == expected.tobytes()


@pytest.mark.parametrize(
    ("expression", "expected", "tolerance"),
    [
        ("sin(x) + 2.0 * cos(vec2f(x)).y", lambda x: np.sin(x) + 2 * np.cos(x), 4e-6),
        ("log(exp(x))", lambda x: x, 2e-6),
        ("exp2(x) * exp2(-floor(x))", lambda x: 2 ** (x % 1), 6e-7),
        ("pow(abs(x) * 0.125, 2.4)", lambda x: (abs(x) / 8) ** 2.4, 6e-7),
        ("round(floor(x * 4.0) / 4.0)", lambda x: np.rint(np.floor(x * 4) / 4), 0),
        ("smoothstep(8.0, -8.0, x)", lambda x: 3 * (0.5 - x / 16) ** 2 - 2 * (0.5 - x / 16) ** 3, 5e-7),
        ("length(normalize(vec4f(x, 1.0, 2.0, x))) + distance(vec2f(x), vec2f(x, 0.0))", lambda x: 1 + abs(x), 3e-6),
        ("(x - x) / (x - x) + x / -x", lambda x: -1, 3e-7),
    ],
)
def test_builtins_are_accurate(device, tmp_path, expression, expected, tolerance):
    x = np.random.default_rng(6).uniform(-8, 8, 1 << 12).astype(np.float32)
    np.testing.assert_allclose(evaluate(device, expression, x, tmp_path), expected(x.astype(float)), atol=tolerance)


def test_the_hash_is_the_host_s(device, tmp_path):
    got = evaluate(device, "pcg3d(vec3u(id.x, 7u, 9u)).y", VALUES, tmp_path)
    assert got.tobytes() == pcg3d(np.arange(len(VALUES)), 7, 9)[1].tobytes()


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("return x % 2.0;", "`%` on floats"),
        ("var y = x; y %= 2.0; return y;", "`%` on floats"),
        ("return fma(x, x, x);", "`fma` is not defined, or cannot be exact"),
        ("return atan2(x, x);", "`atan2`"),
        ("return unpack2x16float(1u).x;", "`unpack2x16float`"),
        ("var m: mat2x2f; return x;", "`mat2x2f`"),
        ("return (mat2x2f(x, x, x, x) * vec2f(x)).x;", "`mat2x2f`"),
        ("return f32(1h + 2h);", "f16 cannot be exact"),
        ("const ROOT = sqrt(2.0); return ROOT;", "not a constant"),
        ("return y;", "`y` is not defined"),
        ("return worked(x);", "calls itself"),
        ("return (x;", "expected `\\)`"),
    ],
)
def test_what_cannot_be_exact_is_refused_with_its_place(tmp_path, line, reason):
    shader = tmp_path / "bad.wgsl"
    shader.write_text(f"/* Two\nlines. */ fn worked(x: f32) -> f32 {{\n{line}\n}}" + PROBE % "worked(x)")
    with pytest.raises(ShaderError, match=f"bad.wgsl:3: .*{reason}"):
        kernel.kernel_source([shader], {})


BRANCHES = """
fn worked(x: f32) -> f32 {
    var y = 0.0;
    if A { y += 1.0; } else if B && x > 1.0 { y += 2.0; } else { y += 4.0; }
    if x > 1.0 { y += 8.0; } else if !A { if B { y += 16.0; } }
    if A || B { y += 32.0; }
    if B && (A || x > 1.0) { y += 64.0; }
    if !(A && B && x > 1.0) { y += 128.0; }
    if A && !B { return y; } else if x > 1.0 { return y + 256.0; } else { return y + 512.0; }
}
"""


@pytest.mark.parametrize("a", [False, True])
@pytest.mark.parametrize("b", [False, True])
def test_dropping_the_branches_that_flags_rule_out_changes_no_result(device, tmp_path, a, b):
    x = np.tile(np.float32([0, 2]), 32)
    by_the_driver = f"const A = {a}; const B = {b};".replace("True", "true").replace("False", "false") + BRANCHES
    expected = evaluate(device, "worked(x)", x, tmp_path, by_the_driver)
    assert evaluate(device, "worked(x)", x, tmp_path, BRANCHES, A=a, B=b).tolist() == expected.tolist()
    assert expected[0] != expected[1]


def test_a_function_that_only_a_dropped_branch_calls_is_left_out(tmp_path):
    shader = tmp_path / "flagged.wgsl"
    shader.write_text("fn costly() { } fn run(index: u32) { if IS_WANTED && index > 0u { costly(); } }")
    assert ["costly" in kernel.kernel_source([shader], {"IS_WANTED": flag}) for flag in (False, True)] == [False, True]
