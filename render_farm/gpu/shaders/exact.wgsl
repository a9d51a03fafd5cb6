// Arithmetic that gives the same bits on every adapter. Reads `band.opaque_zero`. Twin: tests/oracle.py.
//
// Every float `+ - *` in every shader goes through these. Beside them only integer operations, conversions between
// integers and floats, `min`, `max`, `abs`, `floor`, comparisons, `select` and table look-ups are exact, and no result
// may rest on a subnormal or on the sign of a zero.

// Hides a value from the shader compiler, which then cannot fuse or reorder the operations around it.
// It must be OR. Where the compiler drops a `* 1.0` between two fences, two XORs would cancel and leave none.
fn fence(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) | band.opaque_zero); }
fn fence4(x: vec4f) -> vec4f { return bitcast<vec4f>(bitcast<vec4u>(x) | vec4u(band.opaque_zero)); }

fn add(a: f32, b: f32) -> f32 { return fence(a + b); }
fn sub(a: f32, b: f32) -> f32 { return fence(a - b); }
fn mul(a: f32, b: f32) -> f32 { return fence(a * b); }
fn add4(a: vec4f, b: vec4f) -> vec4f { return fence4(a + b); }
fn sub4(a: vec4f, b: vec4f) -> vec4f { return fence4(a - b); }
fn mul4(a: vec4f, b: vec4f) -> vec4f { return fence4(a * b); }
fn scale4(a: vec4f, b: f32) -> vec4f { return fence4(a * b); }

fn dot3(a: vec3f, b: vec3f) -> f32 { return add(add(mul(a.x, b.x), mul(a.y, b.y)), mul(a.z, b.z)); }
fn lerp(a: f32, b: f32, t: f32) -> f32 { return add(a, mul(sub(b, a), t)); }
fn lerp4(a: vec4f, b: vec4f, t: f32) -> vec4f { return add4(a, scale4(sub4(b, a), t)); }
fn unit_clamp(x: f32) -> f32 { return min(max(x, 0.0), 1.0); }
fn unit_clamp4(x: vec4f) -> vec4f { return min(max(x, vec4f(0.0)), vec4f(1.0)); }

// 1 / x for 1e-37 < x < 1e37, to about one unit in the last place: a guess from the bits, then Newton steps.
fn reciprocal(x: f32) -> f32 {
    var y = bitcast<f32>(0x7ef311c7u - bitcast<u32>(x));
    y = mul(y, sub(2.0, mul(x, y)));
    y = mul(y, sub(2.0, mul(x, y)));
    return add(y, mul(y, sub(1.0, mul(x, y))));
}

fn reciprocal4(x: vec4f) -> vec4f { return vec4f(reciprocal(x.x), reciprocal(x.y), reciprocal(x.z), reciprocal(x.w)); }

// 1 / sqrt(x) for 1e-37 < x < 1e37, likewise.
fn inverse_root(x: f32) -> f32 {
    let half_x = mul(x, 0.5);
    var y = bitcast<f32>(0x5f375a86u - (bitcast<u32>(x) >> 1u));
    y = mul(y, sub(1.5, mul(mul(half_x, y), y)));
    y = mul(y, sub(1.5, mul(mul(half_x, y), y)));
    return add(y, mul(y, sub(0.5, mul(mul(half_x, y), y))));
}

// sqrt(x) for x >= 0.
fn root(x: f32) -> f32 { return mul(x, inverse_root(max(x, 1e-30))); }

// The bits of the nearest float16, ties to even. Always finite (held to +-65504), and never -0.
fn to_half4(x: vec4f) -> vec4u {
    let size = min(bitcast<vec4u>(x) & vec4u(0x7fffffffu), vec4u(0x477fe000u));
    let normal = (size - 0x37fff001u + ((size >> vec4u(13u)) & vec4u(1u))) >> vec4u(13u);
    // Adding 0.5 rounds to a multiple of 2^-24, the step between float16's subnormals.
    let tiny = bitcast<vec4u>(add4(bitcast<vec4f>(size), vec4f(0.5))) - 0x3f000000u;
    let bits = select(normal, tiny, size < vec4u(0x38800000u));
    return select(bits | ((bitcast<vec4u>(x) >> vec4u(16u)) & vec4u(0x8000u)), vec4u(0u), bits == vec4u(0u));
}

fn to_half(x: f32) -> u32 { return to_half4(vec4f(x)).x; }

// The value of finite float16 bits.
fn from_half4(bits: vec4u) -> vec4f {
    let size = bits & vec4u(0x7fffu);
    let tiny = bitcast<vec4u>(scale4(vec4f(vec4i(size)), 0x1p-24f));
    let wide = select((size << vec4u(13u)) + 0x38000000u, tiny, size < vec4u(0x400u));
    return bitcast<vec4f>(wide | ((bits & vec4u(0x8000u)) << vec4u(16u)));
}

fn pack_pixel(rgba: vec4f) -> vec2u {
    let bits = to_half4(rgba);
    return bits.xz | (bits.yw << vec2u(16u));
}

fn unpack_pixel(words: vec2u) -> vec4f {
    return from_half4(vec4u(words.x, words.x >> 16u, words.y, words.y >> 16u));
}
