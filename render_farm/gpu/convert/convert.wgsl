// Turns a band's light into codes, a tile and four pixels at a time. Twin: tests/delivery/twin.py.
// Reads the band or `canvas_copy`, `curves` and `repainted`. Writes `codes`, what tiles.wgsl binds, and `chroma_sums`.

@group(1) @binding(5) var<storage, read_write> codes: array<vec4u>;
@group(1) @binding(6) var<storage, read_write> chroma_sums: array<i32>;
// A bit for each tile of the frame, set if a cached layer may have changed there since the last conversion.
@group(1) @binding(7) var<storage, read> repainted: array<u32>;
@group(1) @binding(8) var canvas_copy: texture_storage_2d<rgba32uint, read>;

struct Coded { first: vec4i, second: vec4i, third: vec4i, alpha: vec4i, level: vec4u }

// The R2 sequence (Roberts, 2018) over the frame: even, and free of low frequencies. Always inside (0, 1).
fn dither(x: vec4u, y: u32) -> vec4f {
    let turn = x * 0xc13fa9a9u + (y + band.top_px) * 0x91e10da5u + settings.dither_phase;
    return vec4f(vec4i((turn >> 24u) | 1u)) * 0x1p-8f;
}

fn copied(at: u32) -> vec4u { return textureLoad(canvas_copy, texel_place(at)); }

// The even and the odd pixels of a tile's row.
fn load_row(x: vec4u, y: u32) -> Pair {
    if !READS_COPY { return Pair(load_quad(x, y), load_quad(x + 1u, y)); }
    let at = ((min(y, band.height_px - 1u) + band.top_px) * band.width_px + x.x) / 2u;
    let a = copied(at);
    let b = copied(at + 1u);
    let c = copied(at + 2u);
    let d = copied(at + 3u);
    return Pair(unpack_quad(a.xy, b.xy, c.xy, d.xy), unpack_quad(a.zw, b.zw, c.zw, d.zw));
}

fn convert(loaded: Quad, x: vec4u, y: u32) -> Coded {
    var q = in_primaries(loaded);
    if STAYS_LINEAR {
        return Coded(vec4i(to_half(q.r)), vec4i(to_half(q.g)), vec4i(to_half(q.b)), vec4i(to_half(q.a)), vec4u());
    }
    // Paint is coded by its straight colour, or its edges would be lighter than it is. Light beyond what the coverage
    // could hold is coded as it looks over black. `weight` goes from the one to the other.
    var weight = ONE;
    var is_paint = vec4<bool>();
    if HAS_ALPHA {
        let coverage = saturate(q.a) * f32(settings.has_paint);
        let held = coverage * BRIGHTEST_PAINT / max(largest(q), 1e-12);
        is_paint = held >= 1.0;
        weight = max(select(mix(ONE, coverage, held), coverage, is_paint), 1e-9);
        q = tinted(q, select(reciprocal(weight), ONE, weight == 1.0));
    }
    q = rolled_off(q);
    let half = vec4f(0.5);
    let inside = (x < vec4u(band.width_px)) & vec4<bool>(y < band.height_px);
    let peak = select(largest(q), largest(q) * weight, HAS_ALPHA);
    let level = select(vec4u(), vec4u(whole(peak * LEVEL_SCALE, half)), inside);
    if HAS_LUMINANCE_GAIN {
        q = tinted(q, look_up(2u, weigh(q, LUMINANCE)));
        // Bright saturated colours leave the signal's range here. Dimming them keeps the hue that a clip would shift.
        q = tinted(q, reciprocal(max(largest(q), vec4f(1.0))));
    }
    q = Quad(look_up(0u, q.r), look_up(0u, q.g), look_up(0u, q.b), q.a);
    var alpha = vec4i();
    if HAS_ALPHA {
        // Straight colour cannot pass 1, so light with no coverage needs alpha raised to carry it.
        let carrying = -whole(largest(q) * weight * -ALPHA_CODE, vec4f(0x1p-6f));
        alpha = max(whole(saturate(q.a) * ALPHA_CODE, half), select(carrying, vec4i(), is_paint));
        q = hold(tinted(q, select(weight * ALPHA_CODE / vec4f(max(alpha, vec4i(1))), ONE, is_paint)), 1.0);
    }
    let rounding = select(half, dither(x, y), DITHERS);
    // Chroma that chroma.wgsl will round is only cut off here, so that a flat patch is not rounded twice.
    let chroma_rounding = select(half, vec4f(), SUBSAMPLES);
    return Coded(
        whole(weigh(q, TO_CODES[0]), rounding) + i32(ZERO_CODES.x),
        whole(weigh(q, TO_CODES[1]), chroma_rounding) + i32(ZERO_CODES.y),
        whole(weigh(q, TO_CODES[2]), chroma_rounding) + i32(ZERO_CODES.z),
        alpha,
        level,
    );
}

