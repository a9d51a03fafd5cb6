// One invocation a plain tile: lights its corners, and fills it from them. Only the grid is worked out at each pixel.

@group(1) @binding(6) var<storage, read> work: array<u32>;

const LEFT_HALF = vec4f(0.5, 1.5, 2.5, 3.5) / f32(TILE_PX);
const RIGHT_HALF = LEFT_HALF + 0.5;

// A value along one row, as (at the left edge, change to the right edge), from its value at the corners.
fn row_of(corners: vec4f, down: f32) -> vec2f {
    let left = mix(corners.x, corners.z, down);
    return vec2f(left, mix(corners.y, corners.w, down) - left);
}

fn across(corners: vec4f, down: f32, columns: vec4f) -> vec4f {
    let row = row_of(corners, down);
    return columns * row.y + row.x;
}

struct Tile { on_line: Four, off_line: Four, u: Lines, v: Lines }

fn channel(on_line: vec4f, off_line: vec4f, clear: vec4f, down: f32, columns: vec4f) -> vec4u {
    return to_half(across(on_line, down, columns) + across(off_line - on_line, down, columns) * clear);
}

fn store_four(tile: Tile, first: vec2u, down: f32, columns: vec4f) {
    let clear = clear_of(tile.u, across(tile.u.place, down, columns))
        * clear_of(tile.v, across(tile.v.place, down, columns));
    let red = channel(tile.on_line.x, tile.off_line.x, clear, down, columns);
    let green = channel(tile.on_line.y, tile.off_line.y, clear, down, columns);
    let low = red | green << 16u;
    let high = channel(tile.on_line.z, tile.off_line.z, clear, down, columns) | 0x3c000000u;
    let at = pixel_index(first);
    if first.x < band.width_px { pixels[at] = vec2u(low.x, high.x); }
    if first.x + 1u < band.width_px { pixels[at + 1u] = vec2u(low.y, high.y); }
    if first.x + 2u < band.width_px { pixels[at + 2u] = vec2u(low.z, high.z); }
    if first.x + 3u < band.width_px { pixels[at + 3u] = vec2u(low.w, high.w); }
}

fn work_on(taken: u32) {
    if taken >= settings.tile_counts[PLAIN_TILES] { return; }
    let frame_tile = work[PLAIN_TILES * settings.tile_count + taken];
    if !is_in_band(frame_tile) { return; }
    let surface = cells[frame_tile].w - PLAIN;
    let solid = load_solid(surface);
    let rays = rays_through(square_at(tile_corner(frame_tile), 0.0, f32(TILE_PX)));
    let depth = reciprocal(face_nearness(solid, surface, rays));
    let points = times(rays, depth);
    let lit = shade(surface, normals_at(solid, surface, points), points, vec4f(1.0));
    let tile = Tile(
        colour_of(lit, vec4f(0.0), depth),
        colour_of(lit, vec4f(1.0), depth),
        lines_along(solid, surface, 1u, rays, depth, vec4f(0.25)),
        lines_along(solid, surface, 2u, rays, depth, vec4f(0.25)),
    );

    let corner = to_band(tile_corner(frame_tile));
    for (var row = 0u;; row++) {
        let down = f32(i32(2u * row + 1u)) * (0.5 / f32(TILE_PX));
        store_four(tile, corner + vec2u(0u, row), down, LEFT_HALF);
        store_four(tile, corner + vec2u(4u, row), down, RIGHT_HALF);
        if row + 1u == min(TILE_PX, band.height_px - corner.y) { break; }
    }
}
