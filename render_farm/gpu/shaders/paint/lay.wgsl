// Lays a finished sheet, bound as `texels`, over the listed tiles of the band. `stamp.wgsl` must follow. The sheet is
// the band's own part, or if IS_MOVED the whole, which is then filtered.

struct Places { count: u32, items: array<u32> }

@group(1) @binding(0) var<uniform> laying: Laying;
@group(1) @binding(1) var<storage, read> places: Places;

fn moved(start: vec2u) -> Quad {
    let x = add4(vec4f(f32(start.x)), vec4f(0.5, 1.5, 2.5, 3.5));
    let y = add(f32(start.y + band.top_px), 0.5);
    let u = add4(scale4(x, laying.linear.x), vec4f(add(mul(y, laying.linear.z), laying.offset.x)));
    let v = add4(scale4(x, laying.linear.y), vec4f(add(mul(y, laying.linear.w), laying.offset.y)));
    let size = vec2u(band.width_px, band.frame_height_px);
    let side = laying.footprint;
    let per_area = reciprocal(mul(side, side));
    let inside = mul4(overlap(ZERO, f32(size.x), u, side), overlap(ZERO, f32(size.y), v, side));
    return weighted(image_sum(u, v, vec2f(side), 0u, size), scale4(inside, mul(per_area, per_area)));
}

@compute @workgroup_size(SIDE_PX * SIDE_PX / 4u)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let index = flat_group(group, groups);
    if index >= places.count { return; }
    let place = places.items[index];
    let start = vec2u(place & 0xffffu, place >> 16u) * SIDE_PX + vec2u(lane * 4u % SIDE_PX, lane * 4u / SIDE_PX);
    if !in_band(start) { return; }
    let last = band.width_px - 1u - start.x;
    let at = pixel_index(start) + min(vec4u(0u, 1u, 2u, 3u), vec4u(last));
    var under = flat_quad(unpack_pixel(band.blank));
    if is_lit(start.y / TILE_PX * band.tiles_across + start.x / TILE_PX) {
        under = unpack_quad(pixels[at.x], pixels[at.y], pixels[at.z], pixels[at.w]);
    }
    var q: Quad;
    if IS_MOVED { q = moved(start); } else { q = unpack_quad(texels[at.x], texels[at.y], texels[at.z], texels[at.w]); }
    let light = Quad(scale4(q.r, laying.gain), scale4(q.g, laying.gain), scale4(q.b, laying.gain), scale4(q.a, laying.opacity));
    let words = pack_quad(blend(under, light, laying.mode));
    pixels[at.x] = vec2u(words[0].x, words[1].x);
    if last >= 1u { pixels[at.y] = vec2u(words[0].y, words[1].y); }
    if last >= 2u { pixels[at.z] = vec2u(words[0].z, words[1].z); }
    if last >= 3u { pixels[at.w] = vec2u(words[0].w, words[1].w); }
}
