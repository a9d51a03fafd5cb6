// The entry point of a kernel that defines `fn wants(tile: u32) -> bool` and `fn run(tile: u32)`.
//
// A workgroup looks at GROUP_TILES tiles, and then shares out the wanted ones, since a software adapter pays for idle
// lanes. They are runs of RUN_TILES, spread over the band, so that all workgroups have about as much to do.

var<workgroup> wanted_count: atomic<u32>;
var<workgroup> wanted: array<u32, GROUP_TILES>;

@compute @workgroup_size(GROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    atomicStore(&wanted_count, 0u);  // lavapipe 22.3 does not clear it.
    workgroupBarrier();
    for (var step = lane; step < GROUP_TILES; step += GROUP) {
        let tile = (step / RUN_TILES * groups.x + group.x) * RUN_TILES + step % RUN_TILES;
        if tile < tile_count() && wants(tile) { wanted[atomicAdd(&wanted_count, 1u)] = tile; }
    }
    workgroupBarrier();
    let count = atomicLoad(&wanted_count);
    var index = lane;
    if index >= count { return; }
    loop {
        run(wanted[index]);
        index += GROUP;
        if index >= count { break; }
    }
}
