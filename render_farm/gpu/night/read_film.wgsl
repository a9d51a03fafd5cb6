// Reads the film back, with the keep-clear rectangle dimmed and held under its ceiling.

@group(1) @binding(1) var<storage, read> film: array<u32>;

fn film_steps(pixel: vec2u) -> vec3f {
    let at = 3u * pixel_index(pixel);
    let steps = vec3f(vec3i(min(vec3u(film[at], film[at + 1u], film[at + 2u]), vec3u(u32(MAX_STEPS)))));
    if !HAS_CEILING { return steps; }
    let place = as_floats(pixel + vec2u(0u, band.top_px)) + 0.5;
    let outside = max(max(view.clear_px.xy - place, place - view.clear_px.zw), vec2f(0.0));
    let far = min(dot(outside, outside) * view.clear_per_px2, 1e4);
    let dimmed = steps * mix(view.clear_dim, 1.0, min(far, 1.0));
    return dimmed * min(view.clear_steps * (1.0 + 20.0 * far * (1.0 + far * far)) / max(peak(dimmed), 1.0), 1.0);
}
