// Marks the listed tiles of the band as holding a cached layer in this frame. Writes `stamps`.

struct Tiles { count: u32, items: array<u32> }

@group(1) @binding(0) var<storage, read> tiles: Tiles;

fn run(index: u32) {
    if index >= tiles.count { return; }
    let tile = tiles.items[index];
    if !is_lit(tile) { stamps[tile] = band.stamp + 1u; }
}
