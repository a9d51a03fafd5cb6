// One invocation ROWS rows of four samples of a tile: lays its sprites over them, nearest first if sorted.
//
// A sample is a pixel, unless IS_COARSE: then every sprite in the tile is smooth, and 4x4 samples that reach from its
// first pixel to its last stand for all 64. In a sprite's own frame, u runs along it and v across, each from -1 to 1.

@group(1) @binding(6) var<storage, read> work: array<u32>;
@group(1) @binding(8) var sprites: texture_storage_2d<rgba32uint, read>;
@group(1) @binding(9) var<storage, read> depths: array<vec2u>;
// For the points that come after: how much of each pixel is hidden, and at what depth, as two float16s.
@group(1) @binding(10) var<storage, read_write> veils: array<u32>;

const SAMPLES = vec4f(0.5) + vec4f(0.0, 1.0, 2.0, 3.0) * select(1.0, 7.0 / 3.0, IS_COARSE);
const MAX_STEPS = vec4i(0x1fffffff);
const MOST_ADDED = 0x1.6p30f;  // So that adding a sprite to MAX_STEPS cannot overflow.
const LEAST_CLEAR = 0x1p-13f;
const BLOCKS_PER_TILE = select(16u / ROWS, 1u, IS_COARSE);

// What a sprite gives four samples: light in steps of Rec.2020, and how much it hides.
struct Shaded { steps: Four, alpha: vec4f }

// Light is in integer steps, so that unsorted sprites sum the same in any order. `clear` is the share of what lies
// behind that still shows, and `hidden_m` the sum of each depth times what was hidden there.
// A solid lies at `near` for `near_share` of a pixel, and at `far` for the rest.
struct Row {
    red: vec4i, green: vec4i, blue: vec4i, clear: vec4f, hidden_m: vec4f, near: vec4f, far: vec4f, near_share: vec4f,
}

fn sprite_vector(index: u32, part: u32) -> vec4f {
    return bitcast<vec4f>(textureLoad(sprites, vec2u(8u * index % TEXELS_ACROSS + part, 8u * index / TEXELS_ACROSS)));
}

// In the order of `SPRITE` in layouts.py.
fn load_sprite(index: u32) -> Sprite {
    let a = sprite_vector(index, 0u);
    let b = sprite_vector(index, 1u);
    let c = sprite_vector(index, 2u);
    let d = sprite_vector(index, 3u);
    return Sprite(
        a.xy, a.zw, b.xy, b.z, b.w, c.xyz, c.w, d.xy, d.z, d.w,
        sprite_vector(index, 4u), sprite_vector(index, 5u), sprite_vector(index, 6u), sprite_vector(index, 7u),
    );
}

fn depth_at(pixel: vec2u) -> vec2u {
    return depths[pixel_index(min(pixel, vec2u(band.width_px, band.height_px) - 1u))];
}

fn begin_row(verdict: u32, corner: vec2u, row: u32) -> Row {
    var own = Row(vec4i(), vec4i(), vec4i(), vec4f(1.0), vec4f(), vec4f(FAR_M), vec4f(FAR_M), vec4f(0.0));
    if HAS_BODIES && !IS_COARSE && verdict >= MIXED {
        let pixel = to_band(corner) + vec2u(0u, row);
        let left = vec4u(depth_at(pixel), depth_at(pixel + vec2u(1u, 0u)));
        let right = vec4u(depth_at(pixel + vec2u(2u, 0u)), depth_at(pixel + vec2u(3u, 0u)));
        let far = vec4u(left.yw, right.yw);
        own.near = bitcast<vec4f>(vec4u(left.xz, right.xz));
        own.far = bitcast<vec4f>(far);
        own.near_share = vec4f(vec4i(far & 15u)) * 0.125;
    } else if HAS_BODIES && verdict >= PLAIN {
        let at = vec2f(vec2i(corner));
        let surface = verdict - select(PLAIN, MIXED, verdict >= MIXED);
        let rays = rays_through(Square(SAMPLES + at.x, vec4f(at.y + SAMPLES[row])));
        own.far = reciprocal(face_nearness(load_solid(surface), surface, rays));
    }
    return own;
}

fn shaded(sprite: Sprite, u: vec4f, v: vec4f) -> Shaded {
    let shading = u32(i32(sprite.shading));
    var own = Shaded();
    if HAS_SOFT && shading == SOFT { own = shade_soft(sprite, u, v); }
    if HAS_FLAKE && shading == FLAKE { own = shade_flake(sprite, u, v); }
    if HAS_SMOKE && shading == SMOKE { own = shade_smoke(sprite, u, v); }
    if HAS_FLAME && shading == FLAME { own = shade_flame(sprite, u, v); }
    return own;
}

fn with_steps(sum: vec4i, steps: vec4f) -> vec4i { return min(sum + vec4i(min(steps + 0.5, MOST_ADDED)), MAX_STEPS); }

