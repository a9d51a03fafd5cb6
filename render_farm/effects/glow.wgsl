// In its own colours it falls on all that is darker, so bright marks keep their colour. In another, it lies behind.

// A blur in linear light looks flat out to a sudden edge. Thinning its faint parts lets it die away.
fn halo(blur: Split) -> vec3f {
    let thinned = Split(blur.paint * sqrt(blur.paint.a), blur.light);
    let light = select(spread_light(blur), spread_light(thinned), blur.paint.a > 1e-4);
    return select(light, own.colour.rgb * max(thinned.paint.a, peak_of(light)), own.has_colour != 0u);
}

fn filtered(source: Split, at: Place) -> Split {
    let light = (halo(first_blur(at.frame)) * 0.6 + halo(second_blur(at.frame)) * 0.4) * own.strength;
    let hidden = select(saturate(peak_of(source.paint.rgb)), source.paint.a, own.has_colour != 0u);
    return Split(source.paint, source.light + less_a_trace(light) * decode(1.0 - hidden));
}
