// Lays paint over a pixel as design tools do, on encoded values, while light adds in linear light. Needs srgb.wgsl and
// blend.wgsl.
//
// A pixel is *matted* if it holds the light that it would show over black. An opaque canvas and a group's are. A
// transparent frame IS_PREMULTIPLIED instead, in linear light, as an EXR must be.

// `paint` is sRGB-encoded and premultiplied. `light` is linear, and covers nothing.
struct Split { paint: vec4f, light: vec3f }

fn peak_of(rgb: vec3f) -> f32 { return max(max(rgb.r, rgb.g), rgb.b); }

// Paint is as much of the colour as its alpha could show at white. The rest is light, with the same hue.
fn split(matted: vec4f) -> Split {
    let colour = max(matted.rgb, 0.0);
    let peak = peak_of(colour);
    let white = select(decode(matted.a), 1.0, matted.a == 1.0);
    let covered = select(colour, colour * (white / peak), peak > white);
    return Split(vec4f(encode(covered), matted.a), matted.rgb - covered);
}

fn joined(pixel: Split) -> vec4f { return vec4f(decode(pixel.paint.rgb) + pixel.light, pixel.paint.a); }

fn faded(pixel: Split, share: f32) -> Split { return Split(pixel.paint * share, pixel.light * share); }

// From straight linear colour.
fn paint_of(colour: vec3f, alpha: f32) -> Split { return Split(vec4f(encode(colour) * alpha, alpha), vec3f(0.0)); }

fn to_matted(premultiplied: vec4f) -> vec3f {
    let alpha = max(premultiplied.a, 1e-9);
    let straight = premultiplied.rgb / max(peak_of(premultiplied.rgb), alpha);
    return decode(encode(straight) * alpha) + (premultiplied.rgb - straight * alpha);
}

// Up to `most` of the colour is paint.
fn to_premultiplied(matted: vec4f, most: f32) -> vec3f {
    let alpha = max(matted.a, 1e-9);
    let covered = matted.rgb * min(most / max(max(peak_of(matted.rgb), peak_of(-matted.rgb)), 1e-12), 1.0);
    return decode(encode(covered) / alpha) * alpha + (matted.rgb - covered);
}

fn laid_over(under: vec4f, source: Split, mode: u32) -> vec4f {
    var beneath = under.rgb;
    if IS_PREMULTIPLIED { beneath = to_matted(under); }
    let hidden = vec4f(select(source.paint.a, 0.0, mode == LIGHTER || mode == SCREEN));
    let mixed = blend_channel(vec4f(encode(beneath), under.a), vec4f(under.a), source.paint, hidden, mode);
    var laid = vec4f(decode(mixed.rgb) + source.light, min(mixed.a, 1.0));
    if IS_PREMULTIPLIED {
        laid = vec4f(to_premultiplied(laid, decode(max(laid.a, peak_of(source.paint.rgb)))), laid.a);
    }
    return select(laid, under, all(source.paint == vec4f(0.0)) && all(source.light == vec3f(0.0)));
}

fn hides(source: Split, opacity: f32) -> bool { return !(ADDS || HAS_PRODUCTS) & (source.paint.a * opacity == 1.0); }

// With a layer's opacity, in any blend mode. `lighter` adds all of it as light.
fn layer_over(under: vec4f, source: Split, opacity: f32, mode: u32) -> vec4f {
    if ADDS {
        let sum = under + joined(source) * opacity;
        return vec4f(sum.rgb, min(sum.a, 1.0));
    }
    return laid_over(under, faded(source, opacity), mode);
}
