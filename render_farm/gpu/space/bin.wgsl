// Visits the cells of every footprint: to count each list, or with FILLS to write it. Only with THINS can a list be
// longer than its grid's limit.
//
// One invocation takes a small footprint. Large ones are set aside while counting, and with SHARES a whole workgroup
// takes each of those.

@group(1) @binding(1) var<storage, read> footprints: array<StoredFootprint>;
@group(1) @binding(2) var<storage, read_write> cells: array<atomic<u32>>;  // The words of each `Cell`.
@group(1) @binding(3) var<storage, read_write> entries: array<u32>;
@group(1) @binding(4) var<storage, read_write> owners: array<u32>;
@group(1) @binding(5) var<storage, read_write> large: array<u32>;
@group(1) @binding(6) var<storage, read_write> totals: array<atomic<u32>>;

const MOST_CELLS_ALONE = 64u;

// Whether a cell, at `along` across the strips, lies in a corner that an oval footprint leaves empty.
fn is_in_corner(strips: Strips, along: vec3f) -> bool {
    let half_cell = (abs(strips.per_x) + abs(strips.per_y)) * HALF_CELL;
    let radius = 1.0 - half_cell;
    let gap = max(abs(along) - half_cell, vec3f(0.0)) * radius.yxz;
    let area = radius.x * radius.y;
    return gap.x * gap.x + gap.y * gap.y > area * area;
}

fn is_left_out(entry: u32, cell: u32) -> bool {
    let most = select(MOST_IN_TILE, MOST_IN_SHADOW_CELL, cell >= first_shadow_cell());
    let is_sprite = cell - settings.tile_count < settings.tile_count;
    let index = select(without_order(entry) / 4u, entry & settings.sprite_mask, is_sprite);
    let first_thinned = select(settings.first_thinned_body, settings.first_thinned_sprite, is_sprite);
    return index >= first_thinned && index % stride_of(atomicLoad(&cells[4u * cell]), most) != 0u;
}

fn visit(footprint: Footprint, at: vec2u) {
    let strips = footprint.strips;
    let steps = vec2f(vec2i(at));
    let along = strips.per_x * steps.x + strips.per_y * steps.y + strips.at_first;
    if most3(abs(along)) > 1.0 { return; }
    let is_shadow = footprint.first_cell >= first_shadow_cell();
    let cell = footprint.first_cell + at.y * select(band.tiles_across, settings.shadow_side, is_shadow) + at.x;
    if !FILLS {
        atomicAdd(&cells[4u * cell], 1u);
        return;
    }
    if THINS && is_left_out(footprint.entry, cell) {
        if atomicLoad(&totals[IS_SAMPLED]) == 0u { atomicOr(&totals[IS_SAMPLED], 1u); }
        return;
    }
    if footprint.is_oval && is_in_corner(strips, along) { return; }
    if footprint.is_sharp { atomicStore(&cells[4u * cell + 3u], 1u); }
    let place = atomicAdd(&cells[4u * cell + 1u], 1u);
    if THINS && !is_shadow && place - atomicLoad(&cells[4u * cell + 2u]) == MAX_LOOP_TURNS {
        atomicOr(&totals[IS_CROWDED], 1u);
    }
    if place < settings.entry_capacity {
        entries[place] = footprint.entry;
        if settings.is_sorted != 0u && place % 4u == 0u { owners[place / 4u] = cell; }
    }
}

// Visits the cell `at`, and goes on in reading order by `step`, whose x is less than a row.
fn walk(footprint: Footprint, first: vec2u, step: vec2u) {
    var at = first;
    while at.y < footprint.size.y {
        visit(footprint, at);
        at += step;
        if at.x >= footprint.size.x { at = vec2u(at.x - footprint.size.x, at.y + 1u); }
        if at.y >= footprint.size.y { break; }
    }
}

fn work_on(index: u32) {
    if SHARES {
        var turns = 0u;
        let large_count = atomicLoad(&totals[LARGE_FOOTPRINTS]);
        for (var taken = index / GROUP; taken < large_count; taken += settings.sharing_groups) {
            let footprint = unpacked(footprints[large[taken]]);
            let columns = footprint.size.x;
            turns += columns * footprint.size.y / GROUP + 3u;
            if turns >= MAX_LOOP_TURNS { break; }
            let lane = index % GROUP;
            walk(footprint, vec2u(lane % columns, lane / columns), vec2u(GROUP % columns, GROUP / columns));
        }
        if turns >= MAX_LOOP_TURNS { atomicOr(&totals[HAS_OVERRUN], 1u); }
        return;
    }
    if index >= 2u * settings.body_count + settings.sprite_count { return; }
    let footprint = unpacked(footprints[index]);
    if footprint.size.x * footprint.size.y <= MOST_CELLS_ALONE {
        walk(footprint, vec2u(0u), vec2u(1u, 0u));
    } else if !FILLS {
        large[atomicAdd(&totals[LARGE_FOOTPRINTS], 1u)] = index;
    }
}
