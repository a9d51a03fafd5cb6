// One invocation a cell: gives its list a place in `entries`, and lists the tiles that have sprites.

@group(1) @binding(1) var<storage, read_write> cells: array<vec2u>;
@group(1) @binding(2) var<storage, read_write> work: array<u32>;
@group(1) @binding(3) var<storage, read_write> totals: array<atomic<u32>>;

@compute @workgroup_size(GROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let cell = invocation(group, groups, lane);
    if cell >= first_shadow_cell() + settings.shadow_side * settings.shadow_side { return; }
    let count = cells[cell].x;
    if count == 0u { return; }
    cells[cell].y = atomicAdd(&totals[ENTRIES], count);
    if cell < first_shadow_cell() && count > MAX_LOOP_TURNS { atomicOr(&totals[IS_CROWDED], 1u); }
    let tile = cell - settings.tile_count;
    if tile < settings.tile_count {
        work[SPRITE_TILES * settings.tile_count + atomicAdd(&totals[SPRITE_TILES], 1u)] = tile;
    }
}
