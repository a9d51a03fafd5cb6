// Marks every tile of the band as drawn: glare reaches them all.

fn run(tile: u32) { if tile < tile_count() { stamps[tile] = band.stamp; } }
