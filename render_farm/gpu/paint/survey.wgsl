// Notes what each listed tile of the band holds in a layer cache: SHOWS if a pixel is not clear, and LETS_THROUGH if
// one is not opaque. Adds those bits to `findings`.

struct Tiles { count: u32, items: array<u32> }

@group(1) @binding(0) var<storage, read> tiles: Tiles;
@group(1) @binding(1) var<storage, read> cache: array<vec2u>;
@group(1) @binding(2) var<storage, read_write> findings: array<atomic<u32>>;

const HALF_ONE = 0x3c00u;

fn run(invocation: u32) {
    let index = invocation / TILE_PX;
    if index >= tiles.count { return; }
    let tile = tiles.items[index];
    let start = tile_corner(tile) + vec2u(0u, invocation % TILE_PX);
    var found = 0u;
    for (var pixel = start; pixel.x < start.x + TILE_PX && in_band(pixel); pixel.x++) {
        let words = cache[pixel_index(pixel)];
        found |= select(0u, SHOWS, (words.x | words.y) != 0u) | select(0u, LETS_THROUGH, words.y >> 16u != HALF_ONE);
    }
    atomicOr(&findings[tile], found);
}
