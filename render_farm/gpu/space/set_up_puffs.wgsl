// One invocation a sprite among which smoke lies: writes what it takes to cast its shadow on other smoke.

@group(1) @binding(5) var<storage, read_write> puffs: array<Puff>;

fn work_on(number: u32) {
    if number >= settings.puff_count { return; }
    let instance = read_instance(settings.body_count + settings.first_puff + number * settings.puff_stride);
    let density = select(0.0, instance.opacity, instance.style.shading == SMOKE) * f32(i32(settings.puff_stride));
    let radius = max(instance.size * 0.4, 1e-4);
    puffs[number] = Puff(instance.position, reciprocal(radius), density);
}
