// Writes the cache of a frame of even width. A software adapter pays by the store, so each takes two pixels.

@group(1) @binding(9) var<storage, read_write> cache: array<vec4u>;

fn write_pair(pair: vec4u, start: vec2u) {
    if start.x < band.width_px { cache[pixel_index(start) / 2u] = pair; }
}
