// A `Split` as a texel of a `SparseImage`: paint in 16-bit fractions, and light in floats cut to 21 bits.

fn pack_split(pixel: Split) -> vec4u {
    let paint = vec4u(vec4i(saturate(pixel.paint) * 65535.0 + 0.5));
    let held = select(clamp(pixel.light, -65504.0, 65504.0), 0.0, abs(pixel.light) < 1e-9);
    let light = (bitcast<vec3u>(held) + 0x400u) & 0xfffff800u;
    return vec4u(paint.xz | (paint.yw << 16u), light.r | (light.b >> 21u), light.g | ((light.b >> 11u) & 0x3ffu));
}

// With paint still in steps of PAINT_STEP, which a sum of many texels takes once.
fn unpack_steps(texel: vec4u) -> Split {
    let paint = vec4u(texel.x & 0xffffu, texel.x >> 16u, texel.y & 0xffffu, texel.y >> 16u);
    let light = vec3u(texel.zw & 0xfffff800u, (texel.z << 21u) | ((texel.w & 0x3ffu) << 11u));
    return Split(vec4f(vec4i(paint)), bitcast<vec3f>(light));
}

// The float just above 1 / 65535, so that a whole count comes to 1.
const PAINT_STEP = 1.525903e-5;

fn from_steps(steps: Split) -> Split { return Split(min(steps.paint * PAINT_STEP, 1.0), steps.light); }
fn unpack_split(texel: vec4u) -> Split { return from_steps(unpack_steps(texel)); }
fn plus(sum: Split, pixel: Split) -> Split { return Split(sum.paint + pixel.paint, sum.light + pixel.light); }

// The texel that stands for a pixel. `window` is the pixel at the first texel, and then the last texel.
fn texel_of(pixel: vec2i, window: vec4i) -> vec2i { return clamp(pixel - window.xy, vec2i(0), window.zw); }

// Particles cover in linear light, so part of a soft edge was taken for light. To keep it from showing as a rim when
// the pixel is faded to `share`, this takes that part down as paint goes.
fn with_edge_light_dimmed(pixel: Split, share: f32) -> Split {
    let part = min(1.15 * pixel.paint.a * (1.0 - pixel.paint.a) / max(peak_of(pixel.light), 1e-9), 1.0);
    return Split(pixel.paint, pixel.light * (1.0 - part * (1.0 - share)));
}

fn dissolved(pixel: Split, share: f32) -> Split { return faded(with_edge_light_dimmed(pixel, share), share); }
