// Where points add their light. `sums` holds a mark for each tile of the band, and then three words for each pixel,
// with a border of one pixel. A word whose top bit is set has overflowed, and counts as just that bit.

const OVERFLOWED = 0x80000000u;

fn row_words() -> u32 { return 3u * (band.width_px + 2u); }

// Of a pixel counted from the border's corner.
fn first_word(pixel: vec2u) -> u32 { return tile_count() + pixel.y * row_words() + 3u * pixel.x; }
