// Counts the light of tiles that convert.wgsl left as they were. Reads `history` and `tile_levels`; adds to `levels`.

fn wants(tile: u32) -> bool { return history[in_frame(tile)] == (LIT | ONLY_CACHED); }

fn run(tile: u32) { add_to_levels(tile_levels[in_frame(tile)]); }
