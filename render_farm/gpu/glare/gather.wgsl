// One invocation a cell of the band: shares its highlights among the nodes at its four corners, by how near each pixel
// is, so that a small moving light does not jump from node to node. Sums are in integers, so order cannot matter.

@group(1) @binding(0) var<uniform> settings: Settings;
@group(1) @binding(1) var<storage, read_write> sums: array<atomic<i32>>;

fn pixel_at(index: u32) -> vec2u {
    if HAS_COPY { return copied_pixel(index); }
    return pixels[index];
}

fn add_to_node(node: u32, light: vec4f) {
    let steps = vec4i(light * (STEPS_PER_WHITE / f32(CELL_PX * CELL_PX)));
    atomicAdd(&sums[4u * node], steps.r);
    atomicAdd(&sums[4u * node + 1u], steps.g);
    atomicAdd(&sums[4u * node + 2u], steps.b);
}

// Of two pixels of a column, in the high halves of words. Positive float16 values order as their bits do, which is far
// cheaper than unpacking them.
fn brightest_of(top: u32, rows: vec2u) -> vec4i {
    let pair = vec4u(pixel_at(top + rows.x), pixel_at(top + rows.y));
    return max(bitcast<vec4i>(pair << 16u), bitcast<vec4i>(pair.xzxz));
}

// By columns, so that a CPU waits for all the rows' cache lines at once.
fn may_have_highlights(corner: vec2u, size: vec2u) -> bool {
    let upper = min(vec4u(0u, 1u, 2u, 3u), vec4u(size.y - 1u)) * band.width_px;
    let lower = min(vec4u(4u, 5u, 6u, 7u), vec4u(size.y - 1u)) * band.width_px;
    let first = pixel_index(corner);
    var brightest = vec4i(0);
    for (var top = first;; top++) {
        brightest = max(brightest, brightest_of(top, upper.xy));
        if CELL_PX > 2u { brightest = max(brightest, brightest_of(top, upper.zw)); }
        if CELL_PX > 4u { brightest = max(brightest, max(brightest_of(top, lower.xy), brightest_of(top, lower.zw))); }
        if top + 1u == first + size.x { break; }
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
            let stored = unpack_pixel(pixel_at(pixel_index(corner + vec2u(x, y))));
            let pixel = clamp(stored, vec4f(-MAX_LEVEL), vec4f(MAX_LEVEL));
            let peak = max(max(max(pixel.r, pixel.g), pixel.b), 1e-9);
            let light = pixel * (max(peak - settings.threshold, 0.0) / peak);
            row += light;
            row_right += light * into_cell(x);
            if x + 1u == size.x { break; }
        }
        whole += row;
        right += row_right;
        lower += row * into_cell(y);
        lower_right += row_right * into_cell(y);
        if y + 1u == size.y { break; }
    }
    if max(max(whole.r, whole.g), whole.b) < 1e-9 { return; }
    let node = (cell.y + band.top_px / CELL_PX) * settings.nodes_across + cell.x;
    let upper_right = right - lower_right;
    add_to_node(node, whole - lower - upper_right);
    add_to_node(node + 1u, upper_right);
    add_to_node(node + settings.nodes_across, lower - lower_right);
    add_to_node(node + settings.nodes_across + 1u, lower_right);
}
