// The routines that stand in for WGSL's own, whose bits differ from one adapter to the next. Twin: tests/oracle.py.

// Hides a value from the driver's compiler, which then cannot fuse or reorder the operations around it.
// It must be OR. Where the compiler drops a `* 1.0` between two fences, two XORs would cancel and leave none.
fn fence(x: floats) -> floats { return bitcast<floats>(bitcast<uints>(x) | band.opaque_zero); }

// 1 / x for 1e-37 < |x| < 1e37, to about one unit in the last place: a guess from the bits, then Newton steps.
fn reciprocal(x: floats) -> floats {
    var y = bitcast<floats>(0x7ef311c7u - bitcast<uints>(x));
    y *= 2.0 - x * y;
    y *= 2.0 - x * y;
    return y + y * (1.0 - x * y);
}

// What `/` multiplies by. Zero counts as the least divisor.
fn reciprocal_of_any(x: floats) -> floats { return reciprocal(select(x, 1e-37, abs(x) < 1e-37)); }

// For 1e-37 < x < 1e37, likewise.
fn inverseSqrt(x: floats) -> floats {
    let half_x = x * 0.5;
    var y = bitcast<floats>(0x5f375a86u - (bitcast<uints>(x) >> 1u));
    y *= 1.5 - half_x * y * y;
    y *= 1.5 - half_x * y * y;
    return y + y * (0.5 - half_x * y * y);
}

// The same for any x >= 0.
fn inverse_root(x: floats) -> floats { return inverseSqrt(max(x, 1e-30)); }
fn sqrt(x: floats) -> floats { return x * inverse_root(x); }

fn dot2(a: vec2f, b: vec2f) -> f32 { return a.x * b.x + a.y * b.y; }
fn dot3(a: vec3f, b: vec3f) -> f32 { return a.x * b.x + a.y * b.y + a.z * b.z; }
fn dot4(a: vec4f, b: vec4f) -> f32 { return dot(a.xy, b.xy) + dot(a.zw, b.zw); }
fn cross(a: vec3f, b: vec3f) -> vec3f { return a.yzx * b.zxy - a.zxy * b.yzx; }
fn length(a: floats) -> f32 { return sqrt(dot(a, a)); }
fn distance(a: floats, b: floats) -> f32 { return length(a - b); }
fn normalize(a: floats) -> floats { return a * inverse_root(dot(a, a)); }

fn mix(a: floats, b: floats, t: floats) -> floats { return a + (b - a) * t; }
fn clamp(x: floats, low: floats, high: floats) -> floats { return min(max(x, low), high); }
fn saturate(x: floats) -> floats { return clamp(x, 0.0, 1.0); }
fn fract(x: floats) -> floats { return x - floor(x); }

// Adding 2^23 leaves no bits for a fraction, and ties go to even.
fn round(x: floats) -> floats { return select(x, (abs(x) + 0x1p23f - 0x1p23f) * sign(x), abs(x) < 0x1p23f); }

fn smoothstep(low: floats, high: floats, x: floats) -> floats {
    let t = saturate((x - low) / (high - low));
    return t * t * (3.0 - 2.0 * t);
}

// sin(2 pi turns), by Taylor's series over a quarter turn.
fn sin_turns(turns: floats) -> floats {
    let x = (abs(fract(turns - 0.25) - 0.5) - 0.25) * 6.2831853;
    let s = x * x;
    return x + x * s * (-0.16666667 + s * (8.3333333e-3 + s * (-1.9841270e-4 + s * (2.7557319e-6 - s * 2.5e-8))));
}

fn sin(radians: floats) -> floats { return sin_turns(radians * 0.15915494); }
fn cos(radians: floats) -> floats { return sin_turns(radians * 0.15915494 + 0.25); }

// The power is held to +-120, so that the result is neither infinite nor subnormal.
fn exp2(power: floats) -> floats {
    let held = clamp(power, -120.0, 120.0);
    let whole = floor(held + 0.5);
    let x = (held - whole) * 0.69314718;
    let series = 1.0 + x * (1.0 + x * (0.5 + x * (0.16666667 + x * (4.1666667e-2 + x * (8.37e-3 + x * 1.3888889e-3)))));
    return bitcast<floats>(bitcast<ints>(series) + (ints(whole) << 23u));
}

// Of at least 1e-37, by the series of atanh on a mantissa within half an octave of 1.
fn log2(x: floats) -> floats {
    let bits = bitcast<ints>(max(x, 1e-37));
    let octave = (bits - 0x3f3504f3) >> 23u;
    let mantissa = bitcast<floats>(bits - (octave << 23u));
    let y = (mantissa - 1.0) * reciprocal(mantissa + 1.0);
    let s = y * y;
    return floats(octave) + y * (2.8853901 + s * (0.96179669 + s * (0.57707802 + s * 0.42)));
}

fn exp(x: floats) -> floats { return exp2(x * 1.442695); }
fn log(x: floats) -> floats { return log2(x) * 0.69314718; }
fn pow(x: floats, power: floats) -> floats { return select(0.0, exp2(log2(x) * power), (x > 0.0) | (power == 0.0)); }

// Jarzynski and Olano's hash (JCGT 9.3, 2020). Twin: exact/hashes.py.
fn pcg3d(key: vec3u) -> vec3u {
    var v = key * 1664525u + 1013904223u;
    v.x += v.y * v.z;
    v.y += v.z * v.x;
    v.z += v.x * v.y;
    v ^= v >> 16u;
    v.x += v.y * v.z;
    v.y += v.z * v.x;
    v.z += v.x * v.y;
    return v;
}

// From 0 up to 1, by a hash's top 24 bits.
fn unit_float(hash: uints) -> floats { return floats(ints(hash >> 8u)) * 0x1p-24f; }

// The bits of the nearest float16, ties to even. Always finite (held to +-65504), and never -0.
fn to_half(x: floats) -> uints {
    let size = min(bitcast<uints>(x) & 0x7fffffffu, 0x477fe000u);
    let normal = (size - 0x37fff001u + ((size >> 13u) & 1u)) >> 13u;
    // Adding 0.5 rounds to a multiple of 2^-24, the step between float16's subnormals.
    let tiny = bitcast<uints>(bitcast<floats>(size) + 0.5) - 0x3f000000u;
    let bits = select(normal, tiny, size < 0x38800000u);
    return select(bits | ((bitcast<uints>(x) >> 16u) & 0x8000u), 0u, bits == 0u);
}

// The value of finite float16 bits.
fn from_half(bits: uints) -> floats {
    let size = bits & 0x7fffu;
    let tiny = bitcast<uints>(floats(ints(size)) * 0x1p-24f);
    let wide = select((size << 13u) + 0x38000000u, tiny, size < 0x400u);
    return bitcast<floats>(wide | ((bits & 0x8000u) << 16u));
}

fn pack_pixel(rgba: vec4f) -> vec2u {
    let bits = to_half(rgba);
    return bits.xz | (bits.yw << 16u);
}

fn unpack_pixel(words: vec2u) -> vec4f { return from_half(vec4u(words.x, words.x >> 16u, words.y, words.y >> 16u)); }
