// Adds the points' light to the tiles that have any, and leaves their sums at zero for the next time.

@group(1) @binding(0) var<uniform> uploaded: Settings;
@group(1) @binding(1) var<storage, read_write> sums: array<u32>;

// A tap marks the tile of its top left pixel.
fn wants(tile: u32) -> bool {
    let left = u32(tile % band.tiles_across > 0u);
    let above = select(tile, tile - band.tiles_across, tile >= band.tiles_across);
    return (sums[tile] | sums[tile - left] | sums[above] | sums[above - left]) != 0u;
}

fn take_sums(words: vec4u) -> vec4f {
    let steps = min(vec4u(sums[words.x], sums[words.y], sums[words.z], sums[words.w]), OVERFLOWED - 1u);
    sums[words.x] = 0u;
    sums[words.y] = 0u;
    sums[words.z] = 0u;
    sums[words.w] = 0u;
    return vec4f(vec4i(steps));
}

fn run(tile: u32) {
    let burn = uploaded.burn;
    let was_lit = is_lit(tile);
    stamps[tile] = band.stamp;
    for (var part = 0u; ; part++) {
        let first = tile_corner(tile) + vec2u(part % 2u * 4u, part / 2u);
        if in_band(first) {
            let words = first_word(first + 1u) + 3u * min(vec4u(0u, 1u, 2u, 3u), band.width_px - 1u - first.x);
            let steps = Four(take_sums(words), take_sums(words + 1u), take_sums(words + 2u));
            lay_light(to_light(steps, vec4f(0.0), burn), first, was_lit);
        }
        if part == 2u * TILE_PX - 1u { break; }
    }
}
