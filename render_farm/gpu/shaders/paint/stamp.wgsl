// Marks the listed tiles of the band as drawn in this frame. Writes `stamps`.

struct Tiles { count: u32, items: array<u32> }

@group(1) @binding(0) var<storage, read> tiles: Tiles;

fn run(index: u32) {
    if index < tiles.count { stamps[tiles.items[index]] = band.stamp; }
}
