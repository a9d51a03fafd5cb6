// Reads what the layers beneath left in the band.

@group(1) @binding(8) var canvas_copy: texture_storage_2d<rgba32uint, read>;

fn canvas_at(pixel: vec2u) -> vec4f {
    let at = pixel_index(pixel);
    if !HAS_CANVAS_COPY { return unpack_pixel(pixels[at]); }
    let pair = textureLoad(canvas_copy, texel_place(at / 2u));
    return unpack_pixel(select(pair.xy, pair.zw, at % 2u == 1u));
}
