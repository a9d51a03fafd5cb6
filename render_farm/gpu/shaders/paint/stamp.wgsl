// Marks the canvas's tiles under the listed tiles of a sheet as drawn in this frame. Writes `stamps`.

struct Places { count: u32, items: array<u32> }

@group(1) @binding(0) var<storage, read> places: Places;

@compute @workgroup_size(GROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let index = flat_group(group, groups) * GROUP + lane;
    if index >= places.count { return; }
    let place = places.items[index];
    let first = vec2u(place & 0xffffu, place >> 16u) * (SIDE_PX / TILE_PX);
    let end = min(first + SIDE_PX / TILE_PX, vec2u(band.tiles_across, band.tiles_down));
    for (var y = first.y; y < end.y; y++) {
        for (var x = first.x; x < end.x; x++) {
            stamps[y * band.tiles_across + x] = band.stamp;
        }
    }
}
