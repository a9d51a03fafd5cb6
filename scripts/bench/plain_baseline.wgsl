// The usual way to draw fireworks: fade the last frame, add a quad for each particle, and apply exposure.

@group(0) @binding(0) var source: texture_2d<f32>;

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn decay(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return textureLoad(source, vec2i(at.xy), 0) * 0.89;
}

@fragment
fn display(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return vec4f(max(textureLoad(source, vec2i(at.xy), 0).rgb, vec3f(0.0)) * 2.2, 1.0);
}

struct Quad { @builtin(position) at: vec4f, @location(0) local: vec2f, @location(1) colour: vec3f }

@vertex
fn quad(
    @builtin(vertex_index) corner: u32,
    @location(0) centre: vec2f,
    @location(1) size: f32,
    @location(2) colour: vec3f,
    @location(3) stretch: vec2f,
) -> Quad {
    let local = (vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0) * 1.35;
    let axis = normalize(stretch + vec2f(1e-9, 0.0));
    let place = centre + axis * local.x * min(size + length(stretch), 2.5 * size) + vec2f(-axis.y, axis.x) * local.y * size;
    return Quad(vec4f(place.x / ASPECT * 2.0 - 1.0, 1.0 - place.y * 2.0, 0.0, 1.0), local, colour);
}

@fragment
fn spark(quad: Quad) -> @location(0) vec4f {
    let r2 = dot(quad.local, quad.local);
    let window = 1.0 - smoothstep(0.81, 1.35, sqrt(r2));
    return vec4f(quad.colour * (exp(-6.0 * r2) + 0.35 * exp(-1.6 * r2)) * window, 0.0);
}
