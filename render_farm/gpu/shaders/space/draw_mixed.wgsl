// One invocation 2x2 pixels of a mixed tile: finds the nearest surface at eight samples of each, then shades each
// surface that was found once. With KEEPS_DEPTH it also writes what sprites need to be hidden.

@group(1) @binding(5) var<storage, read_write> depths: array<vec2u>;
@group(1) @binding(6) var<storage, read> work: array<u32>;
@group(1) @binding(7) var<storage, read> totals: array<u32>;

// The same sample of each of the four pixels.
struct Sample { nearness: vec4f, surface: vec4u }

// Not an array: a software adapter indexes those slowly.
struct Samples { a: Sample, b: Sample, c: Sample, d: Sample, e: Sample, f: Sample, g: Sample, h: Sample }

// A vector at each pixel's centre, and how it changes from one pixel to the next.
struct Sloped { centre: Four, per_x: vec3f, per_y: vec3f }

fn offset_by(sloped: Sloped, sixteenths: vec2f) -> Four {
    let x = scale3(sloped.per_x, mul(sixteenths.x, 0.0625));
    return plus(sloped.centre, four(add3(x, scale3(sloped.per_y, mul(sixteenths.y, 0.0625)))));
}

// A sphere is hit where |eye x ray| < |ray|, in the space where its radius is 1. Its depth is taken once a pixel.
struct Target { entry: u32, planes: Planes, rays: Sloped, misses: Sloped, most_miss2: vec4f, round_nearness: vec4f }

fn aim_at(entry: u32, rays: Four, stride: u32) -> Target {
    var solid = load_solid(entry);
    if stride > 1u && entry / 4u >= settings.first_thinned_body {
        // Specks grow to cover what those left out would have. Anything larger already fills the pile.
        let speck_m = mul(root(dot3(eye_in(solid), eye_in(solid))), mul(settings.radians_per_px, 0.15));
        solid.half = max(solid.half, min(scale3(solid.half, root(f32(i32(stride)))), vec3f(speck_m)));
    }
    let local = Sloped(
        all_along_axes(solid, rays),
        along_axes(solid, settings.ray_per_x.xyz),
        along_axes(solid, settings.ray_per_y.xyz),
    );
    let per_half = reciprocal3(solid.half);
    let eye = mul3(eye_in(solid), per_half);
    let scaled = product(local.centre, four(per_half));
    let misses = Sloped(
        crosses(four(eye), scaled), cross3(eye, mul3(local.per_x, per_half)), cross3(eye, mul3(local.per_y, per_half)),
    );
    let length2 = dots(scaled, scaled);
    let chord2 = at_least4(sub4(length2, dots(misses.centre, misses.centre)), 0.0);
    let towards = sub4(mul4(chord2, inverse_root4(chord2)), dots(four(eye), scaled));
    let nearness = scale4(towards, reciprocal(max(sub(dot3(eye, eye), 1.0), 1e-9)));
    let most_miss2 = select(vec4f(0.0), length2, nearness > vec4f(1.0 / FAR_M));
    return Target(entry, planes_of(solid), local, misses, most_miss2, nearness);
}

// Of two surfaces equally near, the lower number wins.
fn nearer(best: Sample, aim: Target, sixteenths: vec2f) -> Sample {
    var hits = box_hits(crossings_of(aim.planes, offset_by(aim.rays, sixteenths)));
    if HAS_SPHERES && (aim.entry & 3u) == ROUND {
        let miss = offset_by(aim.misses, sixteenths);
        hits = Hits(dots(miss, miss) < aim.most_miss2, aim.round_nearness, vec4u(0u));
    }
    let surface = aim.entry + hits.axis;
    let nearness = select(vec4f(-1.0), hits.nearness, hits.is_hit & (hits.nearness < vec4f(1.0 / NEAR_M)));
    let wins = (nearness > best.nearness) | ((nearness == best.nearness) & (surface < best.surface));
    return Sample(max(nearness, best.nearness), select(best.surface, surface, wins));
}

// Direct3D's pattern of eight samples.
fn with_body(best: Samples, aim: Target) -> Samples {
    return Samples(
        nearer(best.a, aim, vec2f(1.0, -3.0)), nearer(best.b, aim, vec2f(-1.0, 3.0)),
        nearer(best.c, aim, vec2f(5.0, 1.0)), nearer(best.d, aim, vec2f(-3.0, -5.0)),
        nearer(best.e, aim, vec2f(-5.0, 5.0)), nearer(best.f, aim, vec2f(-7.0, -1.0)),
        nearer(best.g, aim, vec2f(3.0, 7.0)), nearer(best.h, aim, vec2f(7.0, -7.0)),
    );
}

// How many samples show a surface, the sum of their nearness, and the lowest surface after it.
struct Tally { count: vec4i, nearness: vec4f, next: vec4u }

