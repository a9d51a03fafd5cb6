// The sky and the far shore, premultiplied, at a place on the shore's plane.

@group(1) @binding(4) var shore: texture_storage_2d<rgba32uint, read>;

const STREET_LIGHT = vec3f(1.0, 0.62, 0.3);

// It deepens to blue overhead, and a town's glow warms it low down.
fn sky_at(height_m: f32) -> vec4f {
    let height = max(height_m, 0.0);
    let low = reciprocal(1.0 + height / 260.0);
    let glow = reciprocal(1.0 + height / 70.0);
    let tint = mix(vec3f(0.05, 0.09, 0.2), vec3f(1.0), low * low);
    return vec4f(view.sky.rgb * tint + STREET_LIGHT * (view.town_glow * glow * glow), view.sky.a);
}

fn shore_column(column: f32) -> vec4f {
    return bitcast<vec4f>(textureLoad(shore, texel_place(u32(i32(clamp(column, 0.0, view.shore_columns - 1.0))))));
}

// `falling` is the lamps' light there.
fn with_shore(sky: vec4f, place: vec2f, falling: vec3f) -> vec4f {
    let column = place.x * view.shore_columns_per_m + 0.5 * view.shore_columns - 0.5;
    let left = shore_column(floor(column));
    let right = shore_column(floor(column) + 1.0);
    let past = fract(column);
    let covers = mix(
        saturate((left.xyz - place.y) * view.shore_px_per_m + 0.5),
        saturate((right.xyz - place.y) * view.shore_px_per_m + 0.5),
        past,
    ) * saturate(place.y * view.shore_px_per_m + 0.5);
    let street = reciprocal(1.0 + max(place.y, 0.0) / 9.0);
    let lit = (falling * 0.0045 + STREET_LIGHT * (view.town_glow * (0.1 + 2.0 * street * street))) * mix(left.w, right.w, past);
    // Each rank is darker than the one behind, for there is less haze before it.
    let hills = mix(sky, sky * 0.4 + vec4f(0.0, 0.0, 0.0, 0.6), covers.x);
    let far = mix(hills, sky * 0.16 + vec4f(lit * 0.7, 0.84), covers.y);
    return mix(far, sky * 0.06 + vec4f(lit, 0.94), covers.z);
}
