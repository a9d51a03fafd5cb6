// The entry point of a kernel that defines `fn run(index: u32)`. It may be run for a few more indices than were asked.

@compute @workgroup_size(GROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    run(flat_group(group, groups) * GROUP + lane);
}
