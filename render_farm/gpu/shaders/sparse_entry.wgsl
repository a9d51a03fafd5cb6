// The entry point of a kernel that defines `fn wants(tile: u32) -> bool` and `fn run(tile: u32)`. An invocation looks at
// TILES_EACH tiles first, since a software adapter runs much of `run` even where it is not taken.

@compute @workgroup_size(GROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let first = flat_group(group, groups) * GROUP * TILES_EACH + lane;
    var wanted = 0u;
    for (var step = 0u; step < TILES_EACH && first + step * GROUP < tile_count(); step++) {
        wanted |= u32(wants(first + step * GROUP)) << step;
    }
    for (; wanted != 0u; wanted &= wanted - 1u) {
        run(first + firstTrailingBit(wanted) * GROUP);
    }
}
