// Turns painted pixels into light: grain and dither, the sRGB curve, the SDR knee. Twin: tests/paint/twin.py.

fn signed_texel(byte: vec4u, strength: f32) -> vec4f {
    return (vec4f(vec4i(byte)) * (2.0 / 255.0) - ONE) * strength;
}

fn grain_byte(x: vec4u, y: vec4u) -> vec4u {
    let shift = (lattice_hash(vec4u(job.grain_step), vec4u(1u, 2u, 0u, 0u), job.seed) >> 24u) * job.grain_moves;
    let i = (x + shift.x) & 255u;
    let j = (y + shift.y) & 255u;
    let sum = (lattice_hash(i, j, job.seed) >> 9u) + (lattice_hash(i, j, job.seed + 0x5bd1e995u) >> 9u);
    return ((sum * 255u) >> 24u) + 1u;
}

// The 8x8 Bayer matrix interleaves the bits of x ^ y and of y, and reverses them.
fn dither_byte(x: vec4u, y: vec4u) -> vec4u {
    let odd = x ^ y;
    let rank = (odd & 1u) * 32u + (y & 1u) * 16u + (odd & 2u) * 4u + (y & 2u) * 2u
        + ((odd & 4u) >> 1u) + ((y & 4u) >> 2u);
    return (rank * 510u + 319u) >> 7u;
}

fn overlay(value: vec4f, texel: vec4f) -> vec4f {
    return value + texel * max(min(value, ONE - value), ZERO);
}

fn overlaid(q: Quad, texel: vec4f) -> Quad {
    return Quad(overlay(q.r, texel), overlay(q.g, texel), overlay(q.b, texel), q.a);
}

// `x` and `y` are the pixels' centres in the frame.
fn finish(painted: Quad, x: vec4f, y: f32) -> Quad {
    var q = painted;
    if IS_ENCODED {
        if !IS_OPAQUE { q = tinted(q, reciprocal(max(q.a, vec4f(1e-9)))); }
        let column = vec4u(vec4i(x * job.texels_per_px));
        let row = vec4u(u32(y * job.texels_per_px));
        if HAS_GRAIN { q = overlaid(q, signed_texel(grain_byte(column, row), job.grain)); }
        if HAS_DITHER { q = overlaid(q, signed_texel(dither_byte(column, row), job.dither)); }
        q = Quad(decode(q.r), decode(q.g), decode(q.b), q.a);
        if !IS_OPAQUE { q = tinted(q, q.a); }
    }
    if HAS_KNEE {
        let peak = max(max(q.r, q.g), q.b);
        q = tinted(q, knee_scale(peak));
    }
    return q;
}
