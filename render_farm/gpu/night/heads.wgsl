// The stars themselves. Part 0 is the head, drawn out over the time that the shutter is open; the other parts are the
// flame that streams behind it. With IS_POINT there is only a head, and it has no size.

const SHUTTER_S = 0.022;
const COLOUR_CHANGE_S = 0.16;
const MIN_RADIUS_PX = 2.0;  // Any narrower, and it would flicker as it crossed pixel centres.
const MAX_RADIUS_PX = 24.0;
const MAX_REACH_PX = 160.0;

// Spreads `steps` over an ellipse as (1 - q)^4, whose integral is a fifth of the area.
fn deposit_streak(centre: vec2f, half_run: vec2f, wanted_px: f32, steps: vec3f) {
    let radius = min(sqrt(wanted_px * wanted_px + MIN_RADIUS_PX * MIN_RADIUS_PX), MAX_RADIUS_PX);
    let run = half_run + vec2f(1e-3, 0.0);
    let run_px = max(length(run), 1e-4);
    let reach = min(sqrt(4.0 * run_px * run_px + radius * radius), MAX_REACH_PX);
    let peak_steps = steps * (5.0 / 3.14159265) / (radius * reach);

    // Walk along whichever of the frame's axes is nearer to the streak's.
    let is_steep = abs(run.y) > abs(run.x);
    let axis = select(run, run.yx, is_steep) / run_px;
    let middle = select(centre, centre.yx, is_steep) - 0.5;
    let over_x = reciprocal(max(abs(axis.x), 0.5));
    let slope = axis.y * sign(axis.x) * over_x;
    let half_width = radius * over_x * 0.9;
    let half_length = sqrt(reach * reach * axis.x * axis.x + radius * radius * axis.y * axis.y) * 0.9;
    let along = axis / reach;
    let across = vec2f(-axis.y, axis.x) / radius;
    var x = ceil(middle.x - half_length);
    loop {
        let dx = x - middle.x;
        let line = middle.y + slope * dx;
        var y = ceil(line - half_width);
        loop {
            let offset = vec2f(dx, y - middle.y);
            let u = dot(offset, along);
            let v = dot(offset, across);
            let t = max(1.0 - u * u - v * v, 0.0);
            let t2 = t * t;
            deposit_at(vec2i(select(vec2f(x, y), vec2f(y, x), is_steep)), peak_steps * (t2 * t2));
            y += 1.0;
            if y > line + half_width { break; }
        }
        x += 1.0;
        if x > middle.x + half_length { break; }
    }
}

// A star's light at an age: it catches, burns unevenly, changes colour, may strobe, and dies away.
fn burning(batch: Batch, star: Star, age_s: f32) -> vec3f {
    let second = batch_floats(batch, 2u);
    let third = batch_floats(batch, 3u);
    let burn = batch_floats(batch, 4u);
    let unsteady = batch_floats(batch, 5u);
    let luck = pcg3d(vec3u(star.seed, 0u, 1u));
    let phases = thirds(luck.x);
    let rates = thirds(luck.y) + 0.5;

    var light = mix(star.light, second.rgb, saturate((age_s - second.w * star.life_s) / COLOUR_CHANGE_S + 0.5));
    light = mix(light, third.rgb, saturate((age_s - third.w * star.life_s) / COLOUR_CHANGE_S + 0.5));
    let waning = select(0.9, 0.0, IS_POINT);  // A star shrinks as it burns.
    let caught = saturate(age_s / burn.x);
    let left = saturate((star.life_s - age_s) / (burn.y * rates.z));
    let flutter = wave(phases.xy + rates.xy * vec2f(1.0, 0.37) * (unsteady.y * age_s));
    var level = caught * caught * left * left * rough_exp2(unsteady.x * (flutter.x + flutter.y));
    level *= 1.0 + waning * (0.5 - age_s / star.life_s);
    if unsteady.z > 0.0 {
        let pulse = saturate(wave(phases.z + (0.5 + 0.5 * rates.x) * unsteady.z * age_s) * 2.5 - 1.5);
        level *= mix(1.0, 0.01 + 2.6 * pulse * pulse, saturate((age_s - unsteady.w * rates.y) * 5.0));
    }
    return light * level;
}

fn draw(batch: Batch, star: Star, part: u32) {
    if star.age_s <= 0.0 || star.age_s >= star.life_s { return; }
    let steps = burning(batch, star, star.age_s) * STEPS_PER_LIGHT;
    if IS_POINT {
        let seen = see(flight(batch, star, star.age_s).place);
        deposit_point(seen.pixel, steps * seen.gain);
        return;
    }
    // The flame's pieces are ever longer and fainter, and overlap into one taper.
    let flame = batch_floats(batch, 4u).zw;
    let piece = f32(i32(part));
    let span_s = select(flame.x * vec2f(0.05 * (piece - 1.0) * piece, 0.1 * piece * (piece + 0.3)), vec2f(0.0, SHUTTER_S), part == 0u);
    let share = select(flame.y * (0.54 - 0.1 * piece), 1.0 - flame.y, part == 0u);
    let front = see(flight(batch, star, max(star.age_s - span_s.x, 0.0)).place);
    let back = see(flight(batch, star, max(star.age_s - span_s.y, 0.0)).place);
    let centre = (front.pixel + back.pixel) * 0.5;
    let outside = max(-centre, centre - vec2f(f32(i32(band.width_px)), f32(i32(band.frame_height_px))));
    if max(outside.x, outside.y) > MAX_REACH_PX || front.gain <= 0.0 { return; }
    // No two are pressed alike, and each burns down.
    let bulk = (0.6 + 0.75 * unit_float(star.seed * 0x2c1b3c6du)) * (1.15 - 0.45 * star.age_s / star.life_s);
    let radius_px = bitcast<f32>(batch.own) * bulk * view.focal_px * front.nearness * select(0.45, 1.0, part == 0u);
    deposit_streak(centre, (front.pixel - back.pixel) * 0.5, radius_px, steps * (share * front.gain));
}
