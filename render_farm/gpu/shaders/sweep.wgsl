// Ends a frame: blanks the tiles that an earlier frame lit and this one did not. Reads and writes the band.
// An invocation looks at TILES_EACH tiles, since a software adapter runs the blanking code even where it is not taken.

@compute @workgroup_size(GROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let first = flat_group(group, groups) * GROUP * TILES_EACH + lane;
    var stale = 0u;
    for (var step = 0u; step < TILES_EACH && first + step * GROUP < tile_count(); step++) {
        let stamp = stamps[first + step * GROUP];
        stale |= select(0u, 1u << step, stamp != 0u && stamp != band.stamp);
    }
    for (; stale != 0u; stale &= stale - 1u) {
        let tile = first + firstTrailingBit(stale) * GROUP;
        stamps[tile] = 0u;
        let corner = tile_corner(tile);
        for (var step = 0u; step < TILE_PX * TILE_PX; step++) {
            let pixel = corner + vec2u(step % TILE_PX, step / TILE_PX);
            if in_band(pixel) { pixels[pixel_index(pixel)] = band.blank; }
        }
    }
}
