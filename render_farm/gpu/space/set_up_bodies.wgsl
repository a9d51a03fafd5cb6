// One invocation a mesh instance: writes its body, and its bounds and footprints on the screen and among the shadows.

@group(1) @binding(5) var<storage, read_write> bodies: array<Body>;
@group(1) @binding(6) var<storage, read_write> bounds: array<Bounds>;

// More than the error of a place, as a share of its distance from the eye.
const ROUNDING = 1e-5;

// How far a solid reaches from its centre along `direction`, times that direction's length.
fn reach_along(solid: Solid, is_round: bool, direction: vec3f) -> f32 {
    let parts = along_axes(solid, direction);
    let scaled = parts * solid.half;
    return select(dot(abs(parts), solid.half), length(scaled), is_round);
}

fn is_behind(solid: Solid, is_round: bool, centre: vec3f, normal: vec3f) -> bool {
    return dot(normal, centre) < -reach_along(solid, is_round, normal);
}

fn bound_on_screen(entry: u32, solid: Solid, centre: vec3f, is_drawn: bool) {
    let is_round = (entry & 3u) == ROUND;
    let forward = settings.forward.xyz;
    let size_px = vec2f(vec2i(vec2u(band.width_px, band.frame_height_px)));
    let depth = dot(forward, centre);
    let thickness = reach_along(solid, is_round, forward);
    let is_culled = depth + thickness < NEAR_M
        || is_behind(solid, is_round, centre, settings.to_x.xyz)
        || is_behind(solid, is_round, centre, settings.to_y.xyz)
        || is_behind(solid, is_round, centre, forward * size_px.x - settings.to_x.xyz)
        || is_behind(solid, is_round, centre, forward * size_px.y - settings.to_y.xyz);

    let centre_px = project(centre, reciprocal(max(depth, NEAR_M)));
    let nearness = reciprocal(max(depth - thickness, NEAR_M));
    let reach_px = vec2f(
        reach_along(solid, is_round, settings.to_x.xyz - forward * centre_px.x) * nearness,
        reach_along(solid, is_round, settings.to_y.xyz - forward * centre_px.y) * nearness,
    );
    let box_px = select(box_around(centre_px, reach_px), vec4f(0.0, 0.0, size_px), depth < NEAR_M);
    let footprint = footprint_of(entry, 0u, band.tiles_across, tiles_under(box_px), Strips(), is_drawn && !is_culled);
    footprints[entry / 4u * 2u] = packed(footprint);

    // An ellipsoid's outline is only near enough to its true one if it is neither close nor very flat.
    let is_loose = thickness + thickness > depth
        || most3(solid.half) * settings.radians_per_px > least3(solid.half) * 0.01;
    let safe_px = (reach_px.xyxy * 1.05 + settings.px_per_radian * ROUNDING).xy;
    let is_unbounded = depth < NEAR_M || (is_round && is_loose);
    bounds[entry / 4u].box_px = select(box_around(centre_px, safe_px), vec4f(-1e6, -1e6, 1e6, 1e6), is_unbounded);
}

fn bound_shadow(entry: u32, solid: Solid, centre: vec3f, blur_m: f32, is_drawn: bool) {
    let is_round = (entry & 3u) == ROUND;
    let outline = outline_of(solid, blur_m);
    let swell = blur_m * 0.5 / least3(outline.half) + 1.0;
    let half = select(outline.half + blur_m * 0.75, outline.half * swell, is_round);
    let blurred = Solid(solid.x, solid.y, solid.z, half);

    let to_x = settings.to_shadow_x;
    let to_y = settings.to_shadow_y;
    let at = vec2f(dot(to_x.xyz, centre) + to_x.w, dot(to_y.xyz, centre) + to_y.w);
    let reach = vec2f(reach_along(blurred, is_round, to_x.xyz), reach_along(blurred, is_round, to_y.xyz));
    let side = settings.shadow_side;
    let cells = cells_under(box_around(at, reach), side, side);

    var strips = Strips();
    // The cells of the border stand for all that lies beyond, so no strip can rule them out.
    if all(cells.xy > vec2u(0u)) && all(cells.zw < vec2u(side - 1u)) {
        let step_x = along_axes(solid, to_x.xyz / dot(to_x.xyz, to_x.xyz));
        let step_y = along_axes(solid, to_y.xyz / dot(to_y.xyz, to_y.xyz));
        let width = outline_of(blurred, 0.0).width + 1e-6;
        strips = strips_of(cells, at, cross(step_x, outline.sun), cross(step_y, outline.sun), width);
    }
    let radius = select(length(outline.half) + blur_m * 0.75, most3(half), is_round);
    let safe = radius + (most3(abs(centre)) + radius) * ROUNDING;
    let seen = seen_from_sun(four(centre));
    bounds[entry / 4u].shadow_ball = vec4f(seen.x.x, seen.y.x, seen.z.x, safe);
    let ordered = entry | shadow_order(seen.z.x + safe) << ENTRY_BITS;
    let footprint = footprint_of(ordered, first_shadow_cell(), side, cells, strips, is_drawn);
    footprints[entry / 4u * 2u + 1u] = packed(footprint);
}

fn work_on(index: u32) {
    if index >= settings.body_count { return; }
    let instance = read_instance(index);
    let style = instance.style;
    let half = clamp(style.proportions * (instance.size * 0.5), vec3f(5e-5), vec3f(1e4));

    let angle = instance.angle;
    let about_x = sine_cosine(angle * style.tumble);
    let about_y = sine_cosine(angle);
    var x = vec3f(about_y.y, 0.0, -about_y.x);
    var y = vec3f(about_x.x * about_y.x, about_x.y, about_x.x * about_y.y);
    var centre = instance.position;
    if style.is_aligned != 0u {
        let reach = instance.reach;
        y = select(vec3f(0.0, 1.0, 0.0), normalize(reach), dot(reach, reach) > 1e-20);
        x = normalize(cross(y, select(vec3f(0.0, 0.0, 1.0), vec3f(1.0, 0.0, 0.0), abs(y.z) > 0.99)));
        centre += y * half.y;
    }
    let z = cross(x, y);
    let solid = Solid(vec4f(x, -dot(x, centre)), vec4f(y, -dot(y, centre)), vec4f(z, -dot(z, centre)), half);

    let pixel_m = length(centre) * settings.radians_per_px;
    // The most that its shadow may be blurred. A speck's is too faint to need much, and there may be very many.
    let least_blur_m = max(max(settings.shadow_softness_m, pixel_m + pixel_m), 1e-4);
    let blur_m = max(min(pixel_m * 10.0, most3(half) * 2.0), least_blur_m);
    bodies[index] = Body(
        solid.x, solid.y, solid.z, half, blur_m, instance.albedo, style.roughness, instance.emitted, style.cells_per_m,
    );
    let entry = index * 4u + select(0u, ROUND, style.form == SPHERE_FORM);
    let is_drawn = instance.size > 1e-4;
    bound_on_screen(entry, solid, centre, is_drawn);
    bound_shadow(entry, solid, centre, blur_m, is_drawn && style.casts_shadow != 0u);
}
