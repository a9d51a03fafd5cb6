// One cell an invocation: lays the backdrop, the air and the film over the canvas. The cells are those of some rows of
// the band, and only the rows that reach the shore or the water pay for them.

@group(1) @binding(3) var<storage, read> lit_cells: array<u32>;
@group(1) @binding(5) var<uniform> rows: Rows;

// For SDR. As on film, each channel saturates and leaks into the others, so that a bright colour burns to white. Part
// of the result is the same roll-off on the peak alone, which keeps the hue of all that is not that bright.
fn roll_off(x: floats) -> floats {
    let a = max(1.0 - x * 0.14, 0.0);
    let b = a * a;
    let c = b * b;
    return 1.0 - c * c;
}

fn burnt(light: vec3f) -> vec3f {
    let most = max(peak(light), 1e-6);
    let leaked = light + max(most - 0.7, 0.0) * 0.085;
    return mix(light * (roll_off(most) / most), roll_off(leaked), saturate(0.5 + most * 0.3));
}

fn lay(pixel: vec2u, own: vec4f, falling: vec3f, was_lit: bool) {
    var light = vec3f(dot(TO_REC709[0], own.rgb), dot(TO_REC709[1], own.rgb), dot(TO_REC709[2], own.rgb)) * view.exposure;
    if IS_SDR { light = burnt(max(light, vec3f(0.0))); }
    let laid = vec4f(light * view.opacity, own.a * view.cover);
    var beneath = vec4f(0.0, 0.0, 0.0, unpack_pixel(band.blank).a);
    if HAS_BENEATH {
        if was_lit { beneath = unpack_pixel(pixels[pixel_index(pixel)]); }
        if LIGHTS_BENEATH { beneath = vec4f(beneath.rgb * (1.0 + falling * view.illumination), beneath.a); }
        if IS_SDR { beneath = vec4f(beneath.rgb * (1.0 - laid.rgb), beneath.a); }
    }
    pixels[pixel_index(pixel)] = pack_pixel(laid + beneath * (1.0 - laid.a));
}

fn over(air: vec4f, behind: vec4f) -> vec4f { return air + behind * (1.0 - air.a); }

fn soft_at(node: u32, pixel: vec2u) -> vec4f {
    let air = grids[view.air_grid + node];
    if HAS_SKY && !HAS_SHORE && !HAS_WATER { return over(air, sky_at(on_shore(as_floats(pixel)).y)); }
    return air;
}

fn run(index: u32) {
    let across = (band.width_px + CELL_PX - 1u) / CELL_PX;
    let cell = vec2u(index % across, index / across + rows.first);
    if cell.y >= rows.end { return; }
    let corner = cell * CELL_PX;
    let in_frame_px = corner + vec2u(0u, band.top_px);
    let node = in_frame_px.y / CELL_PX * view.nodes.x + cell.x;
    let upper_left = soft_at(node, in_frame_px);
    let upper_right = soft_at(node + 1u, in_frame_px + vec2u(CELL_PX, 0u));
    let lower_left = soft_at(node + view.nodes.x, in_frame_px + vec2u(0u, CELL_PX));
    let lower_right = soft_at(node + view.nodes.x + 1u, in_frame_px + CELL_PX);
    var falling = vec3f();
    if LIGHTS_BENEATH || HAS_SHORE {
        falling = between_nodes(view.lamp_grid, view.lamp_nodes, (as_floats(in_frame_px) / f32(CELL_PX) + 0.5) / f32(LAMP_CELLS)).rgb;
    }
    let has_film = lit_cells[node] != 0u;
    let was_lit = HAS_BENEATH && is_lit(corner.y / TILE_PX * band.tiles_across + corner.x / TILE_PX);

    var step = 0u;
    loop {
        let inside = vec2u(step % CELL_PX, step / CELL_PX);
        let past = (as_floats(inside) + 0.5) / f32(CELL_PX);
        var own = mix(mix(upper_left, upper_right, past.x), mix(lower_left, lower_right, past.x), past.y);
        if HAS_SHORE || HAS_WATER {
            let place = on_shore(as_floats(in_frame_px + inside) + 0.5);
            var behind = backdrop_at(place, falling);
            if HAS_WATER { behind = mix(behind, vec4f(water_at(place), 1.0), saturate(0.5 - place.y * view.shore_px_per_m)); }
            own = over(own, behind);
        }
        if in_band(corner + inside) {
            if has_film { own += vec4f(film_steps(corner + inside) * view.direct_per_step, 0.0); }
            lay(corner + inside, own, falling, was_lit);
        }
        step++;
        if step == CELL_PX * CELL_PX { break; }
    }
}
