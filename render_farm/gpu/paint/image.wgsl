// Filters float16 images, for four pixels at once. Twin: tests/paint/twin.py.

@group(1) @binding(13) var<storage, read> texels: array<vec2u>;

// How much of `length` from `place` lies within `width` from `start`.
fn overlap(place: vec4f, length: f32, start: vec4f, width: f32) -> vec4f {
    let into = place - start;
    return max(min(into + length, vec4f(width)) - max(into, ZERO), ZERO);
}

// The sum over a box of `footprint` texels, at least 1 each way, that starts at (u, v). At 1 it is bilinear filtering.
fn image_sum(u: vec4f, v: vec4f, footprint: vec2f, first: u32, size: vec2u) -> Quad {
    let taps = vec2u(-floor(-footprint)) + 1u;
    let last = vec2f(size - 1u);
    var sum = CLEAR;
    var tap = vec2u(0u);
    while tap.y < taps.y {
        let x = floor(u) + f32(tap.x);
        let y = floor(v) + f32(tap.y);
        let at = first + vec4u(clamp(y, ZERO, vec4f(last.y))) * size.x + vec4u(clamp(x, ZERO, vec4f(last.x)));
        let colour = unpack_quad(texels[at.x], texels[at.y], texels[at.z], texels[at.w]);
        sum = summed(sum, weighted(colour, overlap(x, 1.0, u, footprint.x) * overlap(y, 1.0, v, footprint.y)));
        tap = select(vec2u(tap.x + 1u, tap.y), vec2u(0u, tap.y + 1u), tap.x + 1u == taps.x);
    }
    return sum;
}
