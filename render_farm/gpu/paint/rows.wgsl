// Runs `fn draw_row(start: vec2u, count: u32, is_drawn: bool)` on each row of pixels in the listed tiles of the band.
// `stamp.wgsl` must follow.

struct Tiles { count: u32, items: array<u32> }

@group(1) @binding(1) var<storage, read> tiles: Tiles;

fn canvas_at(index: u32, is_drawn: bool) -> vec4f { return unpack_pixel(select(band.blank, pixels[index], is_drawn)); }

fn run(invocation: u32) {
    let index = invocation / TILE_PX;
    if index >= tiles.count { return; }
    let tile = tiles.items[index];
    let start = tile_corner(tile) + vec2u(0u, invocation % TILE_PX);
    if in_band(start) { draw_row(start, min(TILE_PX, band.width_px - start.x), is_lit(tile)); }
}
