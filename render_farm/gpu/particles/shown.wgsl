// A particle as the frame shows it. Between ticks the slots hold the later tick, so it is moved back a little.

struct Shown {
    position: vec3f,
    velocity: vec3f,
    size: f32,
    angle: f32,
    age_s: f32,
    life: f32,
    variant: f32,
    tint: vec3f,
    settled: f32,  // From 0 to 1.
    ink_colour: vec3f,
}

fn shown(number: u32, particle: Particle) -> Shown {
    let motion = particle.motion;
    let body = random(number, BODY_STREAM);
    let look = random(number, LOOK_STREAM);
    let size = within(emitter.size, body.y);
    let age_s = age_s_after(particle.age) + segment.lead_s;
    let life = age_s / within(emitter.lifetime, body.x);
    let spun_s = motion.spun_s - segment.ahead_s * motion.grip / FULL_GRIP;
    var position = motion.position - motion.velocity * segment.ahead_s;
    if particle.age > 0u { position.y = max(position.y, floor_under(size)); }
    let choice = u32(i32(look.x * f32(i32(segment.palette_count))));
    var own = Shown(
        position + segment.carried,
        motion.velocity + segment.carried_velocity,
        select(0.0, size, life < 1.0),
        within(emitter.angle, random(number, EXTRA_STREAM).x) + within(emitter.spin, body.z) * spun_s,
        age_s,
        life,
        f32(i32(((segment.first_index + number) ^ emitter.seed) * 0x9e3779b9u >> 16u)) / 65536.0,
        style_vector(segment.style * STYLE_VECTORS + RAMP_VECTORS + choice).rgb,
        0.0,
        vec3f(1.0),
    );
    if HAS_INK { own = with_ink(own, ink_point(number), look.y); }
    return own;
}

fn with_ink(free: Shown, point: InkPoint, luck: f32) -> Shown {
    var own = free;
    own.ink_colour = select(own.tint, point.colour, emitter.takes_ink_colour != 0u);
    if emitter.starts_on_ink != 0u && segment.palette_count == 0u { own.tint = own.ink_colour; }
    if !SETTLES { return own; }
    let goal = segment.corner + segment.right * point.place.x + segment.down * point.place.y;
    own.settled = settled_share(point.place, luck, segment.time_s, own.age_s);
    own.position = settling(free.position, goal, segment.forward, own.settled);
    let share_before = settled_share(point.place, luck, segment.time_s - TICK_S, own.age_s - TICK_S);
    let before = settling(free.position - free.velocity * TICK_S, goal, segment.forward, share_before);
    own.velocity = (own.position - before) * TICKS_PER_S;
    own.tint = mix(own.tint, own.ink_colour, own.settled * own.settled);
    return own;
}
