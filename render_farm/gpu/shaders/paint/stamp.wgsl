// Marks the listed tiles of the band as drawn in this frame. Writes `stamps`.

struct Tiles { count: u32, items: array<u32> }

@group(1) @binding(0) var<storage, read> tiles: Tiles;

@compute @workgroup_size(GROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let index = flat_group(group, groups) * GROUP + lane;
    if index < tiles.count { stamps[tiles.items[index]] = band.stamp; }
}
