// One invocation a tile: if it has sprites, lists it to be shaded at every pixel, or coarsely where that is enough.

@group(1) @binding(1) var<storage, read> cells: array<vec4u>;
@group(1) @binding(2) var<storage, read_write> work: array<u32>;
@group(1) @binding(3) var<storage, read_write> totals: array<atomic<u32>>;

fn work_on(tile: u32) {
    if tile >= settings.tile_count { return; }
    let words = cells[settings.tile_count + tile];
    if cell_of(words).first == cell_of(words).end { return; }
    // The last word says that a sharp sprite touches it, and a bare MIXED that a solid's edge may.
    let kind = select(COARSE_TILES, SPRITE_TILES, words.w != 0u || cells[tile].w == MIXED);
    work[kind * settings.tile_count + atomicAdd(&totals[kind], 1u)] = tile;
}
