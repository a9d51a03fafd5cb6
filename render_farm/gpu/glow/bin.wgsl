// One invocation a splat: links it into the list of each tile of the band that it may light, and lists those tiles.

@group(1) @binding(2) var<storage, read_write> heads: array<atomic<u32>>;
@group(1) @binding(3) var<storage, read_write> links: array<vec2u>;
@group(1) @binding(4) var<storage, read_write> lit_tiles: array<u32>;
@group(1) @binding(5) var<storage, read_write> shade_groups: array<atomic<u32>, 3>;

fn run(index: u32) {
    if index >= settings.splat_count { return; }
    let splat = splat_at(index);
    let top_row = band.top_px / TILE_PX;
    let first = vec2u(splat.first_tile & 0xffffu, max(splat.first_tile >> 16u, top_row));
    let end = vec2u((splat.last_tile & 0xffffu) + 1u, min((splat.last_tile >> 16u) + 1u, top_row + band.tiles_down));
    if first.y >= end.y { return; }

    let count = (end.x - first.x) * (end.y - first.y);
    var link = atomicAdd(&heads[0], count) + 1u;
    // Pixel centres lie within 3.5 of the tile's; the rest is room for rounding.
    let margin = (abs(splat.axis_per_px.x) + abs(splat.axis_per_px.y)) * 3.75;
    var at = first;
    var slots_used = 0u;
    loop {
        let local = to_splat_frame(splat.centre_px, splat.axis_per_px, vec2f(vec2i(at * TILE_PX + TILE_PX / 2u)));
        let along = max(abs(local.x) - margin, 0.0);
        let across = max(abs(local.y) - margin, 0.0);
        let squashed = along * splat.squash;
        if across * across + squashed * squashed < 1.0 && along < splat.half_length + 0.5 {
            let tile = (at.y - top_row) * band.tiles_across + at.x;
            let next = atomicExchange(&heads[head_of(tile)], link);
            links[link] = vec2u(index, next);
            link++;
            if next == 0u {
                // The top bit carries `is_lit` to the shading kernel, whose invocations would race on the stamp.
                let slot = atomicAdd(&heads[1], 1u);
                lit_tiles[slot] = tile | select(0u, 0x80000000u, is_lit(tile));
                stamps[tile] = band.stamp;
                slots_used = slot + 1u;
            }
        }
        at = select(vec2u(at.x + 1u, at.y), vec2u(first.x, at.y + 1u), at.x + 1u == end.x);
        if at.y == end.y { break; }
    }
    if slots_used > 0u {
        atomicMax(&shade_groups[0], (slots_used - 1u) / (BATCH_TILES * BATCH_ROWS) + 1u);
        atomicMax(&shade_groups[1], BATCH_ROWS);
        atomicMax(&shade_groups[2], 1u);
    }
}
