// One invocation a cell: gives its list a place in `entries`.

@group(1) @binding(1) var<storage, read_write> cells: array<vec4u>;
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
}
