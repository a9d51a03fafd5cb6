// RUN_PX pixels of a row an invocation: lays the backdrop, the air and the film over the canvas. It is run for a few
// ranges of the band's rows, so that only those which reach the shore or the water pay for them.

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
    let leaked = light + max(most - 0.8, 0.0) * 0.11;
    return mix(light * (roll_off(most) / most), roll_off(leaked), saturate(0.2 + most * 0.25));
}

fn lay(pixel: vec2u, own: vec4f, falling: vec3f, was_lit: bool) {
    var light = vec3f(dot(TO_REC709[0], own.rgb), dot(TO_REC709[1], own.rgb), dot(TO_REC709[2], own.rgb)) * view.exposure;
    if IS_SDR { light = burnt(max(light, vec3f(0.0))); }
    let laid = vec4f(light * view.opacity, own.a * view.cover);
    var beneath = vec4f(0.0, 0.0, 0.0, unpack_pixel(band.blank).a);
    if HAS_BENEATH {
        if was_lit { beneath = canvas_at(pixel); }
        if LIGHTS_BENEATH { beneath = vec4f(beneath.rgb * (1.0 + falling * view.illumination), beneath.a); }
        if IS_SDR { beneath = vec4f(beneath.rgb * (1.0 - laid.rgb), beneath.a); }
    }
    pixels[pixel_index(pixel)] = pack_pixel(laid + beneath * (1.0 - laid.a));
}

fn over(air: vec4f, behind: vec4f) -> vec4f { return air + behind * (1.0 - air.a); }

// What is worked out only at the sides of a cell.
struct Side { air: vec4f, behind: vec4f, falling: vec3f }

// `pixel` is where a row crosses a column of nodes, from the top of the frame.
fn side_at(pixel: vec2u) -> Side {
    let node = pixel.y / CELL_PX * view.nodes.x + pixel.x / CELL_PX;
    let past = (f32(i32(pixel.y % CELL_PX)) + 0.5) / f32(CELL_PX);
    var side = Side(mix(node_at(view.air_grid + node), node_at(view.air_grid + node + view.nodes.x), past), vec4f(), vec3f());
    // In a transparent frame, thin smoke that covered would be taken for paint, and would dim the glow round it.
    if !SMOKE_COVERS { side.air.a = 0.0; }
    let place = on_shore(as_floats(pixel) + vec2f(0.0, 0.5));
    if HAS_SKY { side.behind = sky_at(place.y); }
    if HAS_WATER { side.behind = mix(vec4f(water_at(place), 1.0), side.behind, saturate(0.5 + place.y * view.shore_px_per_m)); }
    if !HAS_SHORE { side.air = over(side.air, side.behind); }
    if LIGHTS_BENEATH || HAS_SHORE {
        side.falling = between_nodes(view.lamp_grid, view.lamp_nodes, as_floats(pixel) / f32(CELL_PX * LAMP_CELLS)).rgb;
    }
    return side;
}

fn finish(pixel: vec2u, left: Side, right: Side, past: f32, was_lit: bool) {
    var own = mix(left.air, right.air, past);
    let falling = mix(left.falling, right.falling, past);
    if HAS_SHORE {
        let place = on_shore(as_floats(pixel + vec2u(0u, band.top_px)) + 0.5);
        own = over(own, with_shore(mix(left.behind, right.behind, past), place, falling));
    }
    if pixel.x < band.width_px { lay(pixel, own + vec4f(film_steps(pixel) * view.direct_per_step, 0.0), falling, was_lit); }
}

fn work_on(index: u32) {
    let across = (band.width_px + RUN_PX - 1u) / RUN_PX;
    var pixel = vec2u(index % across * RUN_PX, index / across + rows.first);
    if pixel.y >= rows.end { return; }
    let end = min(pixel.x + RUN_PX, band.width_px);
    var left = side_at(pixel + vec2u(0u, band.top_px));
    loop {
        let right = side_at(pixel + vec2u(CELL_PX, band.top_px));
        let was_lit = HAS_BENEATH && is_lit(pixel.y / TILE_PX * band.tiles_across + pixel.x / TILE_PX);
        var step = 0u;
        loop {
            finish(pixel + vec2u(step, 0u), left, right, (f32(i32(step)) + 0.5) / f32(CELL_PX), was_lit);
            step++;
            if step == CELL_PX { break; }
        }
        left = right;
        pixel.x += CELL_PX;
        if pixel.x >= end { break; }
    }
}
