// One invocation a particle: steps it from `from_tick`, or from its birth if that is later, up to `to_tick`.

@group(1) @binding(0) var<storage, read> poses: array<Pose>;

fn run(number: u32) {
    load_uniforms(number);
    if number >= segment.count { return; }
    var particle = load_particle(number);
    var tick = max(segment.tick - particle.age, segment.from_tick);
    if tick >= segment.to_tick || !is_alive(number, particle) { return; }
    let size = within(emitter.size, random(number, BODY_STREAM).y);
    let sway = random(number, SWAY_STREAM);
    loop {
        tick++;
        particle.motion = stepped(particle.motion, size, sway, poses[tick - segment.first_pose_tick].origin, tick);
        if IS_RIBBON && tick % emitter.ticks_per_point == 0u {
            let position = bitcast<vec4u>(vec4f(particle.motion.position, 0.0));
            slots[past_point_at(number, tick / emitter.ticks_per_point)] = position;
        }
        if tick == segment.to_tick { break; }
    }
    store_particle(number, particle);
}
