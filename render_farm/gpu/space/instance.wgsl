// Reads the one list of instances, meshes first, and writes the footprints by which they are binned.

@group(1) @binding(1) var<storage, read> instances: array<StoredInstance>;
@group(1) @binding(2) var<storage, read> styles: array<Style>;
@group(1) @binding(4) var<storage, read_write> footprints: array<StoredFootprint>;

// See `INSTANCE` in particles/layouts.py for `tail` and `head`.
struct Instance {
    style: Style,
    position: vec3f,
    reach: vec3f,
    size: f32,
    albedo: vec3f,
    emitted: vec3f,
    opacity: f32,
    angle: f32,
    life: f32,
    variant: f32,
    tail: f32,
    head: f32,
}

fn read_instance(index: u32) -> Instance {
    let stored = instances[index];
    let look = look_at(stored.style, stored.life);
    return Instance(
        styles[stored.style],
        held_near(stored.position - settings.eye.xyz),
        held_near(stored.reach),
        min(stored.size * look.size, 1e4),
        look.albedo * stored.tint,
        look.emitted * stored.tint,
        look.opacity,
        stored.angle,
        stored.life,
        stored.variant,
        stored.tail,
        stored.head,
    );
}

// The cells that a box of (left, top, right, bottom) touches, held to a grid.
fn cells_under(box: vec4f, across: u32, down: u32) -> vec4u {
    let x = cell_along(box, across - 1u);
    let y = cell_along(box, down - 1u);
    return vec4u(x.x, y.y, x.z, y.w);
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
    return Footprint(strips, entry, grid + cells.y * across + cells.x, size, false, false);
}
