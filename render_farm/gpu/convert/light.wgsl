// From a band's pixels to the light that is delivered, where 1 is the top of the signal. Reads the band and `curves`.

@group(1) @binding(4) var curves: texture_storage_2d<r32float, read>;

// Pixels beyond the frame repeat its edge.
fn load_quad(x: vec4u, y: u32) -> Quad {
    let at = min(x, vec4u(band.width_px - 1u)) + min(y, band.height_px - 1u) * band.width_px;
    return unpack_quad(pixels[at.x], pixels[at.y], pixels[at.z], pixels[at.w]);
}

fn weigh(q: Quad, w: vec3f) -> vec4f { return q.r * w.x + q.g * w.y + q.b * w.z; }
fn largest(q: Quad) -> vec4f { return max(max(q.r, q.g), q.b); }
fn whole(x: vec4f, offset: vec4f) -> vec4i { return vec4i(floor(x + offset)); }

fn hold(q: Quad, top: f32) -> Quad {
    let low = vec4f(0.0);
    let high = vec4f(top);
    return Quad(clamp(q.r, low, high), clamp(q.g, low, high), clamp(q.b, low, high), q.a);
}

fn curve_entry(at: u32) -> f32 { return textureLoad(curves, vec2u(at & 1023u, at >> 10u)).x; }

// A curve has an entry for each float with ten bits of mantissa, as fine as the canvas itself.
fn look_up(curve: u32, x: vec4f) -> vec4f {
    let nearest = ((bitcast<vec4u>(x) & 0x7fffffffu) + 0x1000u) >> 13u;
    let at = clamp(nearest, CURVE_FIRST, CURVE_LAST) - CURVE_FIRST + curve * (CURVE_LAST - CURVE_FIRST + 1024u);
    return vec4f(curve_entry(at.x), curve_entry(at.y), curve_entry(at.z), curve_entry(at.w));
}

fn in_primaries(q: Quad) -> Quad {
    if KEEPS_PRIMARIES { return q; }
    return Quad(weigh(q, TO_LIGHT[0]), weigh(q, TO_LIGHT[1]), weigh(q, TO_LIGHT[2]), q.a);
}

fn rolled_off(light: Quad) -> Quad {
    if !ROLLS_OFF { return hold(light, PEAK); }
    let q = hold(light, LIGHT_LIMIT);
    return hold(tinted(q, look_up(1u, largest(q))), PEAK);
}
