// One invocation a 4x4 block of a lit tile: sums the tile's splats and adds their light to the band.
// Twin: tests/oracle.py.

@group(1) @binding(2) var<storage, read_write> heads: array<u32>;
@group(1) @binding(3) var<storage, read_write> links: array<vec2u>;
@group(1) @binding(4) var<storage, read_write> lit_tiles: array<u32>;

const COLUMNS = vec4f(0.0, 1.0, 2.0, 3.0);
const MAX_STEPS = vec4i(0x1fffffff);

// Four pixels side by side, in integer steps of Rec.2020 light.
struct Row { red: vec4i, green: vec4i, blue: vec4i }

fn add_splat(row: Row, splat: Splat, along: vec4f, across: vec4f) -> Row {
    // A hot core in a soft halo, reaching exactly zero at the edge so that no box shows.
    let squashed = scale4(along, splat.squash);
    let t = max(sub4(vec4f(1.0), add4(mul4(across, across), mul4(squashed, squashed))), vec4f(0.0));
    let t2 = mul4(t, t);
    let t4 = mul4(t2, t2);
    let profile = mul4(mul4(t2, t), add4(scale4(mul4(t4, t4), 0.75), vec4f(0.25)));

    let half_length = vec4f(splat.half_length);
    let to_end = sub4(vec4f(add(splat.half_length, 0.5)), abs(along));
    let ends = min(max(to_end, vec4f(0.0)), vec4f(min(add(splat.half_length, splat.half_length), 1.0)));
    let taper = max(add4(scale4(min(max(along, -half_length), half_length), splat.slope), vec4f(1.0)), vec4f(0.0));
    let weight = mul4(profile, mul4(ends, taper));
    return Row(
        min(row.red + vec4i(scale4(weight, splat.colour.r)), MAX_STEPS),
        min(row.green + vec4i(scale4(weight, splat.colour.g)), MAX_STEPS),
        min(row.blue + vec4i(scale4(weight, splat.colour.b)), MAX_STEPS),
    );
}

fn ceiling_at(pixel: vec2u) -> f32 {
    let x = add(f32(i32(pixel.x)), 0.5);
    let y = add(f32(i32(pixel.y + band.top_px)), 0.5);
    let dx = max(max(sub(settings.rect_px.x, x), sub(x, settings.rect_px.z)), 0.0);
    let dy = max(max(sub(settings.rect_px.y, y), sub(y, settings.rect_px.w)), 0.0);
    let outside = mul(add(mul(dx, dx), mul(dy, dy)), settings.rise_per_px2);
    return add(settings.ceiling, mul(add(mul(outside, outside), outside), 4.0));
}

fn store_pixel(pixel: vec2u, steps: vec3f, was_lit: bool) {
    if !in_band(pixel) { return; }
    var light = vec4f(
        dot3(STEPS_TO_REC709[0], steps), dot3(STEPS_TO_REC709[1], steps), dot3(STEPS_TO_REC709[2], steps), 0.0,
    );
    if HAS_KNEE {
        light = scale4(max(light, vec4f(0.0)), knee_scale(max(max(light.r, light.g), light.b)));
    }
    if HAS_CEILING {
        let peak = max(max(max(light.r, light.g), light.b), 1e-9);
        light = scale4(light, min(mul(ceiling_at(pixel), reciprocal(peak)), 1.0));
    }
    var beneath = band.blank;
    if was_lit { beneath = pixels[pixel_index(pixel)]; }
    pixels[pixel_index(pixel)] = pack_pixel(add4(unpack_pixel(beneath), light));
}

fn run(block: u32) {
    if block / 4u >= heads[1] { return; }
    let entry = lit_tiles[block / 4u];
    let tile = entry & 0x7fffffffu;
    let corner = tile_corner(tile) + vec2u(block & 1u, (block >> 1u) & 1u) * 4u;
    let first_px = vec2f(add(f32(i32(corner.x)), 0.5), add(f32(i32(corner.y + band.top_px)), 0.5));

    var row0 = Row();
    var row1 = Row();
    var row2 = Row();
    var row3 = Row();
    var link = heads[HEADER_WORDS + tile];
    for (var turn = 0u; link != 0u && turn < MAX_LOOP_TURNS; turn++) {
        let linked = links[link];
        link = linked.y;
        let splat = splats[linked.x];
        let axis = splat.axis_per_px;
        let local = to_splat_frame(splat.centre_px, axis, first_px);
        var along = add4(vec4f(local.x), scale4(COLUMNS, axis.x));
        var across = sub4(vec4f(local.y), scale4(COLUMNS, axis.y));
        row0 = add_splat(row0, splat, along, across);
        along = add4(along, axis.yyyy);
        across = add4(across, axis.xxxx);
        row1 = add_splat(row1, splat, along, across);
        along = add4(along, axis.yyyy);
        across = add4(across, axis.xxxx);
        row2 = add_splat(row2, splat, along, across);
        along = add4(along, axis.yyyy);
        across = add4(across, axis.xxxx);
        row3 = add_splat(row3, splat, along, across);
    }
    if link != 0u { report_crowded_tile(); }

    // A loop that rotates the rows keeps the code a quarter the size, and needs no array.
    for (var y = 0u; y < 4u; y++) {
        let red = vec4f(row0.red);
        let green = vec4f(row0.green);
        let blue = vec4f(row0.blue);
        store_pixel(corner + vec2u(0u, y), vec3f(red.x, green.x, blue.x), entry != tile);
        store_pixel(corner + vec2u(1u, y), vec3f(red.y, green.y, blue.y), entry != tile);
        store_pixel(corner + vec2u(2u, y), vec3f(red.z, green.z, blue.z), entry != tile);
        store_pixel(corner + vec2u(3u, y), vec3f(red.w, green.w, blue.w), entry != tile);
        row0 = row1;
        row1 = row2;
        row2 = row3;
    }
}
