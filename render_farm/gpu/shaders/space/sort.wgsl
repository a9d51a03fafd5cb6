// One invocation an entry: copies a sprite's to its rank in its list, nearest first. No two entries are equal.

@group(1) @binding(1) var<storage, read> cells: array<vec2u>;
@group(1) @binding(2) var<storage, read> entries: array<u32>;
@group(1) @binding(3) var<storage, read> owners: array<u32>;
@group(1) @binding(4) var<storage, read_write> sorted: array<u32>;
@group(1) @binding(5) var<storage, read> totals: array<u32>;

@compute @workgroup_size(GROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let place = invocation(group, groups, lane);
    if place >= totals[ENTRIES] { return; }
    let cell = owners[place];
    if cell - settings.tile_count >= settings.tile_count { return; }
    let list = cells[cell];
    let entry = entries[place];
    var rank = list.y - list.x;
    for (var other = list.y - list.x; other < list.y; other++) { rank += u32(entries[other] < entry); }
    sorted[rank] = entry;
}
