// Fenced vector arithmetic. A `Four` is four vectors at once, so that one invocation can share its loads among them.

fn fence3(a: vec3f) -> vec3f { return fence4(vec4f(a, 0.0)).xyz; }
fn add3(a: vec3f, b: vec3f) -> vec3f { return fence3(a + b); }
fn sub3(a: vec3f, b: vec3f) -> vec3f { return fence3(a - b); }
fn mul3(a: vec3f, b: vec3f) -> vec3f { return fence3(a * b); }
fn scale3(a: vec3f, b: f32) -> vec3f { return fence3(a * b); }
fn cross3(a: vec3f, b: vec3f) -> vec3f { return sub3(mul3(a.yzx, b.zxy), mul3(a.zxy, b.yzx)); }
fn reciprocal3(a: vec3f) -> vec3f { return vec3f(reciprocal(a.x), reciprocal(a.y), reciprocal(a.z)); }
fn unit3(a: vec3f) -> vec3f { return scale3(a, inverse_root(max(dot3(a, a), 1e-30))); }
fn converted(m: array<vec3f, 3>, a: vec3f) -> vec3f { return vec3f(dot3(m[0], a), dot3(m[1], a), dot3(m[2], a)); }
fn least3(a: vec3f) -> f32 { return min(min(a.x, a.y), a.z); }
fn most3(a: vec3f) -> f32 { return max(max(a.x, a.y), a.z); }

fn least4(a: vec4f) -> f32 { return min(min(a.x, a.y), min(a.z, a.w)); }
fn most4(a: vec4f) -> f32 { return max(max(a.x, a.y), max(a.z, a.w)); }
fn lowest(a: vec4u) -> u32 { return min(min(a.x, a.y), min(a.z, a.w)); }
fn sum4(a: vec4f) -> f32 { return add(add(a.x, a.y), add(a.z, a.w)); }
fn plus4(a: vec4f, b: f32) -> vec4f { return add4(a, vec4f(b)); }
fn from4(a: f32, b: vec4f) -> vec4f { return sub4(vec4f(a), b); }
fn at_least4(a: vec4f, least: f32) -> vec4f { return max(a, vec4f(least)); }
fn line4(x: vec4f, slope: f32, offset: f32) -> vec4f { return plus4(scale4(x, slope), offset); }
fn blend4(a: vec4f, b: vec4f, t: vec4f) -> vec4f { return add4(a, mul4(sub4(b, a), t)); }
fn ease4(t: vec4f) -> vec4f { return mul4(mul4(t, t), line4(t, -2.0, 3.0)); }

fn inverse_root4(a: vec4f) -> vec4f {
    let held = at_least4(a, 1e-30);
    return vec4f(inverse_root(held.x), inverse_root(held.y), inverse_root(held.z), inverse_root(held.w));
}

struct Four { x: vec4f, y: vec4f, z: vec4f }

fn four(a: vec3f) -> Four { return Four(a.xxxx, a.yyyy, a.zzzz); }
fn plus(a: Four, b: Four) -> Four { return Four(add4(a.x, b.x), add4(a.y, b.y), add4(a.z, b.z)); }
fn minus(a: Four, b: Four) -> Four { return Four(sub4(a.x, b.x), sub4(a.y, b.y), sub4(a.z, b.z)); }
fn product(a: Four, b: Four) -> Four { return Four(mul4(a.x, b.x), mul4(a.y, b.y), mul4(a.z, b.z)); }
fn times(a: Four, b: vec4f) -> Four { return product(a, Four(b, b, b)); }
fn dots(a: Four, b: Four) -> vec4f { return add4(add4(mul4(a.x, b.x), mul4(a.y, b.y)), mul4(a.z, b.z)); }
fn units(a: Four) -> Four { return times(a, inverse_root4(dots(a, a))); }

fn crosses(a: Four, b: Four) -> Four {
    return minus(product(Four(a.y, a.z, a.x), Four(b.z, b.x, b.y)), product(Four(a.z, a.x, a.y), Four(b.y, b.z, b.x)));
}

// (sine, cosine), by the series of half the angle. Twin: tests/sparks/twins.py.
fn sine_cosine(radians: f32) -> vec2f {
    let turns = mul(radians, 0.15915494);
    let x = mul(sub(turns, floor(add(turns, 0.5))), 3.1415927);
    let square = mul(x, x);
    var series = vec4f(-2.5052108e-8, -2.7557319e-7, 0.0, 0.0);
    series = add4(scale4(series, square), vec4f(2.7557319e-6, 2.4801587e-5, 0.0, 0.0));
    series = add4(scale4(series, square), vec4f(-1.9841270e-4, -1.3888889e-3, 0.0, 0.0));
    series = add4(scale4(series, square), vec4f(8.3333333e-3, 4.1666667e-2, 0.0, 0.0));
    series = add4(scale4(series, square), vec4f(-0.16666667, -0.5, 0.0, 0.0));
    series = plus4(scale4(series, square), 1.0);
    let sine = mul(series.x, x);
    return vec2f(mul(add(sine, sine), series.y), sub(1.0, mul(add(sine, sine), sine)));
}
