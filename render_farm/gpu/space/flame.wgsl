// Flames: each is a tongue that stands on its particle. Gas burns in a thin sheet round the fuel, so a tongue is
// brightest where that is seen edge on, and is clear between. Rising eddies fold the sheet and tear the tip.
//
// `first` is how far the eddies have risen, its height over its width, and how ragged and how sharp it is.

fn set_up_flame(instance: Instance, placed: Placed) -> Shaped {
    let proportions = instance.style.proportions;
    let rising = on_screen(vec3f(0.0, 1.0, 0.0) + instance.reach).xy;
    let axis = select(vec2f(0.0, -1.0), normalize(rising), dot(rising, rising) > 1e-6);
    // Half of its width is room to sway in.
    let true_px = placed.radius_px * vec2f(proportions.y, 2.0 * proportions.x);
    let reach_px = max(true_px, vec2f(2.0));
    var sprite = begun(instance, placed, axis, reach_px);
    sprite.centre_px = project(instance.position, reciprocal(placed.depth)) + axis * (0.8 * reach_px.x);
    let kept = true_px / reach_px;
    sprite.steps = to_steps(instance.emitted) * (instance.opacity * kept.x * kept.y);
    let sharpness = clamp(placed.radius_px / (8.0 + 2.0 * placed.blur_px), 1.0, 12.0);
    sprite.first = vec4f(instance.head * 3.6, reach_px.x / reach_px.y, 0.45 + 0.75 * instance.style.noise, sharpness);
    return Shaped(sprite, axis, reach_px, true, placed.radius_px > 32.0, true);
}

// Close to a sine of so many turns, but peaking at 1/16.
fn wave(turns: vec4f) -> vec4f {
    let part = fract(turns) - 0.5;
    return part * (0.5 - abs(part));
}

struct Place { x: vec4f, y: vec4f }

// Shears along `way`, by a wave that runs across it.
fn sheared(at: Place, way: vec2f, cycles: f32, phase: f32, strength: vec4f) -> Place {
    let push = wave(at.x * (-way.y * cycles) + at.y * (way.x * cycles) + phase) * strength;
    return Place(at.x + push * way.x, at.y + push * way.y);
}

fn shade_flame(sprite: Sprite, free_u: vec4f, free_v: vec4f) -> Shaded {
    let u = clamp(free_u, -1.0, 1.0);
    let v = clamp(free_v, -1.0, 1.0);
    let risen = sprite.first.x;
    let aspect = sprite.first.y;
    let own = fract(sprite.noise_at * 0.37) * 8.0;
    // Eddies stretch and grow as they rise.
    let up = 0.5 * u + 0.5;
    let start = Place(v + own.x, (up - 0.25 * up * up) * (1.7 * aspect) - risen + own.y);
    let strength = (0.25 + up * 1.1) * sprite.first.z;
    var at = sheared(start, vec2f(0.98, 0.17), 0.55, 0.0, strength * 3.6);
    at = sheared(at, vec2f(0.5, -0.87), 0.95, risen * 0.21, strength * 3.2);
    at = sheared(at, vec2f(0.8, 0.6), 1.5, risen * -0.33, strength * 1.5);
    let folded = at.x - start.x;
    at = sheared(at, vec2f(0.17, 0.98), 2.3, risen * 0.45, strength * 1.5);
    at = sheared(at, vec2f(0.94, -0.34), 3.4, risen * -0.6, strength * 0.55);
    at = sheared(at, vec2f(0.34, 0.94), 5.9, risen * 0.8, strength * 0.6);
    at = sheared(at, vec2f(0.97, 0.26), 8.3, risen * -1.1, strength * 0.14);
    at = sheared(at, vec2f(-0.17, 0.98), 12.7, risen * 1.3, strength * 0.2);
    let x = v + at.x - start.x;
    let y = up + (at.y - start.y) * (0.75 / aspect);

    // `fuel` is 0 on the sheet, and rises inside it.
    let fuel = 0.95 - abs(x) * (0.9 + 2.2 * abs(x)) - 1.25 * y;
    // Higher up the eddies squeeze the edge, so it starts out softer there.
    let lit = saturate(fuel * sprite.first.w * (1.15 - 0.95 * up));
    let rim = reciprocal(1.0 + 14.0 * max(fuel, 0.0));
    // A fold of the far side of the sheet shows through, and the gas is drawn out into streaks.
    let crease = fuel - 0.3 + 1.3 * folded;
    let streaks = 1.0 + 5.0 * wave(x * 4.3 + folded * 5.0 + own.y);
    let sheets = (rim + 0.3 * reciprocal(1.0 + 160.0 * crease * crease) + 0.03) * streaks;
    let base = saturate((y - 0.06) * 4.0);
    // What the eddies have carried far up has burnt out.
    let room = saturate((1.0 - u * u - v * v) * 2.2);
    let light = lit * lit * (3.0 - 2.0 * lit) * sheets * base * base * room * room * 2.2;
    let heat = saturate(1.4 - 0.5 * (y + up)) * (0.5 + 0.2 * lit + 0.3 * saturate(light));
    return Shaded(product(four(sprite.steps), Four(light, light * heat, light * heat * heat)), vec4f(0.0));
}
