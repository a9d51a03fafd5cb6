// One invocation a cell of the band: shares its highlights among the nodes at its four corners, by how near each pixel
// is, so that a small moving light does not jump from node to node. Sums are in integers, so order cannot matter.

@group(1) @binding(0) var<uniform> settings: Settings;
@group(1) @binding(1) var<storage, read_write> sums: array<atomic<i32>>;

fn add_to_node(node: u32, light: vec4f) {
    let steps = vec4i(scale4(light, STEPS_PER_WHITE / f32(CELL_PX * CELL_PX)));
    atomicAdd(&sums[4u * node], steps.r);
    atomicAdd(&sums[4u * node + 1u], steps.g);
    atomicAdd(&sums[4u * node + 2u], steps.b);
}

// Of two pixels of a row, in the high halves of words. Positive float16 values order as their bits do, which is far
// cheaper than unpacking them.
fn brightest_of(row: u32, x: u32, width: u32) -> vec4i {
    let pair = vec4u(pixels[row + min(x, width - 1u)], pixels[row + min(x + 1u, width - 1u)]);
    return max(bitcast<vec4i>(pair << vec4u(16u)), bitcast<vec4i>(pair.xzxz));
}

fn may_have_highlights(corner: vec2u, size: vec2u) -> bool {
    var brightest = vec4i(0);
    var row = pixel_index(corner);
    let last_row = row + (size.y - 1u) * band.width_px;
    loop {
        brightest = max(brightest, brightest_of(row, 0u, size.x));
        if CELL_PX > 2u { brightest = max(brightest, brightest_of(row, 2u, size.x)); }
        if CELL_PX > 4u { brightest = max(brightest, max(brightest_of(row, 4u, size.x), brightest_of(row, 6u, size.x))); }
        if row == last_row { break; }
        row += band.width_px;
    }
    return max(max(brightest.x, brightest.y), max(brightest.z, brightest.w)) >> 16u >= i32(to_half(settings.threshold));
}

fn run(index: u32) {
    let cell = vec2u(index % (settings.nodes_across - 1u), index / (settings.nodes_across - 1u));
    let corner = cell * CELL_PX;
    if !in_band(corner) || !is_lit(corner.y / TILE_PX * band.tiles_across + corner.x / TILE_PX) { return; }
    let size = min(vec2u(CELL_PX), vec2u(band.width_px, band.height_px) - corner);
    if !may_have_highlights(corner, size) { return; }

    var whole = vec4f(0.0);
    var right = vec4f(0.0);
    var lower = vec4f(0.0);
    var lower_right = vec4f(0.0);
    for (var y = 0u;; y++) {
        var row = vec4f(0.0);
        var row_right = vec4f(0.0);
        for (var x = 0u;; x++) {
            let stored = unpack_pixel(pixels[pixel_index(corner + vec2u(x, y))]);
            let pixel = min(max(stored, vec4f(-MAX_LEVEL)), vec4f(MAX_LEVEL));
            let peak = max(max(max(pixel.r, pixel.g), pixel.b), 1e-9);
            let light = scale4(pixel, mul(max(sub(peak, settings.threshold), 0.0), reciprocal(peak)));
            row = add4(row, light);
            row_right = add4(row_right, scale4(light, into_cell(x)));
            if x + 1u == size.x { break; }
        }
        whole = add4(whole, row);
        right = add4(right, row_right);
        lower = add4(lower, scale4(row, into_cell(y)));
        lower_right = add4(lower_right, scale4(row_right, into_cell(y)));
        if y + 1u == size.y { break; }
    }
    if max(max(whole.r, whole.g), whole.b) < 1e-9 { return; }
    let node = (cell.y + band.top_px / CELL_PX) * settings.nodes_across + cell.x;
    let upper_right = sub4(right, lower_right);
    add_to_node(node, sub4(sub4(whole, lower), upper_right));
    add_to_node(node + 1u, upper_right);
    add_to_node(node + settings.nodes_across, sub4(lower, lower_right));
    add_to_node(node + settings.nodes_across + 1u, lower_right);
}
