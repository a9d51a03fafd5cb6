// One invocation a cell: gives its list a place in `entries`, and lists the tiles that have sprites.

@group(1) @binding(1) var<storage, read_write> cells: array<Cell>;
@group(1) @binding(2) var<storage, read_write> work: array<u32>;
@group(1) @binding(3) var<storage, read_write> totals: array<atomic<u32>>;

fn run(cell: u32) {
    if cell >= first_shadow_cell() + settings.shadow_side * settings.shadow_side { return; }
    let count = cells[cell].count;
    if count == 0u { return; }
    let first = atomicAdd(&totals[ENTRIES], count);
    cells[cell] = Cell(count, first, first);
    let tile = cell - settings.tile_count;
    if tile < settings.tile_count {
        work[SPRITE_TILES * settings.tile_count + atomicAdd(&totals[SPRITE_TILES], 1u)] = tile;
        if count > MOST_IN_TILE { atomicOr(&totals[HAS_THINNED_SPRITES], 1u); }
    }
}
