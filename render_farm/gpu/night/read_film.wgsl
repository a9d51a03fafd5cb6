// Reads the film back, with the keep-clear rectangle dimmed and held under its ceiling.

@group(1) @binding(1) var<storage, read> film: array<vec4u>;
@group(1) @binding(2) var film_copy: texture_storage_2d<rgba32uint, read>;

fn film_words(at: u32) -> vec4u {
    if HAS_COPIES { return textureLoad(film_copy, texel_place(at)); }
    return film[at];
}

fn film_steps(pixel: vec2u) -> vec3f {
    let words = film_words(pixel_index(pixel));
    let most = vec3u(u32(MAX_STEPS));
    let steps = vec3f(vec3i(select(min(words.rgb, most), most, (vec3u(words.a) & vec3u(1u, 2u, 4u)) != vec3u(0u))));
    if !HAS_CEILING { return steps; }
    let place = as_floats(pixel + vec2u(0u, band.top_px)) + 0.5;
    let outside = max(max(view.clear_px.xy - place, place - view.clear_px.zw), vec2f(0.0));
    let far = min(dot(outside, outside) * view.clear_per_px2, 1e4);
    let dimmed = steps * mix(view.clear_dim, 1.0, min(far, 1.0));
    return dimmed * min(view.clear_steps * (1.0 + 20.0 * far * (1.0 + far * far)) / max(peak(dimmed), 1.0), 1.0);
}
