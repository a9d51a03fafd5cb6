// Four pixels of a row at once, and the arithmetic that painting and conversion do on them.

// Premultiplied, one vector to a channel.
struct Quad { r: vec4f, g: vec4f, b: vec4f, a: vec4f }
struct Pair { left: Quad, right: Quad }

const ZERO = vec4f(0.0);
const ONE = vec4f(1.0);
const CLEAR = Quad(ZERO, ZERO, ZERO, ZERO);

fn flat_quad(rgba: vec4f) -> Quad { return Quad(vec4f(rgba.r), vec4f(rgba.g), vec4f(rgba.b), vec4f(rgba.a)); }
fn weighted(q: Quad, by: vec4f) -> Quad { return Quad(mul4(q.r, by), mul4(q.g, by), mul4(q.b, by), mul4(q.a, by)); }
fn tinted(q: Quad, by: vec4f) -> Quad { return Quad(mul4(q.r, by), mul4(q.g, by), mul4(q.b, by), q.a); }
fn summed(p: Quad, q: Quad) -> Quad { return Quad(add4(p.r, q.r), add4(p.g, q.g), add4(p.b, q.b), add4(p.a, q.a)); }

fn root4(x: vec4f) -> vec4f { return vec4f(root(x.x), root(x.y), root(x.z), root(x.w)); }

fn unpack_quad(p: vec2u, q: vec2u, r: vec2u, s: vec2u) -> Quad {
    let rg = vec4u(p.x, q.x, r.x, s.x);
    let ba = vec4u(p.y, q.y, r.y, s.y);
    return Quad(from_half4(rg), from_half4(rg >> vec4u(16u)), from_half4(ba), from_half4(ba >> vec4u(16u)));
}

// The first and the second word of each pixel.
fn pack_quad(q: Quad) -> array<vec4u, 2> {
    return array(to_half4(q.r) | (to_half4(q.g) << vec4u(16u)), to_half4(q.b) | (to_half4(q.a) << vec4u(16u)));
}
