// One invocation ROWS rows of four pixels of a tile: lays its sprites over them, nearest first if sorted.
//
// In a sprite's own frame, u runs along it and v across it, each from -1 to 1.

@group(1) @binding(6) var<storage, read> work: array<u32>;
@group(1) @binding(8) var<storage, read> sprites: array<array<vec4f, 6>>;
@group(1) @binding(9) var<storage, read> depths: array<vec2u>;
@group(1) @binding(10) var<storage, read> noise: array<u32>;

const COLUMNS = vec4f(0.5, 1.5, 2.5, 3.5);
const MAX_STEPS = vec4i(0x1fffffff);
const TEXELS_PER_RADIUS = 0.17 * f32(NOISE_SIDE);
const MOST_BRIGHTNESS = 2.9;  // So that adding a sprite to MAX_STEPS cannot overflow.
const LEAST_CLEAR = 0x1p-13f;
const BLOCKS_PER_TILE = 16u / ROWS;

// Light is in integer steps of Rec.2020, so that unsorted sprites sum the same in any order. `clear` is the share of
// what lies behind that still shows. A solid lies at `near` for `near_share` of a pixel, and at `far` for the rest.
struct Row { red: vec4i, green: vec4i, blue: vec4i, clear: vec4f, near: vec4f, far: vec4f, near_share: vec4f }

// In the order of `SPRITE` in layouts.py.
fn load_sprite(index: u32) -> Sprite {
    let a = sprites[index][0];
    let b = sprites[index][1];
    let c = sprites[index][2];
    let d = sprites[index][3];
    let e = sprites[index][4];
    let f = sprites[index][5];
    return Sprite(a.xy, a.zw, b.xy, b.z, b.w, c.xyz, c.w, d.xy, d.z, d.w, e.xy, e.z, e.w, f.x, f.y, f.z, f.w);
}

fn depth_at(pixel: vec2u) -> vec2u {
    return depths[pixel_index(min(pixel, vec2u(band.width_px, band.height_px) - 1u))];
}

fn begin_row(verdict: u32, first: vec2u) -> Row {
    var row = Row(vec4i(), vec4i(), vec4i(), vec4f(1.0), vec4f(FAR_M), vec4f(FAR_M), vec4f(0.0));
    if HAS_BODIES && verdict >= MIXED {
        let pixel = to_band(first);
        let left = vec4u(depth_at(pixel), depth_at(pixel + vec2u(1u, 0u)));
        let right = vec4u(depth_at(pixel + vec2u(2u, 0u)), depth_at(pixel + vec2u(3u, 0u)));
        let far = vec4u(left.yw, right.yw);
        row.near = bitcast<vec4f>(vec4u(left.xz, right.xz));
        row.far = bitcast<vec4f>(far);
        row.near_share = vec4f(vec4i(far & 15u)) * 0.125;
    } else if HAS_BODIES && verdict >= PLAIN {
        let at = vec2f(vec2i(first));
        let rays = rays_through(Square(COLUMNS + at.x, vec4f(at.y + 0.5)));
        row.far = reciprocal(face_nearness(load_solid(verdict - PLAIN), verdict - PLAIN, rays));
    }
    return row;
}

// From 0 to 1. Each word of the table holds a texel and its three neighbours.
fn noise_at(x: vec4f, y: vec4f) -> vec4f {
    let whole_x = vec4u(vec4i(x * 256.0));
    let whole_y = vec4u(vec4i(y * 256.0));
    let at = (whole_y / 256u % NOISE_SIDE) * NOISE_SIDE + whole_x / 256u % NOISE_SIDE;
    let texels = vec4u(noise[at.x], noise[at.y], noise[at.z], noise[at.w]);
    let right = whole_x % 256u;
    let down = whole_y % 256u;
    // Both rows at once, one in each half of a word.
    let rows = (texels & 0xff00ffu) * (256u - right) + ((texels >> 8u) & 0xff00ffu) * right;
    let level = (rows & 0xffffu) * (256u - down) + (rows >> 16u) * down;
    return vec4f(vec4i(level)) * 0x1p-24f;
}

