// One node an invocation: turns the smooth sum of puffs into smoke with wisps, lumps and holes.

// Detail that the nodes cannot hold is left out.
fn octave(place: vec2f, size_m: f32, salt: u32) -> vec2f {
    let turned = vec2f(dot(place, vec2f(0.8, 0.6)), dot(place, vec2f(-0.6, 0.8)));
    let drift = vec2f(dot(view.air_drift_m, vec2f(0.8, 0.6)), dot(view.air_drift_m, vec2f(-0.6, 0.8)));
    let over_size = reciprocal(size_m);
    return noise(turned * over_size, drift * over_size, view.air_time, salt) * saturate(size_m * view.nodes_per_m - 1.0);
}

fn work_on(index: u32) {
    let node = vec2u(index % view.nodes.x, index / view.nodes.x);
    if node.y >= view.nodes.y { return; }
    let place = on_display(as_floats(node) * f32(CELL_PX));
    let broad = octave(place, 27.0, 1u);
    let middling = octave(place + broad * 4.0, 9.5, 2u);
    let fine = octave(place + middling * 1.2, 3.1, 3u);
    let bent = (broad * 2.6 + middling * 1.5 + fine * 0.6) * view.nodes_per_m;
    let smooth_depth = between_nodes(view.glare_grid, view.nodes, as_floats(node) + bent).w;
    let lumps = max(0.92 + 0.55 * broad.y + 0.3 * middling.x + 0.17 * fine.y, 0.0);
    set_node(view.smoke_grid + index, vec4f(min(smooth_depth * lumps * lumps, 30.0), 0.0, 0.0, 0.0));
}
