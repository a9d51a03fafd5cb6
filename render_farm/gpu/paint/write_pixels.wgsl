// Writes the cache of a frame of odd width.

@group(1) @binding(9) var<storage, read_write> cache: array<vec2u>;

fn write_pair(pair: vec4u, start: vec2u) {
    if start.x < band.width_px { cache[pixel_index(start)] = pair.xy; }
    if start.x + 1u < band.width_px { cache[pixel_index(start) + 1u] = pair.zw; }
}
