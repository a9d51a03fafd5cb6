// One invocation a cell: gives its list a place in `entries`, and lists the tiles that have sprites.

@group(1) @binding(1) var<storage, read_write> cells: array<vec4u>;
@group(1) @binding(2) var<storage, read_write> work: array<u32>;
@group(1) @binding(3) var<storage, read_write> totals: array<atomic<u32>>;

fn work_on(cell: u32) {
    if cell >= first_shadow_cell() + settings.shadow_side * settings.shadow_side { return; }
    let count = cells[cell].x;
    if count == 0u { return; }
    // Lists are sorted four entries at a time.
    let first = atomicAdd(&totals[ENTRIES], select(count, (count + 3u) & ~3u, settings.is_sorted != 0u));
    cells[cell] = vec4u(count, first, first, 0u);
    let grid = u32(cell >= settings.tile_count) + u32(cell >= first_shadow_cell());
    if count > atomicLoad(&totals[MOST_BODIES + grid]) { atomicMax(&totals[MOST_BODIES + grid], count); }
    if grid == 1u {
        work[SPRITE_TILES * settings.tile_count + atomicAdd(&totals[SPRITE_TILES], 1u)] = cell - settings.tile_count;
    }
}
