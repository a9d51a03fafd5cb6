// Adds light to the film: three integer sums a pixel of the band, whose order cannot matter, and a bit for each
// that has overflowed.

@group(1) @binding(3) var<storage, read_write> film: array<atomic<u32>>;

fn deposit(pixel: u32, steps: vec3f) {
    let added = vec3u(vec3i(min(steps, vec3f(MAX_STEPS)) + 0.5));
    let at = 4u * pixel;
    let before = vec3u(atomicAdd(&film[at], added.r), atomicAdd(&film[at + 1u], added.g), atomicAdd(&film[at + 2u], added.b));
    // Whether a sum ever wraps depends only on its true total.
    let wraps = select(vec3u(0u), vec3u(1u, 2u, 4u), before + added < before);
    if any(wraps != vec3u(0u)) { atomicOr(&film[at + 3u], wraps.r | wraps.g | wraps.b); }
}

// `pixel` counts from the top of the frame.
fn deposit_at(pixel: vec2i, steps: vec3f) {
    let own = vec2u(pixel - vec2i(0, i32(band.top_px)));
    if in_band(own) && peak(steps) >= 0.5 { deposit(pixel_index(own), steps); }
}

// Shares a point among the four nearest pixels, so that it glides.
fn deposit_point(place_px: vec2f, steps: vec3f) {
    let corner = floor(place_px - 0.5);
    let past = place_px - 0.5 - corner;
    let pixel = vec2i(corner);
    let lower = steps * past.y;
    let upper = steps - lower;
    deposit_at(pixel, upper * (1.0 - past.x));
    deposit_at(pixel + vec2i(1, 0), upper * past.x);
    deposit_at(pixel + vec2i(0, 1), lower * (1.0 - past.x));
    deposit_at(pixel + vec2i(1, 1), lower * past.x);
}
