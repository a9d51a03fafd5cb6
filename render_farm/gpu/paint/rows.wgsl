// Runs `fn draw_row(start: vec2u, count: u32, is_drawn: bool)` on each row of pixels in the listed tiles of the band.
// `stamp.wgsl` must follow.

struct Tiles { count: u32, items: array<u32> }

@group(1) @binding(1) var<storage, read> tiles: Tiles;

// A software adapter pays for each lane that loads, so only pixels that show through are read.
fn canvas_at(index: u32, is_wanted: bool) -> vec4f {
    var words = band.blank;
    if is_wanted { words = pixels[index]; }
    return unpack_pixel(words);
}

// Invocations past the list's end or the band's edge run too, with a `count` of 0: under any branch, llvmpipe would
// load each uniform lane by lane.
fn run(invocation: u32) {
    let index = invocation / TILE_PX;
    let tile = tiles.items[min(index, tiles.count - 1u)];
    let start = tile_corner(tile) + vec2u(0u, invocation % TILE_PX);
    let count = select(0u, min(TILE_PX, band.width_px - start.x), (index < tiles.count) & (start.y < band.height_px));
    draw_row(vec2u(start.x, min(start.y, band.height_px - 1u)), count, is_lit(tile));
}
