// One invocation a quad of a tile that is not plain: finds the nearest surface at each sample, then shades each surface
// that was found once. With KEEPS_DEPTH it also writes what sprites need to be hidden.
//
// llvmpipe counts the turns of loops for several invocations together, so it can run out before any one of them has.
// Those quads are put off, and drawn by IS_ALONE, one to a workgroup. So only a quad's own work can refuse a frame.
// Without IS_DENSE, the host has seen that no list is long enough for either.

@group(1) @binding(5) var<storage, read_write> depths: array<vec2u>;
@group(1) @binding(6) var<storage, read_write> work: array<atomic<u32>>;
@group(1) @binding(8) var<storage, read> bounds: array<Bounds>;
@group(1) @binding(11) var<storage, read> casters: array<u32>;  // `entries`, sorted if there are many shadows.

// Long lists are sifted in batches by a cheap test, so that lanes do the costly work together and only where it counts.
// With batches of one, the inner loops compile away, and an entry takes one turn.
const BATCH = select(32u, 1u, IS_ALONE);

// How many samples show a surface, the sum of their nearness, and the lowest surface after it.
struct Tally { count: vec4i, nearness: vec4f, next: vec4u }

fn tally_one(tally: Tally, sample: Sample, surface: u32) -> Tally {
    let shows = sample.surface == vec4u(surface);
    return Tally(
        tally.count + vec4i(shows),
        tally.nearness + select(vec4f(0.0), sample.nearness, shows),
        min(tally.next, select(vec4u(NO_SURFACE), sample.surface, sample.surface > vec4u(surface))),
    );
}

fn tally_of(all: Samples, surface: u32) -> Tally {
    var tally = Tally(vec4i(0), vec4f(0.0), vec4u(NO_SURFACE));
    tally = tally_one(tally_one(tally, all.a, surface), all.b, surface);
    tally = tally_one(tally_one(tally, all.c, surface), all.d, surface);
    tally = tally_one(tally_one(tally, all.e, surface), all.f, surface);
    return tally_one(tally_one(tally, all.g, surface), all.h, surface);
}

fn first_surface(all: Samples) -> u32 {
    let first = min(min(all.a.surface, all.b.surface), min(all.c.surface, all.d.surface));
    return lowest(min(first, min(min(all.e.surface, all.f.surface), min(all.g.surface, all.h.surface))));
}

// `count` is of the samples that show the surface, and `nearness` is their sum.
fn colour_at(surface: u32, rays: Four, count: vec4f, nearness: vec4f, turns: ptr<function, u32>) -> Four {
    let solid = load_solid(surface);
    let is_shown = count > vec4f(0.0);
    let depth = count / select(vec4f(1.0), nearness, is_shown);
    let points = times(rays, depth);
    let normals = normals_at(solid, surface, points);
    let faces_sun = dots(normals, four(settings.towards_sun.xyz)) > vec4f(0.0);
    let middle = count / sum4(count);
    let sunshine = sunshine_at(surface, points, is_shown & faces_sun, blur_for(points, normals, middle), turns);
    let lit = shade(surface, normals, points, sunshine);
    let u = lines_along(solid, surface, 1u, rays, depth, middle);
    let v = lines_along(solid, surface, 2u, rays, depth, middle);
    return colour_of(lit, clear_of(u, u.place) * clear_of(v, v.place), depth);
}

// The depths of each pixel's nearest and farthest samples. The low bits of the second count the samples of the first.
struct Depths { near: vec4u, far: vec4u }

fn depths_of(all: Samples) -> Depths {
    let a = Four(all.a.nearness, all.b.nearness, all.c.nearness);
    let b = Four(all.d.nearness, all.e.nearness, all.f.nearness);
    let near = max(max(most_of(a), most_of(b)), max(all.g.nearness, all.h.nearness));
    let far = min(min(least_of(a), least_of(b)), min(all.g.nearness, all.h.nearness));
    let middle = (near + far) * 0.5;
    let count = vec4u(a.x > middle) + vec4u(a.y > middle) + vec4u(a.z > middle) + vec4u(b.x > middle)
        + vec4u(b.y > middle) + vec4u(b.z > middle) + vec4u(all.g.nearness > middle) + vec4u(all.h.nearness > middle);
    return Depths(
        bitcast<vec4u>(reciprocal(max(near, 1.0 / FAR_M))),
        (bitcast<vec4u>(reciprocal(max(far, 1.0 / FAR_M))) & vec4u(~15u)) | count,
    );
}

