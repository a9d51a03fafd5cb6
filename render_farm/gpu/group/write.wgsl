// Writes the listed tiles of a `SparseImage`, with `fn texel_at(pixel: vec2i) -> vec4u`.

struct Tiles { count: u32, items: array<u32> }

@group(1) @binding(0) var<uniform> uploaded: Settings;
@group(1) @binding(1) var<storage, read> tiles: Tiles;
@group(1) @binding(2) var image: texture_storage_2d<rgba32uint, write>;

// A copy, since under any branch llvmpipe loads a uniform lane by lane.
var<private> own: Settings;

// A tile is its column, its row << 12, and a top bit if it is only to be cleared.
fn run(invocation: u32) {
    own = uploaded;
    // Invocations past the list's end repeat its last tile.
    let tile = tiles.items[min(invocation / TILE_PX, tiles.count - 1u)];
    var texel = vec2i(vec2u(tile & 0xfffu, (tile >> 12u) & 0xfffu) * TILE_PX + vec2u(0u, invocation % TILE_PX));
    loop {
        textureStore(image, texel, select(texel_at(texel + own.window.xy), vec4u(0u), tile >= 0x80000000u));
        texel.x += 1;
        if texel.x % i32(TILE_PX) == 0 { break; }
    }
}
