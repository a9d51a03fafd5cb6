// Four pixels of a row at once, and the arithmetic that painting and conversion do on them.

// Premultiplied, one vector to a channel.
struct Quad { r: vec4f, g: vec4f, b: vec4f, a: vec4f }
struct Pair { left: Quad, right: Quad }

const ZERO = vec4f(0.0);
const ONE = vec4f(1.0);
const CLEAR = Quad(ZERO, ZERO, ZERO, ZERO);

fn flat_quad(rgba: vec4f) -> Quad { return Quad(vec4f(rgba.r), vec4f(rgba.g), vec4f(rgba.b), vec4f(rgba.a)); }
fn weighted(q: Quad, by: vec4f) -> Quad { return Quad(q.r * by, q.g * by, q.b * by, q.a * by); }
fn tinted(q: Quad, by: vec4f) -> Quad { return Quad(q.r * by, q.g * by, q.b * by, q.a); }
fn summed(p: Quad, q: Quad) -> Quad { return Quad(p.r + q.r, p.g + q.g, p.b + q.b, p.a + q.a); }

fn unpack_quad(p: vec2u, q: vec2u, r: vec2u, s: vec2u) -> Quad {
    let rg = vec4u(p.x, q.x, r.x, s.x);
    let ba = vec4u(p.y, q.y, r.y, s.y);
    return Quad(from_half(rg), from_half(rg >> 16u), from_half(ba), from_half(ba >> 16u));
}

// The first and the second word of each pixel.
fn pack_quad(q: Quad) -> array<vec4u, 2> {
    return array(to_half(q.r) | (to_half(q.g) << 16u), to_half(q.b) | (to_half(q.a) << 16u));
}
