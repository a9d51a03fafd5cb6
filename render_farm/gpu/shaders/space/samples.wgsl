// Finds the nearest surface at eight samples of each pixel of a quad, which is 2x2 pixels.

// The same sample of each of the four pixels.
struct Sample { nearness: vec4f, surface: vec4u }

// Not an array: a software adapter indexes those slowly.
struct Samples { a: Sample, b: Sample, c: Sample, d: Sample, e: Sample, f: Sample, g: Sample, h: Sample }

// A vector at each pixel's centre, and how it changes from one pixel to the next.
struct Sloped { centre: Four, per_x: vec3f, per_y: vec3f }

fn shift_of(sloped: Sloped, sixteenths: vec2f) -> vec3f {
    return add3(scale3(sloped.per_x, mul(sixteenths.x, 0.0625)), scale3(sloped.per_y, mul(sixteenths.y, 0.0625)));
}

fn offset_by(sloped: Sloped, sixteenths: vec2f) -> Four { return plus(sloped.centre, four(shift_of(sloped, sixteenths))); }

// A sphere is hit where |eye x ray| < |ray|, in the space where its radius is 1. Its depth is taken once a pixel.
struct Target {
    entry: u32,
    is_round: bool,
    planes: Planes,
    rays: Sloped,
    misses: Sloped,
    most_miss2: vec4f,
    round_nearness: vec4f,
}

fn aim_at(entry: u32, is_round: bool, rays: Four, stride: u32) -> Target {
    var solid = load_solid(entry);
    if IS_DENSE && stride > 1u && entry / 4u >= settings.first_thinned_body {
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
    return Target(entry, is_round, planes_of(solid), local, misses, most_miss2, nearness);
}

// Of two surfaces equally near, the lower number wins.
fn nearer(best: Sample, aim: Target, sixteenths: vec2f) -> Sample {
    if IS_ONE_FACE {
        let axis = aim.entry & 3u;
        let rays = plus4(pick4(aim.rays.centre, axis), pick(shift_of(aim.rays, sixteenths), axis));
        return Sample(scale4(rays, pick(aim.planes.near, axis)), vec4u(aim.entry));
    }
    var hits = box_hits(crossings_of(aim.planes, offset_by(aim.rays, sixteenths)));
    if aim.is_round {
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

// A thinned list's specks have grown past their bounds.
fn may_touch(entry: u32, quad: Square, list: Cell) -> bool {
    let box_px = bounds[entry / 4u].box_px;
    return list.count > MOST_IN_TILE || all(vec4f(box_px.xy, quad.x.x, quad.y.x) < vec4f(quad.x.w, quad.y.w, box_px.zw));
}

// A bit for each of up to BATCH entries that may touch the quad: boxes in the first word, and spheres in the second.
fn bodies_among(first: u32, quad: Square, list: Cell) -> vec2u {
    var bits = vec2u(0u);
    for (var at = 0u;; at++) {
        let entry = entries[first + at];
        let bit = u32(may_touch(entry, quad, list)) << at;
        bits |= select(vec2u(bit, 0u), vec2u(0u, bit), (entry & 3u) == ROUND);
        if at + 1u == min(list.end - first, BATCH) { break; }
    }
    return bits;
}

fn with_bodies(before: Samples, first: u32, bits: u32, is_round: bool, rays: Four, stride: u32) -> Samples {
    var samples = before;
    var left = bits;
    while left != 0u {
        samples = with_body(samples, aim_at(entries[first + firstTrailingBit(left)], is_round, rays, stride));
        left &= left - 1u;
        if left == 0u { break; }
    }
    return samples;
}

fn samples_of(tile: u32, list: Cell, corner: vec2u, rays: Four) -> Samples {
    let none = Sample(vec4f(0.0), vec4u(NO_SURFACE));
    var samples = Samples(none, none, none, none, none, none, none, none);
    if IS_ONE_FACE { return with_body(samples, aim_at(verdicts[tile] - MIXED, false, rays, 1u)); }
    let quad = square_at(corner, 0.0, 2.0);
    let stride = stride_of(list.count, MOST_IN_TILE);
    if IS_ALONE {
        for (var at = list.first; at < list.end; at++) {
            let entry = entries[at];
            let aim = aim_at(entry, (entry & 3u) == ROUND, rays, stride);
            if may_touch(entry, quad, list) { samples = with_body(samples, aim); }
        }
        return samples;
    }
    for (var first = list.first; first < list.end; first += BATCH) {
        let touching = bodies_among(first, quad, list);
        samples = with_bodies(samples, first, touching.x, false, rays, stride);
        if HAS_SPHERES { samples = with_bodies(samples, first, touching.y, true, rays, stride); }
        if first + BATCH >= list.end { break; }
    }
    return samples;
}
