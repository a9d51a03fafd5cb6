// How much of the sun reaches four points. Each body's soft outline is tested, so there are no texels to shimmer.

// Shadows are summed in integers, so that their order cannot matter.
const FULL_SHADOW = 0x10000i;

// How far points are inside an outline, and how far behind its sunlit side, both in metres.
struct Inside { outline: vec4f, behind: vec4f }

fn inside_box(outline: Outline, local: Four) -> Inside {
    let squares = outline.sun * outline.sun;
    let length2 = squares.yzx + squares.zxy;
    let per_length = inverse_root(vec4f(length2, 1.0)).xyz;
    // An axis that points at the sun has no strip.
    let width = select(outline.width, vec3f(1.0), length2 < vec3f(1e-8));
    let across = crosses(local, four(outline.sun));
    let to_edge = minus(four(width), Four(abs(across.x), abs(across.y), abs(across.z)));
    let sunwards = select(vec3f(-1.0), vec3f(1.0), outline.sun > vec3f(0.0));
    let to_sunlit_faces = minus(four(outline.half), product(local, four(sunwards)));
    return Inside(least_of(product(to_edge, four(per_length))), least_of(to_sunlit_faces));
}

fn inside_sphere(outline: Outline, local: Four) -> Inside {
    let per_half = reciprocal(outline.half);
    let sun = four(normalize(outline.sun * per_half));
    let point = product(local, four(per_half));
    let across = crosses(point, sun);
    let radius = least3(outline.half);
    return Inside((1.0 - dots(across, across)) * (radius * 0.5), dots(point, sun) * -radius);
}

fn area_facing(half: vec3f, sun: vec3f) -> f32 { return dot(half.yzx * half.zxy, abs(sun)); }

fn shadow_of(entry: u32, points: Four, wanted_blur_m: f32, stride: u32) -> vec4i {
    let solid = load_solid(entry);
    let blur_m = min(bodies[entry / 4u].blur_m, wanted_blur_m);
    let outline = outline_of(solid, blur_m);
    let local = plus(all_along_axes(solid, points), four(eye_in(solid)));
    var inside = inside_box(outline, local);
    if HAS_ROUND_SHADOWS && (entry & 3u) == ROUND { inside = inside_sphere(outline, local); }
    let per_blur = reciprocal(blur_m);
    let density = area_facing(solid.half, outline.sun) / area_facing(outline.half, outline.sun);
    // What widening added in front of the body is not behind it.
    let widening = most3(outline.half - solid.half) * per_blur;
    let behind = saturate(inside.behind * (per_blur + per_blur) + -(widening + widening + 0.05));
    let covered = ease4(saturate(inside.outline * per_blur + 0.5)) * behind;
    let stands_for = select(1i, i32(stride), entry / 4u >= settings.first_thinned_body);
    return vec4i(covered * (density * f32(FULL_SHADOW)) + 0.5) * stands_for;
}

// A blur that spans a pixel or two on the surface, however much it is foreshortened. `middle` weighs the points.
fn blur_for(points: Four, normals: Four, middle: vec4f) -> f32 {
    let distance2 = sum4(dots(points, points) * middle);
    let height = max(sum4(abs(dots(points, normals)) * middle), 1e-4);
    let span = max(sqrt(distance2) * 2.0, distance2 / height * 1.3);
    return max(max(span * settings.radians_per_px, settings.shadow_softness_m), 1e-4);
}

// `points` are as the sun sees them.
fn may_shade(entry: u32, surface: u32, points: Four, wanted: vec4<bool>) -> bool {
    let ball = bounds[entry / 4u].shadow_ball;
    let apart = minus(points, four(ball.xyz));
    let is_in_line = apart.x * apart.x + apart.y * apart.y < vec4f(ball.w * ball.w);
    return any(wanted & is_in_line & (points.z < vec4f(ball.z + ball.w))) && entry / 4u != surface / 4u;
}

// A bit for each of up to BATCH entries that may shade the points, and whether any later entry could.
struct Casters { bits: u32, has_more: bool }

fn casters_among(first: u32, end: u32, surface: u32, points: Four, wanted: vec4<bool>, last_order: u32) -> Casters {
    var found = Casters(0u, true);
    for (var at = 0u;; at++) {
        let entry = casters[first + at];
        found.bits |= u32(may_shade(without_order(entry), surface, points, wanted)) << at;
        found.has_more = first + at + 1u < end && entry >> ENTRY_BITS <= last_order;
        if BATCH == 1u || at + 1u == BATCH || !found.has_more { break; }
    }
    return found;
}

// For the points that are `wanted`. The length of each list is added to `turns`, and none is read past MAX_LOOP_TURNS.
fn sunshine_at(surface: u32, points: Four, wanted: vec4<bool>, blur_m: f32, turns: ptr<function, u32>) -> vec4f {
    let own = shadow_cell_along(settings.to_shadow_y, points) * settings.shadow_side
        + shadow_cell_along(settings.to_shadow_x, points);
    let seen = seen_from_sun(points);
    var waiting = select(vec4u(NO_SURFACE), own, wanted);
    var shadow = vec4i(0);
    var cell = lowest(waiting);
    while cell != NO_SURFACE {
        let is_here = waiting == vec4u(cell);
        let list = cell_of(cells[first_shadow_cell() + cell]);
        let stride = stride_of(list.count, MOST_IN_SHADOW_CELL);
        *turns += list.end - list.first;
        let end = select(list.end, list.first, *turns >= MAX_LOOP_TURNS);
        let last_order = shadow_order(least4(select(vec4f(NO_PLANE), seen.z, is_here)));
        for (var first = list.first; first < end; first += BATCH) {
            var left = casters_among(first, end, surface, seen, is_here, last_order);
            while left.bits != 0u {
                let entry = without_order(casters[first + firstTrailingBit(left.bits)]);
                shadow += select(vec4i(0), shadow_of(entry, points, blur_m, stride), is_here);
                shadow = min(shadow, vec4i(FULL_SHADOW));
                left.bits &= left.bits - 1u;
                if !any(is_here & (shadow < vec4i(FULL_SHADOW))) { left = Casters(0u, false); }
                if BATCH == 1u || left.bits == 0u { break; }
            }
            if !left.has_more { break; }
        }
        waiting = select(waiting, vec4u(NO_SURFACE), is_here);
        cell = lowest(waiting);
        if cell == NO_SURFACE { break; }
    }
    return vec4f(FULL_SHADOW - shadow) / f32(FULL_SHADOW);
}
