// What a shape is filled with, for four pixels whose centres its mapping takes to (u, v). Twin: tests/paint/twin.py.

const STEP_LENGTH = 0.703952253;

// `peak` at the centre, 0.75 of it at 0.35, and 0 from 1 on. One tuned Newton step (Jan Kadlec's constants) gives the
// distance to 0.07%, in units of STEP_LENGTH; the rim is drawn in by as much, so that no light leaks past it.
fn soft_alpha(u: vec4f, v: vec4f, peak: f32) -> vec4f {
    let square = u * u + v * v;
    let guess = bitcast<vec4f>(vec4u(0x5f1ffff9u) - (bitcast<vec4u>(square) >> 1u));
    let rough = square * guess;
    let steps = rough * (2.38924456 - rough * guess);
    let inner = peak - steps * (peak * (STEP_LENGTH * 0.25 / 0.35));
    let outer = (0.9993 / STEP_LENGTH - steps) * (peak * (STEP_LENGTH * 0.75 / 0.65));
    return max(min(inner, outer), ZERO);
}

fn parabola_integral(x: vec4f) -> vec4f {
    let held = clamp(x * PER_SPECK_REACH, -ONE, ONE);
    return held - held * held * held * 0.33333333;
}

// A soft disc too small to sample is taken as a product of two parabolas of the same total, which pixels can integrate.
fn speck_share(x: vec4f, half_pixel: f32) -> vec4f {
    return parabola_integral(x + half_pixel) - parabola_integral(x - half_pixel);
}

fn trapezium_integral(x: vec4f, plateau: f32, half_slope: f32) -> vec4f {
    let held = min(abs(x), ONE);
    let beyond = max(held - plateau, ZERO);
    let area = held - beyond * beyond * half_slope;
    return select(area, -area, x < ZERO);
}

// The integral over a pixel of a trapezium that is 1 up to |x| = `plateau` and 0 from |x| = 1.
fn feather_share(x: vec4f, half_pixel: f32, plateau: f32, half_slope: f32) -> vec4f {
    let to = trapezium_integral(x + half_pixel, plateau, half_slope);
    return max(to - trapezium_integral(x - half_pixel, plateau, half_slope), ZERO);
}

// The largest circle about (eccentricity * t, 0), of radius t, that passes through (u, v). Negative if there is none.
fn radial_place(u: vec4f, v: vec4f, eccentricity: f32) -> vec4f {
    let square = u * u + v * v;
    if !HAS_FOCUS { return square / max(sqrt(square), vec4f(1e-12)); }
    let ahead = u * eccentricity;
    let slack = 1.0 - eccentricity * eccentricity;
    let discriminant = ahead * ahead + square * slack;
    let sum = ahead + sqrt(max(discriminant, ZERO));
    let is_outside = slack < 0.0;
    let divisor = max(select(sum, vec4f(-slack), is_outside), vec4f(1e-12));
    let place = select(square, sum, is_outside) / divisor;
    return select(place, -ONE, vec4(slack <= 0.0) & ((discriminant < ZERO) | (u <= ZERO)));
}

// `spread` is 0 to pad, 1 to repeat and 2 to reflect.
fn spread_place(place: vec4f, spread: f32) -> vec4f {
    if !HAS_SPREAD { return place; }
    let bounced = abs(place - floor((place + ONE) * 0.5) * 2.0);
    return select(select(place, fract(place), spread == 1.0), bounced, spread == 2.0);
}