fn tally_one(tally: Tally, sample: Sample, surface: u32) -> Tally {
    let shows = sample.surface == vec4u(surface);
    return Tally(
        tally.count + vec4i(shows),
        add4(tally.nearness, select(vec4f(0.0), sample.nearness, shows)),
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

fn lowest(surfaces: vec4u) -> u32 { return min(min(surfaces.x, surfaces.y), min(surfaces.z, surfaces.w)); }

fn first_surface(all: Samples) -> u32 {
    let first = min(min(all.a.surface, all.b.surface), min(all.c.surface, all.d.surface));
    return lowest(min(first, min(min(all.e.surface, all.f.surface), min(all.g.surface, all.h.surface))));
}

// `count` is of the samples that show the surface, and `nearness` is their sum.
fn colour_at(surface: u32, rays: Four, count: vec4f, nearness: vec4f, turns: ptr<function, u32>) -> Four {
    let solid = load_solid(surface);
    let is_shown = count > vec4f(0.0);
    let depth = mul4(count, reciprocal4(select(vec4f(1.0), nearness, is_shown)));
    let points = times(rays, depth);
    let normals = normals_at(solid, surface, points);
    let faces_sun = dots(normals, four(settings.towards_sun.xyz)) > vec4f(0.0);
    let middle = scale4(count, reciprocal(sum4(count)));
    let sunshine = sunshine_at(surface, points, is_shown & faces_sun, blur_for(points, normals, middle), turns);
    let lit = shade(surface, normals, points, sunshine);
    let u = lines_along(solid, surface, 1u, rays, depth, middle);
    let v = lines_along(solid, surface, 2u, rays, depth, middle);
    return colour_of(lit, mul4(clear_of(u, u.place), clear_of(v, v.place)), depth);
}

// The depths of each pixel's nearest and farthest samples. The low bits of the second count the samples of the first.
struct Depths { near: vec4u, far: vec4u }

fn depths_of(all: Samples) -> Depths {
    let a = Four(all.a.nearness, all.b.nearness, all.c.nearness);
    let b = Four(all.d.nearness, all.e.nearness, all.f.nearness);
    let near = max(max(most_of(a), most_of(b)), max(all.g.nearness, all.h.nearness));
    let far = min(min(least_of(a), least_of(b)), min(all.g.nearness, all.h.nearness));
    let middle = scale4(add4(near, far), 0.5);
    let count = vec4u(a.x > middle) + vec4u(a.y > middle) + vec4u(a.z > middle) + vec4u(b.x > middle)
        + vec4u(b.y > middle) + vec4u(b.z > middle) + vec4u(all.g.nearness > middle) + vec4u(all.h.nearness > middle);
    return Depths(
        bitcast<vec4u>(reciprocal4(at_least4(near, 1.0 / FAR_M))),
        (bitcast<vec4u>(reciprocal4(at_least4(far, 1.0 / FAR_M))) & vec4u(~15u)) | count,
    );
}

fn store(pixel: vec2u, colour: vec4f, depth: vec2u) {
    if !in_band(pixel) { return; }
    var beneath = settings.background;
    if !IS_OPAQUE { beneath = unpack_pixel(pixels[pixel_index(pixel)]); }
    pixels[pixel_index(pixel)] = pack_pixel(add4(colour, scale4(beneath, sub(1.0, colour.a))));
    if KEEPS_DEPTH { depths[pixel_index(pixel)] = depth; }
}

// llvmpipe counts turns for several invocations together, so it can run out before any one of them has.
// From then on every loop ends after one turn.
fn were_loops_cut_short() -> bool {
    var laps = 0u;
    while laps < 2u + band.opaque_zero { laps++; }
    return laps < 2u;
}

fn run(taken: u32) {
    if taken / 16u >= totals[MIXED_TILES] { return; }
    let tile = work[MIXED_TILES * settings.tile_count + taken / 16u];
    if !is_in_band(tile) { return; }
    let corner = tile_corner(tile) + 2u * vec2u(taken & 3u, (taken >> 2u) & 3u);
    let rays = rays_through(square_at(corner, 0.5, 1.5));

    let none = Sample(vec4f(0.0), vec4u(NO_SURFACE));
    var samples = Samples(none, none, none, none, none, none, none, none);
    let list = cells[tile];
    let stride = stride_of(list.count, MOST_IN_TILE);
    for (var at = list.first; at < list.end; at++) { samples = with_body(samples, aim_at(entries[at], rays, stride)); }

    var turns = list.end - list.first;
    var colour = Four();
    var alpha = vec4f(0.0);
    for (var surface = first_surface(samples); surface != NO_SURFACE;) {
        let tally = tally_of(samples, surface);
        let count = vec4f(tally.count);
        let share = scale4(count, 0.125);
        colour = plus(colour, times(colour_at(surface, rays, count, tally.nearness, &turns), share));
        alpha = add4(alpha, share);
        surface = lowest(tally.next);
    }
    if turns >= MAX_LOOP_TURNS || were_loops_cut_short() { report_crowded_tile(); }

    let depth = depths_of(samples);
    let pixel = to_band(corner);
    store(pixel, vec4f(colour.x.x, colour.y.x, colour.z.x, alpha.x), vec2u(depth.near.x, depth.far.x));
    store(pixel + vec2u(1u, 0u), vec4f(colour.x.y, colour.y.y, colour.z.y, alpha.y), vec2u(depth.near.y, depth.far.y));
    store(pixel + vec2u(0u, 1u), vec4f(colour.x.z, colour.y.z, colour.z.z, alpha.z), vec2u(depth.near.z, depth.far.z));
    store(pixel + vec2u(1u, 1u), vec4f(colour.x.w, colour.y.w, colour.z.w, alpha.w), vec2u(depth.near.w, depth.far.w));
}
