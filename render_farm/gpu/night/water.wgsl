// Moving water, seen from just above it. It reads the mirror: what stands above the waterline, in columns.
//
// Row j of the mirror is at the height (j / MIRROR_ROWS)^2 of its top, and blurred in proportion, as ripples too small
// to see would blur it. Row MIRROR_ROWS is the mean of the column, over the slopes that waves have.

fn mirror_at(column: f32, row: f32) -> vec3f {
    return between_nodes(view.mirror_grid, vec2u(view.mirror_columns, MIRROR_ROWS + 2u), vec2f(column, row)).rgb;
}

// A wave has height, so on the screen it shrinks with distance as fast in height as in width. Hence the logarithm.
fn ripples(across_m: f32, nearness: f32, rows_px: f32, length_m: f32, crests: f32, time: vec4u, salt: u32) -> vec2f {
    let place = vec2f(across_m / length_m, nearness * crests);
    return noise(place, vec2f(0.25, 0.8), time, salt) * saturate(rows_px / crests * 0.9 - 0.55);
}

// `place` is on the shore's plane, below the waterline.
fn water_at(place: vec2f) -> vec3f {
    let below_eye_m = view.eye_m.y - min(place.y, 0.0);
    let reached = view.eye_m.y / below_eye_m;  // How far towards the shore the ray meets the water.
    let across_m = mix(view.eye_m.x, place.x, reached) * (6.0 / view.eye_m.y);
    let nearness = log(below_eye_m);
    let rows_px = below_eye_m * view.shore_px_per_m;
    let swell = ripples(across_m, nearness, rows_px, 4.5, 10.0, view.swell_time, 11u);
    let chop = ripples(across_m + swell.y * 0.8, nearness + swell.y * 0.02, rows_px, 1.3, 30.0, view.chop_time, 12u);
    let ruffle = ripples(across_m + chop.y * 0.25, nearness + (swell.y + chop.y) * 0.012, rows_px, 0.33, 78.0, view.ruffle_time, 13u);
    // Far off, only the patches that gusts ruffle can be told apart.
    let far_streaks = noise(vec2f(place.x * 0.022, place.y * 0.36), vec2f(0.15, 0.4), view.chop_time, 14u) * (saturate(view.shore_px_per_m * 2.5 - 0.3) * view.roughness);
    let tilt = (0.5 * swell.x + 0.62 * chop.x + 0.5 * ruffle.x) * view.roughness;
    let lean = (0.5 * swell.y + 0.6 * chop.y + 0.6 * ruffle.y) * view.roughness;

    // A face that tilts towards us mirrors higher sky. One that tilts away is mostly hidden.
    let level_row = sqrt(max(-place.y, 0.0) * view.mirror_per_m);
    let row = clamp(level_row * (1.0 + 0.3 * tilt) + 0.5 * max(tilt, 0.0), 0.0, 0.98);
    let column = (place.x + lean * (1.5 + 70.0 * row * row) - view.mirror_left_m) * view.mirror_columns_per_m;
    let sharp = mirror_at(column, row * f32(MIRROR_ROWS));
    let broad = mirror_at(column + lean * 30.0 * view.mirror_columns_per_m, f32(MIRROR_ROWS));

    // A glint is a facet that faces a burst squarely. It shows only where the burst's light is strong.
    let facing = max(ruffle.x + 0.55 * chop.x + 0.3 * swell.x - 0.55, 0.0);
    let glint = facing * facing * 16.0 * min(peak(broad) * 12.0, 1.5) * view.roughness;
    let fresnel = 0.6 - 0.3 * min(row * 1.3, 1.0);
    let light = sharp * 0.75 + broad * (0.3 * view.roughness * max(1.0 + 1.1 * tilt, 0.1) + glint);
    // The farthest water mirrors little but the dark shore, and meets it in an uneven line.
    let open = saturate(level_row * 5.0 - 0.05 + 0.25 * lean + 0.2 * far_streaks.x);
    return light * (fresnel * view.reflectance * (0.2 + 0.8 * open) * (1.0 + 0.45 * far_streaks.y * (1.0 - saturate(level_row * 3.0))));
}
