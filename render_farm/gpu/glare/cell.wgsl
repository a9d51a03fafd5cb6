// Glare is worked out at the corners (nodes) of square cells, which fit a whole number of times into a tile.

// How far across its cell a pixel's centre is.
fn into_cell(pixel: u32) -> f32 { return f32(i32(2u * pixel + 1u)) * (0.5 / f32(CELL_PX)); }
