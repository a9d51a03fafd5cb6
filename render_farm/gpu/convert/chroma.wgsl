// Finishes 4:2:0 chroma. A tile's filter reaches one pixel left and up, so convert.wgsl left each tile 5x5 sums: its
// own 4x4, and what it spills right and down. Reads `history` and `chroma_sums`; writes `codes`.

@group(1) @binding(4) var<storage, read_write> codes: array<vec2u>;
@group(1) @binding(5) var<storage, read> chroma_sums: array<i32>;

fn row_sums(tile: u32, row: u32, has_left: bool) -> vec4i {
    let at = (tile * SUMS_ACROSS + row) * SUMS_ACROSS;
    var sums = vec4i(chroma_sums[at], chroma_sums[at + 1u], chroma_sums[at + 2u], chroma_sums[at + 3u]);
    if has_left { sums.x += chroma_sums[at + 4u - SUMS_ACROSS * SUMS_ACROSS]; }
    return sums;
}

fn pack_codes(sums: vec4i) -> vec2u {
    let rounded = vec4u((sums + i32(1u << (SUM_SHIFT - 1u))) >> SUM_SHIFT) + NEUTRAL_CODE;
    return rounded.xz | (rounded.yw << 16u);
}

fn tile_above(own: u32) -> u32 { return select(own - band.tiles_across, own, own < band.tiles_across); }

fn wants(tile: u32) -> bool {
    let own = in_frame(tile);
    let above = tile_above(own);
    let left = u32(tile % band.tiles_across != 0u);
    return ((history[own] | history[own - left] | history[above] | history[above - left]) & CONVERTED) != 0u;
}

fn run(tile: u32) {
    let own = in_frame(tile);
    let above = tile_above(own);
    let corner = tile_corner(tile);
    var spilt = vec4i();
    if above != own { spilt = row_sums(above, 4u, corner.x != 0u); }
    for (var row = 0u; ; row++) {
        let sums = row_sums(own, row, corner.x != 0u) + spilt;
        spilt = vec4i();
        let cb = (sums << 16u) >> 16u;
        let at = ((corner.y + 2u * row) * settings.row_codes + settings.plane_codes + corner.x / 2u) / 4u;
        codes[at] = pack_codes(cb);
        codes[at + settings.row_codes / 4u] = pack_codes((sums - cb) >> 16u);
        if row == 3u { break; }
    }
}
