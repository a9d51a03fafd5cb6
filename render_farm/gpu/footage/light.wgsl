// From samples to linear Rec.709, where 1 is reference white. The HDR curves are those of ITU-R BT.2100.

fn pq_to_nits(signal: vec3f) -> vec3f {
    let e = pow(signal, 32.0 / 2523.0);
    return pow(max(e - 3424.0 / 4096.0, 0.0) / (2413.0 / 128.0 - 2392.0 / 128.0 * e), 16384.0 / 2610.0) * 10000.0;
}

// On the reference display of 1,000 nits.
fn hlg_to_nits(signal: vec3f) -> vec3f {
    let upper = (exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12.0;
    let scene = select(upper, signal * signal / 3.0, signal <= 0.5);
    return scene * (pow(dot(scene, vec3f(0.2627, 0.6780, 0.0593)), 0.2) * 1000.0);
}

fn light_of(first: f32, chroma: vec2f) -> vec3f {
    let signal = own.from_first.xyz * first + own.from_second.xyz * chroma.x
        + own.from_third.xyz * chroma.y + own.from_one.xyz;
    var light = signal;
    if IS_SRGB { light = decode(saturate(signal)); }
    if IS_PQ { light = pq_to_nits(saturate(signal)) / WHITE_NITS; }
    if IS_HLG { light = hlg_to_nits(saturate(signal)) / WHITE_NITS; }
    if HAS_PRIMARIES {
        light = vec3f(dot(own.to_red.xyz, light), dot(own.to_green.xyz, light), dot(own.to_blue.xyz, light));
    }
    light *= own.gain;
    if HAS_KNEE {
        // Each channel is rolled off as well as their peak, so that a bright sky runs to white as a camera's would.
        let shown = max(light, 0.0);
        light = mix(shown * tone_scale(peak_of(shown)), shown * tone_scale(shown), 0.5);
    }
    return light;
}

// Leaves light up to 0.4 as it is, and brings the rest under white, with reference white at 0.7.
fn tone_scale(light: floats) -> floats {
    let above = max(light, 0.4);
    return (1.0 - 0.36 / (above + 0.2)) / above;
}

// How much of a pixel the window covers, by the distance to its edge.
fn coverage(pixel: vec2f) -> f32 {
    let outside = abs(pixel.x * own.to_window.xy + pixel.y * own.to_window.zw + own.window_origin) - own.half_window;
    let sides = saturate(0.5 - outside * own.px_per_unit);
    let corner = outside + own.radius;
    let reach = length(corner);
    let rounded = saturate(0.5 - (reach - own.radius) * reach / length(corner / own.px_per_unit));
    return select(sides.x * sides.y, min(rounded, sides.x * sides.y), all(corner > vec2f(0.0)) && own.radius > 0.0);
}

// HIDES is for tiles in which nothing shows through.
fn lay(pixel: vec2u, light: vec3f, alpha: f32, is_drawn: bool, is_stored: bool) {
    let index = pixel_index(pixel);
    var laid = vec4f(light, 1.0);
    if !HIDES {
        var source = paint_of(light, alpha);
        if IS_PREMULTIPLIED_SOURCE { source = split(vec4f(to_matted(vec4f(light, alpha)), alpha)); }
        let covered = coverage(vec2f(pixel + vec2u(0u, band.top_px)) + 0.5);
        laid = layer_over(canvas_at(index, is_drawn), faded(source, covered), own.opacity, own.mode);
    }
    let words = pack_pixel(laid);
    if is_stored { pixels[index] = words; }
}
