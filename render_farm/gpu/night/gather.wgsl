// One cell of the band an invocation: shares its light among the nodes at its corners.

@group(1) @binding(3) var<storage, read_write> sums: array<atomic<u32>>;

// A node has four cells, so its sum cannot wrap.
fn add_to_node(node: u32, steps: vec3f) {
    let added = vec3u(vec3i(min(steps, vec3f(MAX_STEPS * 0.5)) + 0.5));
    atomicAdd(&sums[4u * node], added.r);
    atomicAdd(&sums[4u * node + 1u], added.g);
    atomicAdd(&sums[4u * node + 2u], added.b);
}

fn steps_at(pixel: vec2u) -> vec3f {
    return select(vec3f(), film_steps(min(pixel, vec2u(band.width_px, band.height_px) - 1u)), in_band(pixel));
}

struct RowSums { whole: vec3f, right: vec3f }

fn with_pixel(sums: RowSums, start: vec2u, column: u32) -> RowSums {
    let steps = steps_at(start + vec2u(column, 0u));
    return RowSums(sums.whole + steps, sums.right + steps * ((f32(i32(column)) + 0.5) / f32(CELL_PX)));
}

// Up to four pixels of a cell's row. They are written out, since a loop's turn costs llvmpipe as much as its sums.
fn row_sums(start: vec2u, first: u32) -> RowSums {
    var sums = with_pixel(RowSums(), start, first);
    if CELL_PX > 1u { sums = with_pixel(sums, start, first + 1u); }
    if CELL_PX > 2u { sums = with_pixel(with_pixel(sums, start, first + 2u), start, first + 3u); }
    return sums;
}

fn work_on(index: u32) {
    let across = (band.width_px + CELL_PX - 1u) / CELL_PX;
    let cell = vec2u(index % across, index / across);
    let corner = cell * CELL_PX;
    if !in_band(corner) { return; }
    var total = vec3f();
    var right = vec3f();
    var lower = vec3f();
    var lower_right = vec3f();
    var row = 0u;
    loop {
        var along = row_sums(corner + vec2u(0u, row), 0u);
        if CELL_PX > 4u {
            let further = row_sums(corner + vec2u(0u, row), 4u);
            along = RowSums(along.whole + further.whole, along.right + further.right);
        }
        let down = (f32(i32(row)) + 0.5) / f32(CELL_PX);
        total += along.whole;
        right += along.right;
        lower += along.whole * down;
        lower_right += along.right * down;
        row++;
        if row == CELL_PX { break; }
    }
    let node = (cell.y + band.top_px / CELL_PX) * view.nodes.x + cell.x;
    if peak(total) > 0.0 {
        add_to_node(node, max(total - right - lower + lower_right, vec3f(0.0)));
        add_to_node(node + 1u, max(right - lower_right, vec3f(0.0)));
        add_to_node(node + view.nodes.x, max(lower - lower_right, vec3f(0.0)));
        add_to_node(node + view.nodes.x + 1u, lower_right);
    }
}
