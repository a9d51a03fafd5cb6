// One invocation a tile of the band: stamps it if the layer draws there, having filled it if nothing else will.

@group(1) @binding(1) var<storage, read> cells: array<vec4u>;

fn work_on(tile: u32) {
    if tile >= tile_count() { return; }
    let frame_tile = tile + first_tile_of_band();
    let is_empty = cells[frame_tile].w == EMPTY;
    let has_sprites = cells[settings.tile_count + frame_tile].x > 0u;
    if !IS_OPAQUE && is_empty && !has_sprites { return; }
    let is_filled = select(is_lit(tile), !is_empty, IS_OPAQUE);
    stamps[tile] = band.stamp;
    if is_filled { return; }
    let fill = select(band.blank, pack_pixel(settings.background), IS_OPAQUE);
    let corner = tile_corner(tile);
    let end = min(corner + TILE_PX, vec2u(band.width_px, band.height_px));
    for (var y = corner.y;; y++) {
        for (var x = corner.x;; x++) {
            pixels[pixel_index(vec2u(x, y))] = fill;
            if x + 1u == end.x { break; }
        }
        if y + 1u == end.y { break; }
    }
}
