// Lays a group's finished image over the band.

@group(1) @binding(0) var<uniform> uploaded: Settings;
@group(1) @binding(2) var image: texture_storage_2d<rgba32uint, read>;

fn draw_row(start: vec2u, count: u32, is_drawn: bool) {
    let own = uploaded;
    let first = pixel_index(start);
    let texel = vec2i(start + vec2u(0u, band.top_px)) - own.window.xy;
    var x = 0u;
    loop {
        var source = unpack_split(textureLoad(image, texel + vec2i(i32(x), 0)));
        if HAS_GAIN {
            source = Split(vec4f(encode(decode(source.paint.rgb) * own.gain), source.paint.a), source.light * own.gain);
        }
        if FADES { source = with_edge_light_dimmed(source, own.opacity); }
        let under = canvas_at(first + x, is_drawn & !hides(source, own.opacity));
        let laid = pack_pixel(layer_over(under, source, own.opacity, own.mode));
        if x < count { pixels[first + x] = laid; }
        x++;
        if x >= count { break; }
    }
}
