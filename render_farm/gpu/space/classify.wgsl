// One invocation a tile: unless it is empty, lists it as plain (one face, evenly lit), as one face, or as mixed.

@group(1) @binding(6) var<storage, read_write> work: array<u32>;
@group(1) @binding(7) var<storage, read_write> totals: array<atomic<u32>>;

const MOST_CANDIDATES = 8u;
const MOST_SHADOW_CELLS = 64u;
const MARGIN = 1.0001;  // By which a face must be nearest at the corners, for rounding to leave it so at every sample.

fn is_past_any(enter: vec4f, leave: Four) -> bool {
    return all(enter <= leave.x) || all(enter <= leave.y) || all(enter <= leave.z);
}

// Whether one straight edge of a box's outline has all four corners on its outside.
fn is_clear_of(crossings: Crossings) -> bool {
    let enter = crossings.enter;
    return is_past_any(enter.x, crossings.leave) || is_past_any(enter.x, crossings.leave_near)
        || is_past_any(enter.y, crossings.leave) || is_past_any(enter.y, crossings.leave_near)
        || is_past_any(enter.z, crossings.leave) || is_past_any(enter.z, crossings.leave_near);
}

fn span_of(cells: vec4u) -> vec2u { return vec2u(lowest(cells), ~lowest(~cells)); }

fn may_be_shadowed(surface: u32, corners: Four) -> bool {
    let columns = span_of(shadow_cell_along(settings.to_shadow_x, corners));
    let rows = span_of(shadow_cell_along(settings.to_shadow_y, corners));
    var may_be = (columns.y - columns.x + 1u) * (rows.y - rows.x + 1u) > MOST_SHADOW_CELLS;
    var at = vec2u(columns.x, rows.x);
    while !may_be && at.y <= rows.y {
        let list = cell_of(cells[first_shadow_cell() + at.y * settings.shadow_side + at.x]);
        may_be = list.count > 1u;
        if list.count == 1u { may_be = without_order(entries[list.first]) / 4u != surface / 4u; }
        at = select(vec2u(at.x + 1u, at.y), vec2u(columns.x, at.y + 1u), at.x == columns.y);
    }
    return may_be;
}

// Whether a face's light at the corners of a tile can stand for all of it.
fn is_even(surface: u32, rays: Four, nearness: vec4f) -> bool {
    let index = surface / 4u;
    let roughness = bodies[index].roughness;
    let has_sharp_highlight = roughness * roughness * settings.px_per_radian < 5.0 * f32(TILE_PX);
    // A grid bends, and fog thickens, faster than a straight line can follow where depth changes fast.
    let is_hazy = settings.fog_per_m > least4(nearness) * 0.4 && settings.fog_per_m < most4(nearness) * 5.0;
    let is_steep = (bodies[index].cells_per_m > 0.0 || is_hazy) && least4(nearness) < most4(nearness) * 0.9;
    let corners = times(rays, reciprocal(nearness));
    let diagonals = minus(corners, Four(corners.x.wzyx, corners.y.wzyx, corners.z.wzyx));
    let too_near_m2 = most4(dots(diagonals, diagonals)) * 25.0;
    var is_near_lamp = false;
    for (var lamp = 0u; lamp < settings.lamp_count; lamp++) {
        let to_lamp = minus(four(lamps[lamp].position.xyz), corners);
        let distance_m2 = least4(dots(to_lamp, to_lamp));
        is_near_lamp |= distance_m2 < too_near_m2 && most3(lamps[lamp].colour.xyz) > distance_m2 * 0.01;
    }
    if has_sharp_highlight || is_steep || is_near_lamp { return false; }
    let solid = load_solid(surface);
    let axis = surface & 3u;
    let sun = along_axes(solid, settings.towards_sun.xyz);
    let is_sunlit = (pick(sun, axis) > 0.0) == (pick(eye_in(solid), axis) > 0.0);
    return !is_sunlit || !may_be_shadowed(surface, corners);
}

fn work_on(tile: u32) {
    if tile >= settings.tile_count || atomicLoad(&totals[ENTRIES]) > settings.entry_capacity { return; }
    let list = cell_of(cells[tile]);
    let rays = rays_through(square_at(tile_corner(tile), 0.0, f32(TILE_PX)));

    // The nearest face that covers the whole tile, and the nearest that anything else could be.
    var surface = NO_SURFACE;
    var nearness = vec4f(0.0);
    var surface_bound = 0.0;
    var rival_bound = select(0.0, NO_PLANE, list.count > MOST_CANDIDATES);
    var is_thick = false;
    for (var at = list.first; at < list.end && rival_bound < NO_PLANE; at++) {
        let entry = entries[at];
        let solid = load_solid(entry);
        let crossings = crossings_of(planes_of(solid), all_along_axes(solid, rays));
        // A sphere is judged by its box.
        var bound = min(min(most4(crossings.enter.x), most4(crossings.enter.y)), most4(crossings.enter.z));
        bound = select(bound, 0.0, is_clear_of(crossings));
        let hits = box_hits(crossings);
        let covers = all(hits.is_hit) && all(hits.axis == hits.axis.xxxx) && bound < 1.0 / NEAR_M;
        if covers && (entry & 3u) != ROUND && least4(hits.nearness) > least4(nearness) {
            rival_bound = max(rival_bound, surface_bound);
            surface = entry + hits.axis.x;
            nearness = hits.nearness;
            surface_bound = bound;
            is_thick = all(most_of(crossings.leave) * MARGIN < nearness);
        } else {
            rival_bound = max(rival_bound, bound);
        }
        if at + 1u == list.end { break; }
    }
    if surface == NO_SURFACE && rival_bound < 1.0 / FAR_M { return; }
    let is_plain = surface != NO_SURFACE && rival_bound < least4(nearness) && is_even(surface, rays, nearness);
    let is_face = is_thick && rival_bound * MARGIN < least4(nearness);
    cells[tile].w = select(MIXED + select(0u, surface, is_face), PLAIN + surface, is_plain);
    let kind = select(select(MIXED_TILES, FACE_TILES, is_face), PLAIN_TILES, is_plain);
    work[kind * settings.tile_count + atomicAdd(&totals[kind], 1u)] = tile;
}
