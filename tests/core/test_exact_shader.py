import numpy as np

from render_farm.core.picture import Size
from render_farm.gpu import kernel
from render_farm.gpu.buffers import Buffer, ReadableBuffer
from render_farm.gpu.canvas import Canvas
from tests import oracle

PROBE = """
@group(1) @binding(0) var<storage, read> inputs: array<f32>;
@group(1) @binding(1) var<storage, read_write> outputs: array<u32>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) { let x = inputs[id.x]; outputs[id.x] = bitcast<u32>(%s); }
"""


def evaluate(device, expression, values, monkeypatch):
    read = kernel._read_shader
    monkeypatch.setattr(kernel, "_read_shader", lambda name: PROBE % expression if name == "probe" else read(name))
    canvas, inputs, outputs = (
        Canvas(device, Size(8, 8)),
        Buffer(device, "inputs"),
        ReadableBuffer(device, values.nbytes),
    )
    canvas.begin_frame()
    inputs.write(values)
    encoder = device.wgpu.create_command_encoder()
    compute = encoder.begin_compute_pass()
    probe = kernel.Kernel(device, "knee", "probe")
    probe.dispatch(compute, canvas.bands[0].group, len(values) // 64, inputs=inputs.wgpu, outputs=outputs.wgpu)
    compute.end()
    device.wgpu.queue.submit([encoder.finish()])
    return outputs.read().view(np.float32).copy()


VALUES = np.exp(np.random.default_rng(3).uniform(-60, 60, 1 << 14)).astype(np.float32)
FINITE_HALVES = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(np.float32)


def test_reciprocal_matches_its_twin_and_is_accurate(each_device, monkeypatch):
    got = evaluate(each_device, "reciprocal(x)", VALUES, monkeypatch)
    assert got.tobytes() == oracle.reciprocal(VALUES).tobytes()
    np.testing.assert_allclose(got, 1 / VALUES.astype(float), rtol=2e-7)


def test_inverse_root_matches_its_twin_and_is_accurate(each_device, monkeypatch):
    got = evaluate(each_device, "inverse_root(x)", VALUES, monkeypatch)
    assert got.tobytes() == oracle.inverse_root(VALUES).tobytes()
    np.testing.assert_allclose(got, VALUES.astype(float) ** -0.5, rtol=2e-7)


def test_float16_rounding_is_ieee_at_every_value_and_tie(each_device, monkeypatch):
    ties = (FINITE_HALVES + np.append(FINITE_HALVES[1:], np.float32(1e9))) / 2
    values = np.concatenate([FINITE_HALVES, ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf), VALUES])
    values = np.concatenate([values, -values])
    got = evaluate(each_device, "unpack_pixel(pack_pixel(vec4f(x))).y", values, monkeypatch)
    assert got.tobytes() == oracle.to_half(values).astype(np.float32).tobytes()


def test_the_knee_is_the_identity_then_rises_towards_white(each_device, monkeypatch):
    levels = np.linspace(0, 64, 6400, endpoint=False, dtype=np.float32)
    kneed = evaluate(each_device, "mul(x, knee_scale(x))", levels, monkeypatch)
    assert (kneed == levels * oracle.knee_scale(levels)).all()
    assert (kneed[:81] == levels[:81]).all()
    assert (np.diff(kneed[::10]) > 0).all()
    assert kneed[180] < 1
    assert 0.999 < kneed[-1] < 1


def test_a_multiplication_by_one_does_not_undo_the_fence(each_device, monkeypatch):
    values = np.random.default_rng(4).random(1 << 12, np.float32)
    got = evaluate(each_device, "sub(mul(add(x, 0.3), 1.0), 0.5)", values, monkeypatch)
    assert got.tobytes() == (values + np.float32(0.3) - np.float32(0.5)).tobytes()
