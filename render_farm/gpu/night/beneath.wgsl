// One cell of the band an invocation: the mean of what the canvas already holds there, for the water to mirror.

fn work_on(index: u32) {
    let across = (band.width_px + CELL_PX - 1u) / CELL_PX;
    let cell = vec2u(index % across, index / across);
    let corner = cell * CELL_PX;
    if !in_band(corner) { return; }
    var total = vec3f();
    if is_lit(corner.y / TILE_PX * band.tiles_across + corner.x / TILE_PX) {
        // A diagonal meets each of the cell's rows and columns, at a fraction of the cost of all its pixels.
        for (var step = 0u; step < CELL_PX; step++) {
            total += canvas_at(min(corner + step, vec2u(band.width_px, band.height_px) - 1u)).rgb;
        }
    }
    let mean = vec3f(dot(TO_REC2020[0], total), dot(TO_REC2020[1], total), dot(TO_REC2020[2], total)) / f32(CELL_PX);
    set_node(view.beneath_grid + (cell.y + band.top_px / CELL_PX) * view.nodes.x + cell.x, vec4f(max(mean, vec3f(0.0)), 0.0));
}
