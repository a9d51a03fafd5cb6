// One invocation a particle that the slots do not hold yet: writes it as it was born. Twin: on_host.py.

@group(1) @binding(0) var<storage, read> poses: array<Pose>;

// The last pose whose births begin no later than this one.
fn pose_of_birth(number: u32) -> u32 {
    var row = 0u;
    for (var step = 1u << firstLeadingBit(segment.pose_count); ; step >>= 1u) {
        let next = min(row + step, segment.pose_count - 1u);
        if poses[next].first_born <= segment.first_born + number { row = next; }
        if step == 1u { break; }
    }
    return row;
}

fn run(invocation: u32) {
    load_uniforms(invocation);
    let number = segment.first_new + invocation;
    if number >= segment.count { return; }
    let row = pose_of_birth(number);
    let tick = segment.first_pose_tick + row;
    let before = poses[row].origin;
    let pose = poses[row + 1u];

    var motion = born(random(number, MOTION_STREAM), random(number, PLACE_STREAM));
    var share = random(number, EXTRA_STREAM).y;
    if HAS_INK && emitter.starts_on_ink != 0u {
        let place = ink_point(number).place;
        motion.position += pose.corner + pose.right * place.x + pose.down * place.y - before;
        share = 0.0;
    }
    for (var turn = 1u; HAS_WARP; turn++) {
        motion.position = warp_step(motion.position, tick);
        if turn == WARP_STEPS { break; }
    }
    motion = launched(motion, before, poses[row].step, pose.step, share);
    store_particle(number, Particle(motion, segment.tick - tick - 1u));
    for (var point = 0u; point < ring_length(); point++) {
        slots[past_point_at(number, point)] = bitcast<vec4u>(vec4f(motion.position, 0.0));
    }
}
