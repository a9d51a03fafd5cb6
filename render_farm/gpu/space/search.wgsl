// Searches a tile's list for the nearest surface at each sample.

const TILES = MIXED_TILES;

fn offset_by(sloped: Sloped, at: vec2f) -> Four {
    return plus(sloped.centre, four(sloped.per_x * at.x + sloped.per_y * at.y));
}

// In a thinned list, specks grow to cover what those left out would have. Anything larger already fills the pile.
fn load_grown(entry: u32, stride: u32) -> Solid {
    var solid = load_solid(entry);
    if IS_DENSE && stride > 1u && entry / 4u >= settings.first_thinned_body {
        let speck_m = sqrt(dot(eye_in(solid), eye_in(solid))) * (settings.radians_per_px * 0.15);
        solid.half = max(solid.half, min(solid.half * sqrt(f32(i32(stride))), vec3f(speck_m)));
    }
    return solid;
}

// Of two surfaces equally near, the lower number wins.
fn nearer(best: Sample, entry: u32, hits: Hits) -> Sample {
    let surface = entry + hits.axis;
    let nearness = select(vec4f(-1.0), hits.nearness, hits.is_hit & (hits.nearness < vec4f(1.0 / NEAR_M)));
    let wins = (nearness > best.nearness) | ((nearness == best.nearness) & (surface < best.surface));
    return Sample(max(nearness, best.nearness), select(best.surface, surface, wins));
}

struct Box { entry: u32, planes: Planes, rays: Sloped }

fn on_box(best: Sample, box: Box, at: vec2f) -> Sample {
    return nearer(best, box.entry, box_hits(crossings_of(box.planes, offset_by(box.rays, at))));
}

fn with_box(best: Samples, entry: u32, solid: Solid, rays: Four) -> Samples {
    let box = Box(entry, planes_of(solid), rays_in(solid, rays));
    return Samples(
        on_box(best.a, box, AT[0]), on_box(best.b, box, AT[1]), on_box(best.c, box, AT[2]), on_box(best.d, box, AT[3]),
        on_box(best.e, box, AT[4]), on_box(best.f, box, AT[5]), on_box(best.g, box, AT[6]), on_box(best.h, box, AT[7]),
    );
}

// A sphere is hit where |eye x ray| < |ray|, in the space where its radius is 1. Its depth is taken once a pixel.
struct Ball { entry: u32, misses: Sloped, most_miss2: vec4f, nearness: vec4f }

fn ball_of(entry: u32, solid: Solid, rays: Four) -> Ball {
    let local = rays_in(solid, rays);
    let per_half = reciprocal(solid.half);
    let eye = eye_in(solid) * per_half;
    let scaled = product(local.centre, four(per_half));
    let misses = Sloped(
        crosses(four(eye), scaled), cross(eye, local.per_x * per_half), cross(eye, local.per_y * per_half),
    );
    let length2 = dots(scaled, scaled);
    let chord2 = max(length2 - dots(misses.centre, misses.centre), 0.0);
    let towards = chord2 * inverse_root(chord2) - dots(four(eye), scaled);
    let nearness = towards / max(dot(eye, eye) - 1.0, 1e-9);
    return Ball(entry, misses, select(vec4f(0.0), length2, nearness > vec4f(1.0 / FAR_M)), nearness);
}

fn on_ball(best: Sample, ball: Ball, at: vec2f) -> Sample {
    let miss = offset_by(ball.misses, at);
    return nearer(best, ball.entry, Hits(dots(miss, miss) < ball.most_miss2, ball.nearness, vec4u(0u)));
}

fn with_ball(best: Samples, ball: Ball) -> Samples {
    return Samples(
        on_ball(best.a, ball, AT[0]), on_ball(best.b, ball, AT[1]), on_ball(best.c, ball, AT[2]),
        on_ball(best.d, ball, AT[3]), on_ball(best.e, ball, AT[4]), on_ball(best.f, ball, AT[5]),
        on_ball(best.g, ball, AT[6]), on_ball(best.h, ball, AT[7]),
    );
}

// A bit for each of up to BATCH entries that may touch the quad.
struct Touching { boxes: u32, balls: u32 }

fn touching_among(first: u32, list: Cell, quad: Square) -> Touching {
    var bits = vec2u(0u);
    for (var at = 0u;; at++) {
        let entry = entries[first + at];
        let box_px = bounds[entry / 4u].box_px;
        let overlaps = all(vec4f(box_px.xy, quad.x.x, quad.y.x) < vec4f(quad.x.w, quad.y.w, box_px.zw));
        let bit = u32(overlaps || list.count > MOST_IN_TILE) << at;  // Specks may have grown past their bounds.
        bits |= select(vec2u(bit, 0u), vec2u(0u, bit), (entry & 3u) == ROUND);
        if BATCH == 1u || at + 1u == min(list.end - first, BATCH) { break; }
    }
    return Touching(bits.x, bits.y);
}

fn samples_of(tile: u32, corner: vec2u, rays: Four) -> Samples {
    let none = Sample(vec4f(0.0), vec4u(NO_SURFACE));
    var samples = Samples(none, none, none, none, none, none, none, none);
    let list = cell_of(cells[tile]);
    let stride = stride_of(list.count, MOST_IN_TILE);
    for (var first = list.first; first < list.end; first += BATCH) {
        var left = touching_among(first, list, square_at(corner, 0.0, 2.0));
        while left.boxes != 0u {
            let entry = entries[first + firstTrailingBit(left.boxes)];
            samples = with_box(samples, entry, load_grown(entry, stride), rays);
            left.boxes &= left.boxes - 1u;
            if BATCH == 1u || left.boxes == 0u { break; }
        }
        while HAS_SPHERES && left.balls != 0u {
            let entry = entries[first + firstTrailingBit(left.balls)];
            samples = with_ball(samples, ball_of(entry, load_grown(entry, stride), rays));
            left.balls &= left.balls - 1u;
            if BATCH == 1u || left.balls == 0u { break; }
        }
        if first + BATCH >= list.end { break; }
    }
    return samples;
}