// A sprite `stands_for` those that thinning left out.
fn with_sprite(row: Row, sprite: Sprite, stands_for: f32, x: vec4f, row_y: f32) -> Row {
    let y = row_y - sprite.centre_px.y;
    let u = x * sprite.along_per_px.x + y * sprite.along_per_px.y;
    let own = shaded(sprite, u, x * sprite.across_per_px.x + y * sprite.across_per_px.y);
    var share = vec4f(1.0);
    if HAS_BODIES {
        // A sprite has thickness, so it sinks into a solid softly.
        let depth = u * sprite.depth_along + sprite.depth;
        share = saturate((row.far - depth) * sprite.per_thickness + 0.5);
        if !IS_COARSE { share = mix(share, saturate((row.near - depth) * sprite.per_thickness + 0.5), row.near_share); }
    }
    if HAS_THINNING { share *= min(vec4f(stands_for), max(reciprocal(max(own.alpha, 1e-6)), 1.0)); }
    var next = row;
    if IS_SORTED {
        share *= row.clear;
        let hidden = share * own.alpha;
        next.clear = select(row.clear - hidden, 0.0, row.clear - hidden < LEAST_CLEAR);
        if KEEPS_VEIL { next.hidden_m += hidden * sprite.depth; }
    }
    next.red = with_steps(row.red, own.steps.x * share);
    next.green = with_steps(row.green, own.steps.y * share);
    next.blue = with_steps(row.blue, own.steps.z * share);
    return next;
}

struct Finished { light: Quad, hidden_m: vec4f }

fn finished(row: Row) -> Finished {
    let steps = Four(vec4f(row.red), vec4f(row.green), vec4f(row.blue));
    return Finished(to_light(steps, 1.0 - row.clear, settings.burn), row.hidden_m);
}

fn store(row: Finished, first: vec2u) {
    lay_light(row.light, first, true);
    if !KEEPS_VEIL || !in_band(first) { return; }
    let words = to_half(row.light.a) | to_half(row.hidden_m / max(row.light.a, 1e-6)) << 16u;
    let at = pixel_index(first) + min(vec4u(0u, 1u, 2u, 3u), band.width_px - 1u - first.x);
    veils[at.w] = words.w;
    veils[at.z] = words.z;
    veils[at.y] = words.y;
    veils[at.x] = words.x;
}

fn between(upper: Finished, lower: Finished, share: f32) -> Finished {
    let a = upper.light;
    let b = lower.light;
    let light = Quad(mix(a.r, b.r, share), mix(a.g, b.g, share), mix(a.b, b.b, share), mix(a.a, b.a, share));
    return Finished(light, mix(upper.hidden_m, lower.hidden_m, share));
}

// The left or the right four pixels of a row of four samples.
fn spread(samples: vec4f, is_right: bool) -> vec4f {
    let shares = select(vec4f(0.0, 3.0, 6.0, 2.0) / 7.0, vec4f(5.0, 1.0, 4.0, 7.0) / 7.0, is_right);
    return mix(select(samples.xxxy, samples.yzzz, is_right), select(samples.yyyz, samples.zwww, is_right), shares);
}

fn spread_row(row: Finished, is_right: bool) -> Finished {
    let q = row.light;
    let light = Quad(spread(q.r, is_right), spread(q.g, is_right), spread(q.b, is_right), spread(q.a, is_right));
    return Finished(light, spread(row.hidden_m, is_right));
}

fn work_on(taken: u32) {
    let kind = select(SPRITE_TILES, COARSE_TILES, IS_COARSE);
    if taken / BLOCKS_PER_TILE >= select(settings.tile_counts.w, settings.coarse_tile_count, IS_COARSE) { return; }
    let tile = work[kind * settings.tile_count + taken / BLOCKS_PER_TILE];
    let list = cell_of(cells[settings.tile_count + tile]);
    if !is_in_band(tile) { return; }
    let block = taken % BLOCKS_PER_TILE;
    let corner = tile_corner(tile) + vec2u((block & 1u) * 4u, block / 2u * ROWS);
    let columns = SAMPLES + f32(i32(corner.x));
    let rows = SAMPLES + f32(i32(corner.y));

    let verdict = cells[tile].w;
    var row0 = begin_row(verdict, corner, 0u);
    var row1 = row0;
    var row2 = row0;
    var row3 = row0;
    if ROWS == 4u {
        row1 = begin_row(verdict, corner, 1u);
        row2 = begin_row(verdict, corner, 2u);
        row3 = begin_row(verdict, corner, 3u);
    }
    for (var at = list.first;; at++) {
        let index = entries[at] & settings.sprite_mask;
        let sprite = load_sprite(index);
        let stride = select(1u, stride_of(list.count, MOST_IN_TILE), index >= settings.first_thinned_sprite);
        let stands_for = f32(i32(stride));
        let x = columns - sprite.centre_px.x;
        row0 = with_sprite(row0, sprite, stands_for, x, rows.x);
        if ROWS == 4u {
            row1 = with_sprite(row1, sprite, stands_for, x, rows.y);
            row2 = with_sprite(row2, sprite, stands_for, x, rows.z);
            row3 = with_sprite(row3, sprite, stands_for, x, rows.w);
        }
        var clear = row0.clear;
        if ROWS == 4u { clear = max(max(clear, row1.clear), max(row2.clear, row3.clear)); }
        if at + 1u == list.end || (IS_SORTED && most4(clear) == 0.0) { break; }
    }

    // A loop that rotates the rows keeps the code small, and needs no array.
    var upper = finished(row0);
    var second = finished(row1);
    var third = finished(row2);
    var fourth = finished(row3);
    for (var y = 0u;; y++) {
        let pixel = to_band(corner) + vec2u(0u, y);
        if IS_COARSE {
            let row = between(upper, second, f32(i32(3u * y - min(3u * y / 7u, 2u) * 7u)) / 7.0);
            store(spread_row(row, false), pixel);
            store(spread_row(row, true), pixel + vec2u(4u, 0u));
        } else {
            store(upper, pixel);
        }
        if y + 1u == select(ROWS, TILE_PX, IS_COARSE) { break; }
        if !IS_COARSE || y == 2u || y == 4u {
            upper = second;
            second = third;
            third = fourth;
        }
    }
}
