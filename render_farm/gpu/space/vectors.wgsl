// Vector helpers. A `Four` is four vectors at once, so that one invocation can share its loads among them.

fn converted(m: array<vec3f, 3>, a: vec3f) -> vec3f { return vec3f(dot(m[0], a), dot(m[1], a), dot(m[2], a)); }
fn least3(a: vec3f) -> f32 { return min(min(a.x, a.y), a.z); }
fn most3(a: vec3f) -> f32 { return max(max(a.x, a.y), a.z); }

fn least4(a: vec4f) -> f32 { return min(min(a.x, a.y), min(a.z, a.w)); }
fn most4(a: vec4f) -> f32 { return max(max(a.x, a.y), max(a.z, a.w)); }
fn lowest(a: vec4u) -> u32 { return min(min(a.x, a.y), min(a.z, a.w)); }
fn sum4(a: vec4f) -> f32 { return a.x + a.y + (a.z + a.w); }
fn ease4(t: vec4f) -> vec4f { return t * t * (t * -2.0 + 3.0); }

struct Four { x: vec4f, y: vec4f, z: vec4f }

fn four(a: vec3f) -> Four { return Four(a.xxxx, a.yyyy, a.zzzz); }
fn plus(a: Four, b: Four) -> Four { return Four(a.x + b.x, a.y + b.y, a.z + b.z); }
fn minus(a: Four, b: Four) -> Four { return Four(a.x - b.x, a.y - b.y, a.z - b.z); }
fn product(a: Four, b: Four) -> Four { return Four(a.x * b.x, a.y * b.y, a.z * b.z); }
fn times(a: Four, b: vec4f) -> Four { return product(a, Four(b, b, b)); }
fn dots(a: Four, b: Four) -> vec4f { return a.x * b.x + a.y * b.y + a.z * b.z; }
fn units(a: Four) -> Four { return times(a, inverse_root(dots(a, a))); }

fn crosses(a: Four, b: Four) -> Four {
    return minus(product(Four(a.y, a.z, a.x), Four(b.z, b.x, b.y)), product(Four(a.z, a.x, a.y), Four(b.y, b.z, b.x)));
}

// (sine, cosine), by the series of half the angle. Twin: tests/sparks/twins.py.
fn sine_cosine(radians: f32) -> vec2f {
    let turns = radians * 0.15915494;
    let x = (turns - floor(turns + 0.5)) * 3.1415927;
    let square = x * x;
    var series = vec4f(-2.5052108e-8, -2.7557319e-7, 0.0, 0.0);
    series = series * square + vec4f(2.7557319e-6, 2.4801587e-5, 0.0, 0.0);
    series = series * square + vec4f(-1.9841270e-4, -1.3888889e-3, 0.0, 0.0);
    series = series * square + vec4f(8.3333333e-3, 4.1666667e-2, 0.0, 0.0);
    series = series * square + vec4f(-0.16666667, -0.5, 0.0, 0.0);
    series = series * square + 1.0;
    let sine = series.x * x;
    return vec2f((sine + sine) * series.y, 1.0 - (sine + sine) * sine);
}
