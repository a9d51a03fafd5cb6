// One puff of a star's smoke an invocation. It drifts, curls and spreads, and is summed in the two levels of the
// pyramid that are nearest to its size.

@group(1) @binding(3) var<storage, read_write> sums: array<atomic<u32>>;
@group(1) @binding(4) var sums_levels: texture_storage_2d<rgba32uint, read>;

fn add_to_node(level: vec4u, node: vec2i, amount: f32) {
    let own = vec2u(node);
    if own.x < level.y && own.y < level.z { atomicAdd(&sums[4u * (level.x + own.y * level.y + own.x) + 3u], u32(i32(amount + 0.5))); }
}

fn add_to_level(number: u32, pixel: vec2f, amount: f32) {
    let level = textureLoad(sums_levels, vec2u(number, 0u));
    let place = pixel * bitcast<f32>(level.w);
    let corner = floor(place);
    let past = place - corner;
    let lower = amount * past.y;
    let upper = amount - lower;
    add_to_node(level, vec2i(corner), upper * (1.0 - past.x));
    add_to_node(level, vec2i(corner) + vec2i(1, 0), upper * past.x);
    add_to_node(level, vec2i(corner) + vec2i(0, 1), lower * (1.0 - past.x));
    add_to_node(level, vec2i(corner) + vec2i(1, 1), lower * past.x);
}

fn swelling_of(fate: vec3f) -> f32 { return max(fate.y - 0.25, 0.0); }

fn draw(batch: Batch, star: Star, part: u32) {
    let smoke = batch_floats(batch, 2u);  // Amount, life, first radius and ignition.
    let luck = pcg3d(vec3u(star.seed, part, 3u));
    let fate = thirds(luck.x);
    let through = (f32(i32(part)) + fate.x) / f32(i32(batch.parts));
    let born_s = star.life_s * through * (0.25 + 0.75 * through);
    let age_s = star.age_s - born_s;
    let left = 1.0 - age_s / smoke.y;
    if age_s <= 0.0 || left <= 0.0 { return; }

    let start = flight(batch, star, born_s).place;
    let stirred = age_s * inverseSqrt(1.0 + 0.25 * age_s);
    // The wind is stronger higher up, which shears a cloud.
    var place = start + view.wind.xyz * (age_s * (0.6 + 0.09 * sqrt(clamp(start.y, 0.0, 200.0)) * (0.6 + 0.4 * fate.y))) + vec3f(0.0, 0.4 * age_s, 0.0);
    place += eddy(start * 0.035) * (1.0 * stirred);
    place += eddy(place * 0.11) * (0.6 * stirred) + (thirds(luck.y) - 0.5) * ((0.15 + 2.5 * swelling_of(fate)) * stirred);
    let seen = see(place);

    // Some stays a thread along the star's path, and the rest swells and joins its neighbours in a bank.
    let swelling = swelling_of(fate);
    let radius_nodes = (smoke.z + stirred * (0.3 + 0.08 * age_s + swelling * (1.7 + 0.8 * age_s))) * view.focal_px * seen.nearness / f32(CELL_PX);
    let octave = min(f32(bitcast<i32>(max(radius_nodes, 1.0)) - 0x3f800000) / 8388608.0, view.last_level - 1.0);
    let finer = floor(octave);
    let amount = smoke.x * left * left * saturate(age_s * 0.55) * saturate(born_s / smoke.w) * (0.3 + 0.5 * fate.z) * mix(left, 1.0 + 2.0 * swelling, saturate(swelling * 5.0));
    let steps = min(amount * seen.gain * saturate((place.y - view.floor_m - 5.0) / 6.0), 1.0) * STEPS_PER_PUFF;
    add_to_level(u32(i32(finer)), seen.pixel, steps * (1.0 - (octave - finer)));
    add_to_level(u32(i32(finer)) + 1u, seen.pixel, steps * (octave - finer));
}
