// Grids of nodes, one after another in one buffer. With HAS_COPIES they are read from a texture: see texture_copy.py.

@group(1) @binding(6) var<storage, read_write> grids: array<vec4u>;
@group(1) @binding(7) var grids_copy: texture_storage_2d<rgba32uint, read>;

fn node_words(at: u32) -> vec4u {
    if HAS_COPIES { return textureLoad(grids_copy, texel_place(at)); }
    return grids[at];
}

fn node_at(at: u32) -> vec4f { return bitcast<vec4f>(node_words(at)); }
fn sums_at(at: u32) -> vec4f { return vec4f(vec4i(min(node_words(at), vec4u(0x7fffffffu)))); }
fn set_node(at: u32, value: vec4f) { grids[at] = bitcast<vec4u>(value); }

// `place` counts in nodes, and is held inside the grid.
fn between_nodes(start: u32, size: vec2u, place: vec2f) -> vec4f {
    let held = clamp(place, vec2f(0.0), vec2f(vec2i(size)) - 1.001);
    let corner = floor(held);
    let past = held - corner;
    let at = start + u32(i32(corner.y)) * size.x + u32(i32(corner.x));
    let upper = mix(node_at(at), node_at(at + 1u), past.x);
    return mix(upper, mix(node_at(at + size.x), node_at(at + size.x + 1u), past.x), past.y);
}
