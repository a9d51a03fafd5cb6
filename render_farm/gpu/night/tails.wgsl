// The sparks that stars shed, RUN of them an invocation. Each is a closed form of its number and the time: it leaves
// with part of its star's speed, stops in the air, drifts, and cools. With IS_DUST it lands on one pixel.

const CARRIED = 0.2;
const GLITTER_S = 0.07;

fn draw(batch: Batch, star: Star, part: u32) {
    let hot = batch_floats(batch, 2u);
    let cold = batch_floats(batch, 3u);
    let shed = batch_floats(batch, 4u);  // Life, spacing, scatter and drag.
    let look = batch_floats(batch, 5u);  // Glitter, unevenness, tint and ignition.
    let tint = mix(vec3f(1.0), star.light, look.z) * (STEPS_PER_LIGHT * (0.45 + 1.1 * unit_float(star.seed * 0x2c1b3c6du)));
    let over_drag = reciprocal(shed.w);
    let over_ignite = reciprocal(look.w);
    let end = min((part + 1u) * RUN, batch.parts);
    var spark = part * RUN;
    loop {
        let number = batch.own + spark;
        let luck = pcg3d(vec3u(star.seed, number, 2u));
        let fate = thirds(luck.x);
        let nature = thirds(luck.y);
        let through = (f32(i32(number)) + fate.x) * hot.w;
        let born_s = cold.w * through * mix(shed.y, 1.0, through);
        let age_s = star.age_s - born_s;
        let spent = age_s / (shed.x * (0.4 + 0.6 * fate.y));
        if age_s > 0.0 && spent < 1.0 && born_s < star.life_s {
            let parent = flight(batch, star, born_s);
            let kick = (thirds(luck.z) - 0.5) * (shed.z * (0.3 + 3.0 * nature.z * nature.z));
            let thrown = coasted(shed.w, over_drag, age_s);
            let fall = terminal(9.8 * (0.6 + 0.8 * nature.x), over_drag);
            let swirl = eddy(parent.place * 0.11) * (0.3 * age_s);
            let seen = see(parent.place + (parent.velocity * CARRIED + kick) * thrown + fall * (age_s - thrown) + swirl);

            let heat = 1.0 - spent;
            var light = mix(cold.rgb, hot.rgb, heat) * (heat * (0.3 + 0.6 * heat * heat) * rough_exp2(look.y * (nature.x + nature.y - 1.0)));
            if !IS_DUST {
                light *= 1.0 + 0.7 * wave(fate.z * 37.0 + age_s * (3.0 + 9.0 * nature.z));
                // Glitter smoulders, and then flashes once.
                let flash = saturate(1.0 - abs(age_s - shed.x * (0.15 + 0.55 * fate.y * nature.y + 0.2 * fate.y)) / GLITTER_S);
                light += select(vec3f(0.0), vec3f(1.0, 0.86, 0.62) * (flash * flash * GLITTER_LIGHT * (0.3 + nature.x)), fate.z < look.x);
            }
            let burn = saturate(born_s * over_ignite) * saturate((star.life_s - born_s) * 2.0) * mix(1.0, 1.35 - 0.95 * through, 1.0 - shed.y);
            let steps = light * tint * (burn * seen.gain);
            if IS_DUST { deposit_at(vec2i(floor(seen.pixel)), steps); } else { deposit_point(seen.pixel, steps); }
        }
        spark++;
        if spark >= end { break; }
    }
}
