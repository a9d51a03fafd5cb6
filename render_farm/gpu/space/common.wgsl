// What every kernel of a Space shares. Points are measured from the eye, and pixels and tiles from the frame's top.
//
// "Nearness" is 1 / depth, which is linear in x and y across a plane.
//
// There is one list for each cell of three grids: bodies by tile, sprites by tile, then bodies by where their shadows
// fall. Until it is sorted, a list's order differs from run to run.
//
// Three habits here are for llvmpipe. It runs the rest of a loop's body, masked, even after the last `break`, so a
// costly loop tests for its end at the bottom. It loads a struct member by member, so hot records are read as vectors.
// And under any branch it loads a uniform lane by lane, so the settings are copied before the first.

@group(1) @binding(0) var<uniform> uploaded: Settings;
var<private> settings: Settings;

fn run(index: u32) {
    settings = uploaded;
    let zero = zero_unlike_a_uniform(index);
    settings.lamp_count |= zero;
    settings.puff_count |= zero;
    settings.is_sorted |= zero;
    work_on(index);
}

const NEAR_M = 0.1;
const FAR_M = 1e6;

// An entry of a list of bodies is index * 4, plus ROUND for a sphere. A surface is the same plus a cube's axis.
const ROUND = 3u;
const NO_SURFACE = 0xffffffffu;

// In a list of shadows, the bits above these hold `shadow_order` of the body's sunward end.
const ENTRY_BITS = 23u;
fn without_order(entry: u32) -> u32 { return entry & ((1u << ENTRY_BITS) - 1u); }

// A tile's verdict, in the last word of its cell of bodies, is one of these.
// If one face fills the tile, that surface is added to it.
const EMPTY = 0u;
const PLAIN = 1u;
const MIXED = 0x80000000u;

// `work` holds the lists of tiles, then these words, then the quads that were put off.
fn after_tile_lists(word: u32) -> u32 { return TILE_LISTS * settings.tile_count + word; }

fn first_shadow_cell() -> u32 { return 2u * settings.tile_count; }

// `count` instances touch a cell, and those that are kept lie from `first` to `end` in `entries`.
struct Cell { count: u32, end: u32, first: u32 }

fn cell_of(words: vec4u) -> Cell { return Cell(words.x, words.y, words.z); }

// A large burst from one point puts more particles in a cell than a shader may loop over. There, one in `stride` of
// each large batch is kept, and its light or shadow counts that many times.
fn stride_of(count: u32, most: u32) -> u32 { return (count + most - 1u) / most; }

fn first_tile_of_band() -> u32 { return band.top_px / TILE_PX * band.tiles_across; }
fn is_in_band(frame_tile: u32) -> bool { return frame_tile - first_tile_of_band() < tile_count(); }
fn to_band(frame_pixel: vec2u) -> vec2u { return vec2u(frame_pixel.x, frame_pixel.y - band.top_px); }

// Keeps every later product finite.
fn held_near(a: vec3f) -> vec3f { return clamp(a, -4e6, 4e6); }

fn project(point: vec3f, nearness: f32) -> vec2f {
    return vec2f(dot(settings.to_x.xyz, point), dot(settings.to_y.xyz, point)) * nearness;
}

fn blur_px_at(depth: f32) -> f32 {
    return min(abs(reciprocal(depth) - settings.focus_nearness) * settings.blur_px_m, 1e4);
}

fn box_around(centre: vec2f, reach: vec2f) -> vec4f { return centre.xyxy + vec4f(-reach, reach); }

fn is_on_screen(box_px: vec4f) -> bool {
    return all(box_px.zw > vec2f(0.0)) && all(box_px.xy < vec2f(vec2i(vec2u(band.width_px, band.frame_height_px))));
}

// Four points of the frame: a square's top left, top right, bottom left and bottom right.
struct Square { x: vec4f, y: vec4f }

fn square_at(corner: vec2u, near: f32, far: f32) -> Square {
    let at = vec2f(vec2i(corner));
    return Square(vec4f(near, far, near, far) + at.x, vec4f(near, near, far, far) + at.y);
}

// Each reaches a depth of 1.
fn rays_through(square: Square) -> Four {
    let along = plus(times(four(settings.ray_per_x.xyz), square.x), times(four(settings.ray_per_y.xyz), square.y));
    return plus(along, four(settings.ray_at_corner.xyz));
}

// Whole numbers from 0 to `last`, from any finite place.
fn cell_along(place: vec4f, last: u32) -> vec4u {
    return vec4u(vec4i(min(max(place, 0.0), vec4f(f32(i32(last))))));
}

// Across the sun's light, down it, and towards the sun, in metres.
fn seen_from_sun(points: Four) -> Four {
    let right = dots(four(settings.sun_right.xyz), points);
    return Four(right, dots(four(settings.sun_down.xyz), points), dots(four(settings.towards_sun.xyz), points));
}

// Rises with the distance from the sun, in steps. It is always 0 where the lists of shadows are not sorted.
fn shadow_order(sunwards_m: f32) -> u32 {
    let steps = (settings.first_order_m - sunwards_m) * settings.orders_per_m;
    return cell_along(vec4f(steps), SHADOW_ORDERS - 1u).x;
}

fn shadow_cell_along(axis: vec4f, points: Four) -> vec4u {
    return cell_along(dots(four(axis.xyz), points) + axis.w, settings.shadow_side - 1u);
}
