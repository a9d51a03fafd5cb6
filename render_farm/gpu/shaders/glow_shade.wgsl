// One invocation half a lit tile, as two 4x4 blocks: sums the tile's splats and adds their light to the band.
// Twin: tests/oracle.py.

@group(1) @binding(2) var<storage, read_write> heads: array<u32>;
@group(1) @binding(3) var<storage, read_write> links: array<vec2u>;
@group(1) @binding(4) var<storage, read_write> lit_tiles: array<u32>;

const NO_TILE = 0xffffffffu;
const COLUMNS = vec4f(0.0, 1.0, 2.0, 3.0);
const MAX_STEPS = vec4i(0x1fffffff);

// Four pixels side by side, in integer steps of Rec.2020 light.
struct Row { red: vec4i, green: vec4i, blue: vec4i }
struct Block { row0: Row, row1: Row, row2: Row, row3: Row }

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
    if HAS_BENEATH && was_lit { beneath = pixels[pixel_index(pixel)]; }
    pixels[pixel_index(pixel)] = pack_pixel(add4(unpack_pixel(beneath), light));
}

fn add_to_block(block: Block, splat: Splat, first_px: vec2f) -> Block {
    let axis = splat.axis_per_px;
    let local = to_splat_frame(splat.centre_px, axis, first_px);
    let along0 = add4(vec4f(local.x), scale4(COLUMNS, axis.x));
    let across0 = sub4(vec4f(local.y), scale4(COLUMNS, axis.y));
    let along1 = add4(along0, axis.yyyy);
    let across1 = add4(across0, axis.xxxx);
    let along2 = add4(along1, axis.yyyy);
    let across2 = add4(across1, axis.xxxx);
    return Block(
        add_splat(block.row0, splat, along0, across0),
        add_splat(block.row1, splat, along1, across1),
        add_splat(block.row2, splat, along2, across2),
        add_splat(block.row3, splat, add4(along2, axis.yyyy), add4(across2, axis.xxxx)),
    );
}

fn shade(entry: u32, half: u32) {
    let tile = entry & 0x7fffffffu;
    let corner = tile_corner(tile) + vec2u(0u, half * 4u);
    let first_px = vec2f(add(f32(i32(corner.x)), 0.5), add(f32(i32(corner.y + band.top_px)), 0.5));

    var left = Block();
    var right = Block();
    var link = heads[head_of(tile)];
    for (var turn = 1u; ; turn++) {
        let linked = links[link];
        link = linked.y;
        let splat = splats[linked.x];
        left = add_to_block(left, splat, first_px);
        right = add_to_block(right, splat, vec2f(add(first_px.x, 4.0), first_px.y));
        if link == 0u || turn == MAX_LOOP_TURNS { break; }
    }
    if link != 0u { report_crowded_tile(); }

    // A loop that rotates the rows keeps the code an eighth the size, and needs no array.
    for (var step = 0u; ; step++) {
        let start = corner + vec2u(step & 4u, step & 3u);
        let red = vec4f(left.row0.red);
        let green = vec4f(left.row0.green);
        let blue = vec4f(left.row0.blue);
        store_pixel(start, vec3f(red.x, green.x, blue.x), entry != tile);
        store_pixel(start + vec2u(1u, 0u), vec3f(red.y, green.y, blue.y), entry != tile);
        store_pixel(start + vec2u(2u, 0u), vec3f(red.z, green.z, blue.z), entry != tile);
        store_pixel(start + vec2u(3u, 0u), vec3f(red.w, green.w, blue.w), entry != tile);
        left = Block(left.row1, left.row2, left.row3, right.row0);
        right = Block(right.row1, right.row2, right.row3, right.row3);
        if step == 7u { break; }
    }
}

var<workgroup> keys: array<u32, BATCH_TILES>;
var<workgroup> by_length: array<u32, BATCH_TILES>;

// Lanes that run in step all wait for the longest list, so a batch is sorted by length first.
@compute @workgroup_size(2u * BATCH_TILES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let own = lane % BATCH_TILES;
    let slot = (group.x * BATCH_ROWS + group.y) * BATCH_TILES + own;
    var entry = NO_TILE;
    if lane < BATCH_TILES {
        var length = 0u;
        if slot < heads[1] {
            entry = lit_tiles[slot];
            length = heads[head_of(entry & 0x7fffffffu) + 1u];
        }
        keys[own] = length * BATCH_TILES + own;
    }
    workgroupBarrier();
    if lane < BATCH_TILES {
        let key = keys[own];
        var rank = 0u;
        for (var other = 0u; other < BATCH_TILES; other++) { rank += u32(keys[other] > key); }
        by_length[rank] = entry;
    }
    workgroupBarrier();
    entry = by_length[lane / 2u];
    if entry != NO_TILE { shade(entry, lane % 2u); }
}
