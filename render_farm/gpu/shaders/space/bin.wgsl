// Visits the cells of every footprint: to count each list, or with FILLS to write it.
//
// One invocation takes a small footprint. Large ones are set aside while counting, and with SHARES a whole workgroup
// takes each of those.

@group(1) @binding(1) var<storage, read> footprints: array<Footprint>;
@group(1) @binding(2) var<storage, read_write> cells: array<atomic<u32>>;  // The words of each `Cell`.
@group(1) @binding(3) var<storage, read_write> entries: array<u32>;
@group(1) @binding(4) var<storage, read_write> owners: array<u32>;
@group(1) @binding(5) var<storage, read_write> large: array<u32>;
@group(1) @binding(6) var<storage, read_write> totals: array<atomic<u32>>;

const MOST_CELLS_ALONE = 64u;

fn cell_count(footprint: Footprint) -> u32 { return (footprint.size & 0xffffu) * (footprint.size >> 16u); }

fn visit(footprint: Footprint, column: u32, row: u32) {
    let along = add3(scale3(footprint.per_x, f32(i32(column))), scale3(footprint.per_y, f32(i32(row))));
    if most3(abs(add3(along, footprint.at_first))) > 1.0 { return; }
    let is_shadow = footprint.first_cell >= first_shadow_cell();
    let cell = footprint.first_cell + row * select(band.tiles_across, settings.shadow_side, is_shadow) + column;
    if !FILLS {
        atomicAdd(&cells[3u * cell], 1u);
        return;
    }
    let stride = stride_of(atomicLoad(&cells[3u * cell]), select(MOST_IN_TILE, MOST_IN_SHADOW_CELL, is_shadow));
    let is_sprite = cell - settings.tile_count < settings.tile_count;
    let index = select(footprint.entry / 4u, footprint.entry & settings.sprite_mask, is_sprite);
    if index >= select(settings.first_thinned_body, settings.first_thinned_sprite, is_sprite) && index % stride != 0u {
        if atomicLoad(&totals[IS_SAMPLED]) == 0u { atomicOr(&totals[IS_SAMPLED], 1u); }
        return;
    }
    let place = atomicAdd(&cells[3u * cell + 1u], 1u);
    if !is_shadow && place - atomicLoad(&cells[3u * cell + 2u]) == MAX_LOOP_TURNS { atomicOr(&totals[IS_CROWDED], 1u); }
    if place < settings.entry_capacity {
        entries[place] = footprint.entry;
        if settings.is_sorted != 0u { owners[place] = cell; }
    }
}

fn run(index: u32) {
    if SHARES {
        var turns = 0u;
        let large_count = atomicLoad(&totals[LARGE_FOOTPRINTS]);
        for (var taken = index / GROUP; taken < large_count && turns < MAX_LOOP_TURNS; taken += settings.sharing_groups) {
            let footprint = footprints[large[taken]];
            let columns = footprint.size & 0xffffu;
            let count = cell_count(footprint);
            turns += count / GROUP + 3u;
            for (var at = index % GROUP; at < count && turns < MAX_LOOP_TURNS; at += GROUP) {
                visit(footprint, at % columns, at / columns);
            }
        }
        if turns >= MAX_LOOP_TURNS { atomicOr(&totals[HAS_OVERRUN], 1u); }
        return;
    }
    if index >= 2u * settings.body_count + settings.sprite_count { return; }
    let footprint = footprints[index];
    let count = cell_count(footprint);
    if count > MOST_CELLS_ALONE {
        if !FILLS { large[atomicAdd(&totals[LARGE_FOOTPRINTS], 1u)] = index; }
        return;
    }
    var at = vec2u(0u);
    for (var visited = 0u; visited < count; visited++) {
        visit(footprint, at.x, at.y);
        at = select(vec2u(at.x + 1u, at.y), vec2u(0u, at.y + 1u), at.x + 1u == (footprint.size & 0xffffu));
    }
}
