// Eight invocations a lit tile, each with 4x2 pixels: sums the tile's splats and adds their light to the band. A
// software adapter runs eight lanes in step, so none waits for another tile's longer list. Twin: tests/oracle.py.

@group(1) @binding(2) var<storage, read_write> heads: array<u32>;
@group(1) @binding(3) var<storage, read_write> links: array<vec2u>;
@group(1) @binding(4) var<storage, read_write> lit_tiles: array<u32>;

const COLUMNS = vec4f(0.0, 1.0, 2.0, 3.0);
const MAX_STEPS = vec4i(0x1fffffff);

// Four pixels side by side, in integer steps of Rec.2020 light.
struct Row { red: vec4i, green: vec4i, blue: vec4i }

fn add_splat(row: Row, splat: Splat, along: vec4f, across: vec4f) -> Row {
    // A hot core in a soft halo, reaching exactly zero at the edge so that no box shows.
    let squashed = along * splat.squash;
    let t = max(1.0 - (across * across + squashed * squashed), vec4f(0.0));
    let t2 = t * t;
    let t4 = t2 * t2;
    let profile = t2 * t * (t4 * t4 * 0.75 + 0.25);

    let half_length = vec4f(splat.half_length);
    let to_end = splat.half_length + 0.5 - abs(along);
    let ends = min(max(to_end, vec4f(0.0)), vec4f(min(splat.half_length + splat.half_length, 1.0)));
    let taper = max(clamp(along, -half_length, half_length) * splat.slope + 1.0, vec4f(0.0));
    let weight = profile * (ends * taper);
    return Row(
        min(row.red + vec4i(weight * splat.colour.r), MAX_STEPS),
        min(row.green + vec4i(weight * splat.colour.g), MAX_STEPS),
        min(row.blue + vec4i(weight * splat.colour.b), MAX_STEPS),
    );
}

fn ceiling_at(pixel: vec2u) -> f32 {
    let x = f32(i32(pixel.x)) + 0.5;
    let y = f32(i32(pixel.y + band.top_px)) + 0.5;
    let dx = max(max(settings.rect_px.x - x, x - settings.rect_px.z), 0.0);
    let dy = max(max(settings.rect_px.y - y, y - settings.rect_px.w), 0.0);
    let outside = (dx * dx + dy * dy) * settings.rise_per_px2;
    return settings.ceiling + (outside * outside + outside) * 4.0;
}

fn store_pixel(pixel: vec2u, steps: vec3f, was_lit: bool) {
    if !in_band(pixel) { return; }
    var light = vec4f(
        dot(STEPS_TO_REC709[0], steps), dot(STEPS_TO_REC709[1], steps), dot(STEPS_TO_REC709[2], steps), 0.0,
    );
    if HAS_KNEE {
        light = max(light, vec4f(0.0)) * knee_scale(max(max(light.r, light.g), light.b));
    }
    if HAS_CEILING {
        let peak = max(max(max(light.r, light.g), light.b), 1e-9);
        light *= min(ceiling_at(pixel) / peak, 1.0);
    }
    var beneath = band.blank;
    if HAS_BENEATH && was_lit { beneath = pixels[pixel_index(pixel)]; }
    pixels[pixel_index(pixel)] = pack_pixel(unpack_pixel(beneath) + light);
}

fn store_row(start: vec2u, row: Row, was_lit: bool) {
    let red = vec4f(row.red);
    let green = vec4f(row.green);
    let blue = vec4f(row.blue);
    store_pixel(start, vec3f(red.x, green.x, blue.x), was_lit);
    store_pixel(start + vec2u(1u, 0u), vec3f(red.y, green.y, blue.y), was_lit);
    store_pixel(start + vec2u(2u, 0u), vec3f(red.z, green.z, blue.z), was_lit);
    store_pixel(start + vec2u(3u, 0u), vec3f(red.w, green.w, blue.w), was_lit);
}

fn shade(entry: u32, part: u32) {
    let tile = entry & 0x7fffffffu;
    let block = tile_corner(tile) + vec2u(part & 1u, part >> 2u) * 4u;
    let is_lower = (part & 2u) != 0u;
    let first_px = vec2f(f32(i32(block.x)) + 0.5, f32(i32(block.y + band.top_px)) + 0.5);

    var upper = Row();
    var lower = Row();
    var link = heads[head_of(tile)];
    for (var turn = 1u; ; turn++) {
        let linked = links[link];
        link = linked.y;
        let splat = splat_at(linked.x);
        let axis = splat.axis_per_px;
        let local = to_splat_frame(splat.centre_px, axis, first_px);
        // Places are stepped from the corner of a 4x4 block.
        let down = select(vec2f(), axis, is_lower);
        let along = local.x + COLUMNS * axis.x + down.yyyy + down.yyyy;
        let across = local.y - COLUMNS * axis.y + down.xxxx + down.xxxx;
        upper = add_splat(upper, splat, along, across);
        lower = add_splat(lower, splat, along + axis.yyyy, across + axis.xxxx);
        if link == 0u || turn == MAX_LOOP_TURNS { break; }
    }
    if link != 0u { report_crowded_tile(); }
    store_row(block + vec2u(0u, part & 2u), upper, entry != tile);
    store_row(block + vec2u(0u, (part & 2u) + 1u), lower, entry != tile);
}

@compute @workgroup_size(8u * BATCH_TILES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slot = (group.x * BATCH_ROWS + group.y) * BATCH_TILES + lane / 8u;
    if slot < heads[1] { shade(lit_tiles[slot], lane % 8u); }
}
