// Lays a layer cache, bound as `texels`, over the band: see rows.wgsl. The cache is the band's own part, or if IS_MOVED
// the whole, which is then filtered. IS_COPY is for tiles that it hides. It mixes as paint, unless IN_LIGHT.

@group(1) @binding(0) var<uniform> laying: Laying;

fn moved(start: vec2u) -> Quad {
    let x = f32(start.x) + vec4f(0.5, 1.5, 2.5, 3.5);
    let y = f32(start.y + band.top_px) + 0.5;
    let u = x * laying.linear.x + (y * laying.linear.z + laying.offset.x);
    let v = x * laying.linear.y + (y * laying.linear.w + laying.offset.y);
    let size = vec2u(band.width_px, band.frame_height_px);
    let side = laying.footprint;
    let per_area = reciprocal(side.x * side.y);
    let inside = overlap(ZERO, f32(size.x), u, side.x) * overlap(ZERO, f32(size.y), v, side.y);
    return weighted(image_sum(u, v, side, 0u, size), inside * (per_area * per_area));
}

fn lane(q: Quad, at: u32) -> vec4f { return vec4f(q.r[at], q.g[at], q.b[at], q.a[at]); }

fn as_paint(under: vec4f, own: vec4f) -> vec2u {
    let source = paint_of(own.rgb * (laying.gain / max(own.a, 1e-9)), own.a);
    return pack_pixel(layer_over(under, source, laying.opacity, laying.mode));
}

fn lay_quad(start: vec2u, is_drawn: bool) {
    let last = band.width_px - 1u - start.x;
    let at = pixel_index(start) + min(vec4u(0u, 1u, 2u, 3u), vec4u(last));
    var laid = array(texels[at.x], texels[at.y], texels[at.z], texels[at.w]);
    if !IS_COPY {
        var under = flat_quad(unpack_pixel(band.blank));
        if is_drawn { under = unpack_quad(pixels[at.x], pixels[at.y], pixels[at.z], pixels[at.w]); }
        var q = unpack_quad(laid[0], laid[1], laid[2], laid[3]);
        if IS_MOVED { q = moved(start); }
        if IN_LIGHT {
            let gain = laying.gain;
            let light = Quad(q.r * gain, q.g * gain, q.b * gain, q.a * laying.opacity);
            let words = pack_quad(blend(under, light, laying.mode));
            let rg = words[0];
            let ba = words[1];
            laid = array(vec2u(rg.x, ba.x), vec2u(rg.y, ba.y), vec2u(rg.z, ba.z), vec2u(rg.w, ba.w));
        } else {
            laid = array(
                as_paint(lane(under, 0u), lane(q, 0u)), as_paint(lane(under, 1u), lane(q, 1u)),
                as_paint(lane(under, 2u), lane(q, 2u)), as_paint(lane(under, 3u), lane(q, 3u)),
            );
        }
    }
    pixels[at.x] = laid[0];
    if last >= 1u { pixels[at.y] = laid[1]; }
    if last >= 2u { pixels[at.z] = laid[2]; }
    if last >= 3u { pixels[at.w] = laid[3]; }
}

fn draw_row(start: vec2u, count: u32, is_drawn: bool) {
    if count > 0u { lay_quad(start, is_drawn); }
    if count > 4u { lay_quad(start + vec2u(4u, 0u), is_drawn); }
}
