// Reads the table of noise.py. Each texel holds its own four bytes and those of three neighbours.

@group(1) @binding(18) var noise_table: texture_storage_2d<rgba32uint, read>;

// The first bit of each channel.
const CLOUD = 0u;
const HEIGHT = 8u;
const SLOPE_X = 16u;
const SLOPE_Y = 24u;

struct Around { a: vec4u, b: vec4u, c: vec4u, d: vec4u, right: vec4u, down: vec4u }

// For places that are not negative.
fn noise_around(x: vec4f, y: vec4f) -> Around {
    let whole_x = vec4u(vec4i(x * 256.0));
    let whole_y = vec4u(vec4i(y * 256.0));
    let column = whole_x / 256u % NOISE_SIDE;
    let row = whole_y / 256u % NOISE_SIDE;
    let p = textureLoad(noise_table, vec2u(column.x, row.x));
    let q = textureLoad(noise_table, vec2u(column.y, row.y));
    let r = textureLoad(noise_table, vec2u(column.z, row.z));
    let s = textureLoad(noise_table, vec2u(column.w, row.w));
    return Around(
        vec4u(p.x, q.x, r.x, s.x), vec4u(p.y, q.y, r.y, s.y), vec4u(p.z, q.z, r.z, s.z), vec4u(p.w, q.w, r.w, s.w),
        whole_x % 256u, whole_y % 256u,
    );
}

// From 0 to 1.
fn channel_of(texels: Around, first_bit: u32) -> vec4f {
    // Both rows at once, one in each half of a word.
    let left = (texels.a >> first_bit & 255u) | (texels.c >> first_bit & 255u) << 16u;
    let right = (texels.b >> first_bit & 255u) | (texels.d >> first_bit & 255u) << 16u;
    let rows = left * (256u - texels.right) + right * texels.right;
    return vec4f(vec4i((rows & 0xffffu) * (256u - texels.down) + (rows >> 16u) * texels.down)) * 0x1p-24f;
}
