// A surface holds painted pixels as 16-bit fractions, tile by tile and lane by lane, which is the order of reading.
// A lane has a vector for each channel, with its left four pixels in the low halves and its right four in the high
// ones. An opaque surface has no alpha channel.

// The first of the eight pixels of a lane, from the top left of the band.
fn lane_start(tile: vec2u, lane: u32) -> vec2u { return tile * SIDE_PX + vec2u((lane % 2u) * 8u, lane / 2u); }

fn low_halves(words: vec4u) -> vec4f { return vec4f(vec4i(words & 0xffffu)); }
fn high_halves(words: vec4u) -> vec4f { return vec4f(vec4i(words >> 16u)); }

fn to_steps(value: vec4f, steps: f32) -> vec4u {
    return vec4u(vec4i(clamp(value * steps + 0.5, vec4f(0.0), vec4f(65535.0))));
}

fn pack_halves(left: vec4f, right: vec4f, steps: f32) -> vec4u {
    return to_steps(left, steps) | (to_steps(right, steps) << 16u);
}