fn pair(low: vec4i, high: vec4i) -> vec4i { return low + (high << 16u); }

fn store_chroma_row(tile: u32, row: u32, sums: vec4i, spill: i32) {
    let at = (tile * SUMS_ACROSS + row) * SUMS_ACROSS;
    chroma_sums[at] = sums.x;
    chroma_sums[at + 1u] = sums.y;
    chroma_sums[at + 2u] = sums.z;
    chroma_sums[at + 3u] = sums.w;
    chroma_sums[at + 4u] = spill;
}

fn wants(tile: u32) -> bool {
    let own = in_frame(tile);
    let before = history[own];
    let now = select(0u, LIT | (stamps[tile] & 1u) * ONLY_CACHED, is_lit(tile));
    let is_kept = (before & now & ONLY_CACHED) != 0u && (repainted[own / 32u] >> (own % 32u) & 1u) == 0u;
    // A tile that has gone blank has stale codes.
    let is_wanted = ((before | now) & LIT) != 0u && !is_kept;
    history[own] = now | select(0u, CONVERTED, is_wanted);
    return is_wanted;
}

fn run(tile: u32) {
    let frame_tile = in_frame(tile);
    let corner = tile_corner(tile);
    let x = corner.x + vec4u(0u, 2u, 4u, 6u);
    var peak = vec4u();
    var total = vec4u();
    var sums = vec4i();
    var spill = 0;
    for (var row = 0u; ; row++) {
        let y = corner.y + row;
        let loaded = load_row(x, y);
        let even = convert(loaded.left, x, y);
        let odd = convert(loaded.right, x + 1u, y);
        peak = max(peak, max(even.level, odd.level));
        total += even.level + odd.level;
        let at = (y * settings.row_codes + corner.x) / 8u;
        codes[at] = vec4u(pair(even.first, odd.first));
        if SUBSAMPLES {
            // [1 2 1] about each even column. Cb and Cr share a word, which sums of integers allow.
            let centre = pair(even.second, even.third);
            let right = pair(odd.second, odd.third);
            let across = vec4i(select(0, centre.x, corner.x == 0u), right.xyz) + 2 * centre + right;
            let is_odd = (row & 1u) == 1u;
            var weight = 2;
            if CHROMA_ON_TOP { weight = select(2, 1, is_odd) + i32(y + band.top_px == 0u); }
            sums += weight * across;
            spill += weight * right.w;
            if is_odd {
                store_chroma_row(frame_tile, row / 2u, sums, spill);
                sums = i32(CHROMA_ON_TOP) * across;
                spill = i32(CHROMA_ON_TOP) * right.w;
            }
        } else {
            let plane = settings.plane_codes / 8u;
            codes[at + plane] = vec4u(pair(even.second, odd.second));
            codes[at + 2u * plane] = vec4u(pair(even.third, odd.third));
            if HAS_ALPHA { codes[at + 3u * plane] = vec4u(pair(even.alpha, odd.alpha)); }
        }
        if row == TILE_PX - 1u { break; }
    }
    if SUBSAMPLES { store_chroma_row(frame_tile, 4u, sums, spill); }

    let own = TileLevels(max(max(peak.x, peak.y), max(peak.z, peak.w)), total.x + total.y + total.z + total.w);
    tile_levels[frame_tile] = own;
    add_to_levels(own);
    if frame_tile % COUNTED_TILES == 0u { atomicAdd(&levels[3], COUNTED_TILES); }
}
