// Grids of nodes, one after another in one buffer.

@group(1) @binding(2) var<storage, read_write> grids: array<vec4f>;

// `place` counts in nodes, and is held inside the grid.
fn between_nodes(start: u32, size: vec2u, place: vec2f) -> vec4f {
    let held = clamp(place, vec2f(0.0), vec2f(vec2i(size)) - 1.001);
    let corner = floor(held);
    let past = held - corner;
    let at = start + u32(i32(corner.y)) * size.x + u32(i32(corner.x));
    return mix(mix(grids[at], grids[at + 1u], past.x), mix(grids[at + size.x], grids[at + size.x + 1u], past.x), past.y);
}