fn store(pixel: vec2u, colour: vec4f, depth: vec2u) {
    if !in_band(pixel) { return; }
    var beneath = settings.background;
    if !IS_OPAQUE { beneath = unpack_pixel(pixels[pixel_index(pixel)]); }
    pixels[pixel_index(pixel)] = pack_pixel(colour + beneath * (1.0 - colour.a));
    if KEEPS_DEPTH { depths[pixel_index(pixel)] = depth; }
}

// Once llvmpipe has run out of turns, every loop ends after one.
fn were_loops_cut_short() -> bool {
    var laps = 0u;
    while laps < 2u + band.opaque_zero { laps++; }
    return laps < 2u;
}

fn work_on(taken: u32) {
    let put_off_count = after_tile_lists(QUADS_PUT_OFF);
    if taken >= select(16u * settings.tile_counts[TILES], atomicLoad(&work[put_off_count]), IS_ALONE) { return; }
    var quad = 0u;  // Of the frame, 16 to a tile.
    if IS_ALONE {
        quad = atomicLoad(&work[after_tile_lists(FIRST_PUT_OFF + taken)]);
    } else {
        quad = atomicLoad(&work[TILES * settings.tile_count + taken / 16u]) * 16u + taken % 16u;
    }
    let tile = quad / 16u;
    if !is_in_band(tile) { return; }
    let corner = tile_corner(tile) + 2u * vec2u(quad & 3u, (quad >> 2u) & 3u);
    let rays = rays_through(square_at(corner, 0.5, 1.5));
    let samples = samples_of(tile, corner, rays);

    let list = cell_of(cells[tile]);
    var turns = list.end - list.first;
    var colour = Four();
    var alpha = vec4f(0.0);
    var surface = first_surface(samples);
    while surface != NO_SURFACE {
        let tally = tally_of(samples, surface);
        let count = vec4f(tally.count);
        let share = count * 0.125;
        colour = plus(colour, times(colour_at(surface, rays, count, tally.nearness, &turns), share));
        alpha += share;
        surface = lowest(tally.next);
        if TILES == FACE_TILES || surface == NO_SURFACE { break; }
    }
    let is_cut_short = IS_DENSE && were_loops_cut_short();
    if is_cut_short && !IS_ALONE {
        let place = atomicAdd(&work[put_off_count], 1u);
        atomicStore(&work[after_tile_lists(FIRST_PUT_OFF + place)], quad);
        atomicMax(&work[after_tile_lists(PUT_OFF_ROWS)], place / PUT_OFF_COLUMNS + 1u);
        return;
    }
    if is_cut_short || (IS_DENSE && turns >= MAX_LOOP_TURNS) { atomicOr(&work[after_tile_lists(WAS_REFUSED)], 1u); }

    let depth = depths_of(samples);
    let pixel = to_band(corner);
    store(pixel, vec4f(colour.x.x, colour.y.x, colour.z.x, alpha.x), vec2u(depth.near.x, depth.far.x));
    store(pixel + vec2u(1u, 0u), vec4f(colour.x.y, colour.y.y, colour.z.y, alpha.y), vec2u(depth.near.y, depth.far.y));
    store(pixel + vec2u(0u, 1u), vec4f(colour.x.z, colour.y.z, colour.z.z, alpha.z), vec2u(depth.near.z, depth.far.z));
    store(pixel + vec2u(1u, 1u), vec4f(colour.x.w, colour.y.w, colour.z.w, alpha.w), vec2u(depth.near.w, depth.far.w));
}
