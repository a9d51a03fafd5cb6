// Turns painted pixels into light: grain and dither, the sRGB curve, the SDR knee. Twin: tests/paint/twin.py.

// The sRGB decoding curve to 4 parts in 100,000. With y near x^-0.2, x^2.4 is (xy)^3 (xy^5)^-0.6; the first guess at y
// comes from the bits, and the last factor from a polynomial.
fn decode(encoded: vec4f) -> vec4f {
    let x = add4(scale4(encoded, 0.9478673), vec4f(0.052132701));
    let y = bitcast<vec4f>(vec4u(0x4c2e8000u) - (bitcast<vec4u>(x) >> vec4u(10u)) * 205u);
    let xy = mul4(x, y);
    let yy = mul4(y, y);
    let miss = sub4(mul4(xy, mul4(yy, yy)), ONE);
    var mend = add4(scale4(miss, -0.42697924), vec4f(0.48952095));
    mend = add4(mul4(mend, miss), vec4f(-0.59993109));
    mend = add4(mul4(mend, miss), vec4f(0.99997014));
    return select(mul4(mul4(mul4(xy, xy), xy), mend), scale4(encoded, 0.077399381), encoded <= vec4f(0.04045));
}

fn signed_texel(byte: vec4u, strength: f32) -> vec4f {
    return scale4(sub4(scale4(vec4f(vec4i(byte)), 2.0 / 255.0), ONE), strength);
}

fn grain_byte(x: vec4u, y: vec4u) -> vec4u {
    let shift = (lattice_hash(vec4u(job.grain_step), vec4u(1u, 2u, 0u, 0u), job.seed) >> vec4u(24u)) * job.grain_moves;
    let i = (x + shift.x) & vec4u(255u);
    let j = (y + shift.y) & vec4u(255u);
    let sum = (lattice_hash(i, j, job.seed) >> vec4u(9u)) + (lattice_hash(i, j, job.seed + 0x5bd1e995u) >> vec4u(9u));
    return ((sum * 255u) >> vec4u(24u)) + 1u;
}

// The 8x8 Bayer matrix interleaves the bits of x ^ y and of y, and reverses them.
fn dither_byte(x: vec4u, y: vec4u) -> vec4u {
    let odd = x ^ y;
    let rank = (odd & vec4u(1u)) * 32u + (y & vec4u(1u)) * 16u + (odd & vec4u(2u)) * 4u + (y & vec4u(2u)) * 2u
        + ((odd & vec4u(4u)) >> vec4u(1u)) + ((y & vec4u(4u)) >> vec4u(2u));
    return (rank * 510u + 319u) >> vec4u(7u);
}

fn overlay(value: vec4f, texel: vec4f) -> vec4f {
    return add4(value, mul4(texel, max(min(value, sub4(ONE, value)), ZERO)));
}

fn overlaid(q: Quad, texel: vec4f) -> Quad {
    return Quad(overlay(q.r, texel), overlay(q.g, texel), overlay(q.b, texel), q.a);
}

// `x` and `y` are the pixels' centres in the frame.
fn finish(painted: Quad, x: vec4f, y: f32) -> Quad {
    var q = painted;
    if IS_ENCODED {
        if !IS_OPAQUE { q = tinted(q, reciprocal4(max(q.a, vec4f(1e-9)))); }
        let column = vec4u(vec4i(scale4(x, job.texels_per_px)));
        let row = vec4u(u32(mul(y, job.texels_per_px)));
        if HAS_GRAIN { q = overlaid(q, signed_texel(grain_byte(column, row), job.grain)); }
        if HAS_DITHER { q = overlaid(q, signed_texel(dither_byte(column, row), job.dither)); }
        q = Quad(decode(q.r), decode(q.g), decode(q.b), q.a);
        if !IS_OPAQUE { q = tinted(q, q.a); }
    }
    if HAS_KNEE {
        let peak = max(max(q.r, q.g), q.b);
        q = tinted(q, vec4f(knee_scale(peak.x), knee_scale(peak.y), knee_scale(peak.z), knee_scale(peak.w)));
    }
    return q;
}