fn with_sprite(row: Row, sprite: Sprite, x: vec4f, row_y: f32) -> Row {
    let y = row_y - sprite.centre_px.y;
    let u = x * sprite.along_per_px.x + y * sprite.along_per_px.y;
    let v = x * sprite.across_per_px.x + y * sprite.across_per_px.y;
    var u2 = u * u;
    var fullness = vec4f(1.0);
    if HAS_RIBBONS {
        u2 *= sprite.roundness;
        fullness = saturate(u * sprite.fade_along + sprite.fade);
    }
    var inside = max(fullness - (u2 + v * v), 0.0);
    var brightness = vec4f(1.0);
    if IS_LIT { brightness = u * sprite.lit_side.x + 1.0 + v * sprite.lit_side.y; }
    if HAS_NOISE {
        let held_u = clamp(u, -1.0, vec4f(1.0));
        let held_v = clamp(v, -1.0, vec4f(1.0));
        let level = noise_at(
            held_u * TEXELS_PER_RADIUS + sprite.noise_at.x, held_v * TEXELS_PER_RADIUS + sprite.noise_at.y,
        );
        // Noise eats inwards from the rim, and where it is thick it also catches more of the light.
        let bitten = inside * (level * 0.9 + 0.75) - (1.0 - level) * 0.6;
        inside = saturate(mix(inside, bitten, sprite.noise));
        if IS_LIT {
            let relief = (abs(sprite.lit_side.x) + abs(sprite.lit_side.y)) * sprite.noise;
            brightness += (level - 0.6) * relief;
        }
        // A flame is hottest where it is thickest.
        brightness *= mix(vec4f(1.0), level * level * (level * 4.0), sprite.mottle);
    }
    var weight = inside * inside;
    if HAS_RIBBONS {
        let ends = min(max((1.0 - abs(u)) * sprite.end_slope, 0.0), vec4f(sprite.end_peak));
        weight *= ends;
    }
    if HAS_BODIES {
        // A sprite has thickness, so it sinks into a solid softly.
        let depth = u * sprite.depth_along + sprite.depth;
        let before_near = saturate((row.near - depth) * sprite.per_thickness + 0.5);
        let before_far = saturate((row.far - depth) * sprite.per_thickness + 0.5);
        weight *= mix(before_far, before_near, row.near_share);
    }
    var light = weight;
    var clear = row.clear;
    if IS_LIT || HAS_NOISE { light *= clamp(brightness, 0.0, vec4f(MOST_BRIGHTNESS)); }
    if IS_SORTED {
        light *= clear;
        clear *= weight * -sprite.alpha + 1.0;
        clear = select(clear, vec4f(0.0), clear < vec4f(LEAST_CLEAR));
    }
    return Row(
        min(row.red + vec4i(light * sprite.steps.r + 0.5), MAX_STEPS),
        min(row.green + vec4i(light * sprite.steps.g + 0.5), MAX_STEPS),
        min(row.blue + vec4i(light * sprite.steps.b + 0.5), MAX_STEPS),
        clear,
        row.near,
        row.far,
        row.near_share,
    );
}

fn store(pixel: vec2u, steps: vec3f, clear: f32) {
    if !in_band(pixel) { return; }
    var light = converted(STEPS_TO_REC709, steps);
    if HAS_BURN {
        let burnt = max(light, vec3f(0.0)) * settings.burn + 1.0;
        light *= reciprocal(burnt) * most3(burnt);
    }
    if HAS_KNEE { light = max(light, vec3f(0.0)) * knee_scale(most3(light)); }
    let beneath = unpack_pixel(pixels[pixel_index(pixel)]);
    pixels[pixel_index(pixel)] = pack_pixel(vec4f(light, 1.0 - clear) + beneath * clear);
}

fn work_on(taken: u32) {
    if taken / BLOCKS_PER_TILE >= settings.tile_counts[SPRITE_TILES] { return; }
    let tile = work[SPRITE_TILES * settings.tile_count + taken / BLOCKS_PER_TILE];
    let list = cell_of(cells[settings.tile_count + tile]);
    if !is_in_band(tile) || list.first == list.end { return; }
    let corner = tile_corner(tile) + vec2u((taken & 1u) * 4u, taken % BLOCKS_PER_TILE / 2u * ROWS);
    let columns = COLUMNS + f32(i32(corner.x));
    let rows = COLUMNS + f32(i32(corner.y));

    let verdict = cells[tile].w;
    var row0 = begin_row(verdict, corner);
    var row1 = row0;
    var row2 = row0;
    var row3 = row0;
    if ROWS == 4u {
        row1 = begin_row(verdict, corner + vec2u(0u, 1u));
        row2 = begin_row(verdict, corner + vec2u(0u, 2u));
        row3 = begin_row(verdict, corner + vec2u(0u, 3u));
    }
    for (var at = list.first;; at++) {
        let index = entries[at] & settings.sprite_mask;
        var sprite = load_sprite(index);
        if HAS_THINNING && index >= settings.first_thinned_sprite {
            let stands_for = min(f32(i32(stride_of(list.count, MOST_IN_TILE))), reciprocal(max(sprite.alpha, 1e-6)));
            sprite.steps = min(sprite.steps * max(stands_for, 1.0), vec3f(MAX_LEVEL * STEPS_PER_WHITE));
            sprite.alpha *= max(stands_for, 1.0);
        }
        let x = columns - sprite.centre_px.x;
        row0 = with_sprite(row0, sprite, x, rows.x);
        if ROWS == 4u {
            row1 = with_sprite(row1, sprite, x, rows.y);
            row2 = with_sprite(row2, sprite, x, rows.z);
            row3 = with_sprite(row3, sprite, x, rows.w);
        }
        var clear = row0.clear;
        if ROWS == 4u { clear = max(max(clear, row1.clear), max(row2.clear, row3.clear)); }
        if at + 1u == list.end || (IS_SORTED && most4(clear) == 0.0) { break; }
    }

    // A loop that rotates the rows keeps the code small, and needs no array.
    for (var y = 0u;; y++) {
        let pixel = to_band(corner) + vec2u(0u, y);
        let steps = Four(vec4f(row0.red), vec4f(row0.green), vec4f(row0.blue));
        store(pixel, vec3f(steps.x.x, steps.y.x, steps.z.x), row0.clear.x);
        store(pixel + vec2u(1u, 0u), vec3f(steps.x.y, steps.y.y, steps.z.y), row0.clear.y);
        store(pixel + vec2u(2u, 0u), vec3f(steps.x.z, steps.y.z, steps.z.z), row0.clear.z);
        store(pixel + vec2u(3u, 0u), vec3f(steps.x.w, steps.y.w, steps.z.w), row0.clear.w);
        if y + 1u == ROWS { break; }
        row0 = row1;
        row1 = row2;
        row2 = row3;
    }
}
