// Reads a band of a group's finished canvas, as paint and light.

fn texel_at(pixel: vec2i) -> vec4u {
    let inside = min(vec2u(pixel) - vec2u(0u, band.top_px), vec2u(band.width_px, band.height_px) - 1u);
    return pack_split(split(unpack_pixel(pixels[pixel_index(inside)])));
}
