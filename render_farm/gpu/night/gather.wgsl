// One cell of the band an invocation: shares its light among the nodes at its corners.

@group(1) @binding(3) var<storage, read_write> sums: array<atomic<u32>>;

// A node has four cells, so its sum cannot wrap.
fn add_to_node(node: u32, steps: vec3f) {
    let added = vec3u(vec3i(min(steps, vec3f(MAX_STEPS * 0.5)) + 0.5));
    atomicAdd(&sums[4u * node], added.r);
    atomicAdd(&sums[4u * node + 1u], added.g);
    atomicAdd(&sums[4u * node + 2u], added.b);
}

fn run(index: u32) {
    let across = (band.width_px + CELL_PX - 1u) / CELL_PX;
    let cell = vec2u(index % across, index / across);
    let corner = cell * CELL_PX;
    if !in_band(corner) { return; }
    var total = vec3f();
    var right = vec3f();
    var lower = vec3f();
    var lower_right = vec3f();
    var step = 0u;
    loop {
        let inside = vec2u(step % CELL_PX, step / CELL_PX);
        if in_band(corner + inside) {
            let steps = film_steps(corner + inside);
            let past = (as_floats(inside) + 0.5) / f32(CELL_PX);
            total += steps;
            right += steps * past.x;
            lower += steps * past.y;
            lower_right += steps * (past.x * past.y);
        }
        step++;
        if step == CELL_PX * CELL_PX { break; }
    }
    let node = (cell.y + band.top_px / CELL_PX) * view.nodes.x + cell.x;
    if peak(total) > 0.0 {
        add_to_node(node, max(total - right - lower + lower_right, vec3f(0.0)));
        add_to_node(node + 1u, max(right - lower_right, vec3f(0.0)));
        add_to_node(node + view.nodes.x, max(lower - lower_right, vec3f(0.0)));
        add_to_node(node + view.nodes.x + 1u, lower_right);
    }
}
