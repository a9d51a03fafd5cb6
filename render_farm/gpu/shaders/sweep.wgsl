// Ends a frame: blanks the tiles that an earlier frame lit and this one did not. Reads and writes the band.

@compute @workgroup_size(GROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let tile = flat_group(group, groups) * GROUP + lane;
    if tile >= tile_count() { return; }
    let stamp = stamps[tile];
    if stamp == 0u || stamp == band.stamp { return; }
    stamps[tile] = 0u;
    let corner = tile_corner(tile);
    let end = min(corner + TILE_PX, vec2u(band.width_px, band.height_px));
    for (var y = corner.y; y < end.y; y++) {
        for (var x = corner.x; x < end.x; x++) {
            pixels[pixel_index(vec2u(x, y))] = band.blank;
        }
    }
}
