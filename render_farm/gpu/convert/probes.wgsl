// The light as delivered at the probes that probes.py places, four of a row at a time.
// Reads the band and `curves`. Writes `probes`: nits as float16, a channel after another.

@group(1) @binding(5) var<storage, read_write> probes: array<vec2u>;

fn median(a: vec4f, b: vec4f, c: vec4f, d: vec4f, e: vec4f) -> vec4f {
    let low = max(min(a, b), min(c, d));
    let high = min(max(a, b), max(c, d));
    return max(min(low, high), min(max(low, high), e));
}

fn tap(x: vec4u, y: u32, steps: i32) -> Quad {
    return load_quad(vec4u(max(vec4i(x) + steps * i32(settings.tap_step_px), vec4i())), y);
}

fn pack_nits(light: vec4f) -> vec2u {
    let bits = to_half(light * FULL_SCALE_NITS);
    return bits.xz | (bits.yw << 16u);
}

fn run(index: u32) {
    let y = (((2u * index + 1u) * (0x20000u / PROBE_COUNT) * band.frame_height_px) >> 16u) - band.top_px;
    if y >= band.height_px || index >= PROBE_COUNT / 4u { return; }
    let x = ((((4u * index + vec4u(0u, 1u, 2u, 3u)) * GOLDEN_TURN) >> 16u) * band.width_px) >> 16u;
    let a = tap(x, y, -2);
    let b = tap(x, y, -1);
    let c = tap(x, y, 0);
    let d = tap(x, y, 1);
    let e = tap(x, y, 2);
    let middle = Quad(median(a.r, b.r, c.r, d.r, e.r), median(a.g, b.g, c.g, d.g, e.g), median(a.b, b.b, c.b, d.b, e.b), c.a);
    let light = rolled_off(in_primaries(middle));
    probes[index] = pack_nits(light.r);
    probes[index + PROBE_COUNT / 4u] = pack_nits(light.g);
    probes[index + PROBE_COUNT / 2u] = pack_nits(light.b);
}
