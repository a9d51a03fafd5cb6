// With HAS_COPY, the band of the picture that glares is also in a texture, two pixels to a texel.

@group(1) @binding(9) var copy: texture_storage_2d<rgba32uint, read>;

fn copied_pixel(index: u32) -> vec2u {
    let pair = textureLoad(copy, texel_place(index / 2u));
    return select(pair.xy, pair.zw, (index & 1u) == 1u);
}
