// Footage at any place and size. A pixel is the mean over its footprint, which is bilinear filtering when that is one
// sample wide, and then has a quicker way.

struct Taps { start: vec2f, width: vec2f, last: vec2f, count: vec2u }

fn taps_of(centre: vec2f, footprint: vec2f, last: vec2f) -> Taps {
    return Taps(centre - footprint * 0.5, footprint, last, vec2u(ceil(footprint)) + 1u);
}

fn tap_sample(taps: Taps, tap: vec2u) -> vec2u {
    return vec2u(clamp(floor(taps.start) + vec2f(tap), vec2f(0.0), taps.last));
}

fn tap_weight(taps: Taps, tap: vec2u) -> f32 {
    let into = vec2f(tap) - fract(taps.start);
    let shared_part = max(min(into + 1.0, taps.width) - max(into, 0.0), 0.0);
    return shared_part.x * shared_part.y;
}

fn next_tap(taps: Taps, tap: vec2u) -> vec2u {
    return select(vec2u(tap.x + 1u, tap.y), vec2u(0u, tap.y + 1u), tap.x + 1u == taps.count.x);
}

// Straight colour counts by its alpha, or what lies under the clear parts would fringe the edges.
fn seen(sample: vec2u) -> f32 {
    if HAS_ALPHA && !IS_PREMULTIPLIED_SOURCE { return alpha_at(min(sample, vec2u(own.last))) + 1e-3; }
    return 1.0;
}

// The left and top, then the right and bottom, of the four samples round a point.
fn neighbours(point: vec2f, last: vec2f) -> vec4u {
    return vec4u(vec4i(clamp(floor(point).xyxy + vec4f(0.0, 0.0, 1.0, 1.0), vec4f(0.0), last.xyxy)));
}

// The first plane, and alpha.
fn first_mean(point: vec2f) -> vec2f {
    if FIRST_IS_BILINEAR {
        let n = neighbours(point - 0.5, own.last);
        let t = fract(point - 0.5);
        let rows = mix(vec2f(first_at(n.xy), first_at(n.xw)), vec2f(first_at(n.zy), first_at(n.zw)), t.x);
        return vec2f(mix(rows.x, rows.y, t.y), 1.0);
    }
    let taps = taps_of(point, own.footprint, own.last);
    var sum = vec3f(0.0);
    var tap = vec2u(0u);
    loop {
        let sample = tap_sample(taps, tap);
        let weight = tap_weight(taps, tap);
        sum += vec3f(first_at(sample), 1.0, 0.0) * (weight * seen(sample));
        if HAS_ALPHA { sum.z += alpha_at(sample) * weight; }
        tap = next_tap(taps, tap);
        if tap.y == taps.count.y { break; }
    }
    let alpha = saturate(sum.z * own.alpha_step / (taps.width.x * taps.width.y));
    return vec2f(sum.x / sum.y, select(1.0, alpha, HAS_ALPHA));
}

fn chroma_mean(point: vec2f) -> vec2f {
    let among = (point - own.chroma_centre) * own.chroma_scale;
    if CHROMA_IS_BILINEAR {
        let n = neighbours(among, own.last_chroma);
        let t = fract(among);
        return mix(mix(chroma_at(n.xy), chroma_at(n.zy), t.x), mix(chroma_at(n.xw), chroma_at(n.zw), t.x), t.y);
    }
    let taps = taps_of(among + 0.5, max(own.footprint * own.chroma_scale, 1.0), own.last_chroma);
    var sum = vec3f(0.0);
    var tap = vec2u(0u);
    loop {
        let sample = tap_sample(taps, tap);
        sum += vec3f(chroma_at(sample), 1.0) * (tap_weight(taps, tap) * seen(sample << vec2u(own.chroma_shift)));
        tap = next_tap(taps, tap);
        if tap.y == taps.count.y { break; }
    }
    return sum.xy / sum.z;
}

fn draw_row(start: vec2u, count: u32, is_drawn: bool) {
    own = uploaded;
    var pixel = start;
    loop {
        let centre = vec2f(pixel + vec2u(0u, band.top_px)) + 0.5;
        let point = clamp(centre.x * own.to_frame.xy + centre.y * own.to_frame.zw + own.frame_origin, -1e6, 1e6);
        let first = first_mean(point);
        lay(pixel, light_of(first.x, chroma_mean(point)), first.y, is_drawn, count > 0u);
        pixel.x++;
        if pixel.x >= start.x + count { break; }
    }
}
