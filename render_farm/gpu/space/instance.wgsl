// Reads the one list of instances, meshes first, and writes the footprints by which they are binned.

@group(1) @binding(1) var<storage, read> instances: array<f32>;
@group(1) @binding(2) var<storage, read> styles: array<Style>;
@group(1) @binding(3) var<storage, read> ramps: array<vec4f>;
@group(1) @binding(4) var<storage, read_write> footprints: array<StoredFootprint>;

fn field(index: u32, row: u32) -> f32 { return instances[row * (settings.body_count + settings.sprite_count) + index]; }

fn vector(index: u32, row: u32) -> vec3f {
    return vec3f(field(index, row), field(index, row + 1u), field(index, row + 2u));
}

struct Instance {
    style: Style,
    position: vec3f,
    size: f32,
    albedo: vec3f,
    emitted: vec3f,
    opacity: f32,
}

fn read_instance(index: u32) -> Instance {
    let style = u32(i32(field(index, STYLE_ROW)));
    let place = saturate(field(index, LIFE_ROW)) * f32(RAMP_STEPS);
    let step = min(u32(i32(place)), RAMP_STEPS - 1u);
    let at = 2u * (style * (RAMP_STEPS + 1u) + step);
    let along = place - f32(i32(step));
    let first = mix(ramps[at], ramps[at + 2u], along);
    let second = mix(ramps[at + 1u], ramps[at + 3u], along);
    return Instance(
        styles[style],
        held_near(vector(index, POSITION_ROW) - settings.eye.xyz),
        min(field(index, SIZE_ROW) * second.w, 1e4),
        first.xyz,
        vec3f(first.w, second.xy),
        second.z,
    );
}

// Keeps every later product finite.
fn held_near(a: vec3f) -> vec3f { return clamp(a, vec3f(-4e6), vec3f(4e6)); }

fn project(point: vec3f, nearness: f32) -> vec2f {
    return vec2f(dot(settings.to_x.xyz, point) * nearness, dot(settings.to_y.xyz, point) * nearness);
}

// The cells that a box of (left, top, right, bottom) touches, held to a grid.
fn cells_under(box: vec4f, across: u32, down: u32) -> vec4u {
    let x = cell_along(box, across - 1u);
    let y = cell_along(box, down - 1u);
    return vec4u(x.x, y.y, x.z, y.w);
}

fn box_around(centre: vec2f, reach: vec2f) -> vec4f { return centre.xyxy + vec4f(-reach, reach); }

fn is_on_screen(box_px: vec4f) -> bool {
    return all(box_px.zw > vec2f(0.0)) && all(box_px.xy < vec2f(vec2i(vec2u(band.width_px, band.frame_height_px))));
}

fn tiles_under(box_px: vec4f) -> vec4u {
    return cells_under(box_px / f32(TILE_PX), band.tiles_across, settings.tile_count / band.tiles_across);
}

// For the strips |normal . (point - centre)| <= width, in cells, widened to keep every cell that they touch.
fn strips_of(cells: vec4u, centre: vec2f, normal_x: vec3f, normal_y: vec3f, width: vec3f) -> Strips {
    let scale = reciprocal(max(width + (abs(normal_x) + abs(normal_y)) * HALF_CELL, vec3f(1e-20)));
    let per_x = normal_x * scale;
    let per_y = normal_y * scale;
    let first = vec4f(vec4i(cells)) + 0.5 - centre.xyxy;
    return Strips(per_x, per_y, per_x * first.x + per_y * first.y);
}

fn footprint_of(entry: u32, grid: u32, across: u32, cells: vec4u, strips: Strips, is_seen: bool) -> Footprint {
    let size = select(vec2u(0u), cells.zw - cells.xy + 1u, is_seen);
    return Footprint(strips, entry, grid + cells.y * across + cells.x, size, false);
}
