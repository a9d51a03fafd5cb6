// One node of the mirror (see water.wgsl) an invocation. It is first sampled from the frame's nodes, and then BLURRED.

@group(1) @binding(1) var shrunk_levels: texture_storage_2d<rgba32uint, read>;

fn sum_at(node: vec2u) -> vec3f { return sums_at(node.y * view.nodes.x + node.x).rgb; }

fn direct_light(number: u32, pixel: vec2f) -> vec3f {
    let level = textureLoad(shrunk_levels, vec2u(number, 0u));
    let place = pixel * bitcast<f32>(level.w);
    if number > 0u { return between_nodes(level.x, level.yz, place).rgb; }
    let held = clamp(place, vec2f(0.0), vec2f(vec2i(view.nodes)) - 1.001);
    let node = vec2u(vec2i(held));
    let past = fract(held);
    let upper = mix(sum_at(node), sum_at(node + vec2u(1u, 0u)), past.x);
    return mix(upper, mix(sum_at(node + vec2u(0u, 1u)), sum_at(node + 1u), past.x), past.y);
}

// The mean over the height of a row of the mirror.
fn beneath_at(pixel: vec2f, height_m: f32) -> vec3f {
    let last = vec2f(vec2i(view.nodes)) - 2.001;
    var total = vec3f();
    for (var tap = -0.375; tap < 0.5; tap += 0.25) {
        let cell = (pixel + vec2f(0.0, tap * height_m * view.shore_px_per_m)) / f32(CELL_PX) - 0.5;
        total += between_nodes(view.beneath_grid, view.nodes, min(cell, last)).rgb;
    }
    return total * 0.25;
}

fn sampled(column: u32, row: u32) -> vec3f {
    let share = (f32(i32(row)) + 0.5) / f32(MIRROR_ROWS);
    let place = vec2f(view.mirror_left_m + f32(i32(column)) / view.mirror_columns_per_m, share * share / view.mirror_per_m);
    let pixel = through(view.from_shore_x, view.from_shore_y, view.from_shore_w, place);
    // Waves lean sideways too, which spreads a light in proportion to its height.
    let spread_nodes = max(place.y * 0.085 * view.shore_px_per_m / f32(CELL_PX), 1.0);
    let octave = min(log2(spread_nodes), view.last_level - 1.0);
    let finer = u32(i32(octave));
    let direct = mix(direct_light(finer, pixel), direct_light(finer + 1u, pixel), fract(octave));
    let air = between_nodes(view.air_grid, view.nodes, pixel / f32(CELL_PX));
    var backdrop = sky_at(place.y);
    if HAS_SHORE { backdrop = with_shore(backdrop, place, vec3f(0.0)); }
    var behind = backdrop.rgb;
    if HAS_BENEATH { behind += beneath_at(pixel, share * 2.0 / (view.mirror_per_m * f32(MIRROR_ROWS))) * (1.0 - backdrop.a); }
    // Low lights are mirrored at a grazing angle, by nearly every ripple between them and us.
    let grazing = 1.0 + 1.6 / (1.0 + place.y * place.y * 0.002);
    return direct * (grazing * view.direct_per_step / f32(CELL_PX * CELL_PX)) + air.rgb + behind * (1.0 - air.a);
}

fn blurred(column: u32, row: u32) -> vec3f {
    let is_mean = row >= MIRROR_ROWS;
    let centre = select(f32(i32(row)) * f32(i32(row)) / (f32(i32(row)) + 9.0), 0.6 * f32(MIRROR_ROWS), is_mean);
    let reach = select(0.13, 0.42, is_mean) * f32(MIRROR_ROWS);
    var total = vec3f();
    var weights = 0.0;
    var other = max(ceil(centre - reach), 0.0);
    loop {
        let t = max(1.0 - abs(other - centre) / reach, 0.0);
        let weight = t * t * (3.0 - 2.0 * t) * (other + 2.0);  // Higher rows are taller.
        total += node_at(view.unblurred_grid + u32(i32(other)) * view.mirror_columns + column).rgb * weight;
        weights += weight;
        other += 1.0;
        if other >= min(centre + reach, f32(MIRROR_ROWS)) { break; }
    }
    return total / weights;
}

fn work_on(index: u32) {
    let column = index % view.mirror_columns;
    let row = index / view.mirror_columns;
    if BLURRED {
        if row < MIRROR_ROWS + 2u { set_node(view.mirror_grid + index, vec4f(blurred(column, row), 0.0)); }
    } else if row < MIRROR_ROWS {
        set_node(view.unblurred_grid + index, vec4f(sampled(column, row), 0.0));
    }
}
