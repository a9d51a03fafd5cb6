// Ends a frame: blanks the tiles that an earlier frame lit and this one did not. Reads and writes the band.

fn wants(tile: u32) -> bool { return stamps[tile] != 0u && !is_lit(tile); }

fn run(tile: u32) {
    stamps[tile] = 0u;
    let corner = tile_corner(tile);
    for (var step = 0u; step < TILE_PX * TILE_PX; step++) {
        let pixel = corner + vec2u(step % TILE_PX, step / TILE_PX);
        if in_band(pixel) { pixels[pixel_index(pixel)] = band.blank; }
    }
}
