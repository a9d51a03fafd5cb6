// Light on a glossy mark. It brightens the mark's own colours, so that they grow richer and never greyer; only a thin
// streak and the edges burn to the lamp's colour.

fn bell(x: f32) -> f32 {
    let left = max(1.0 - x * x, 0.0);
    return left * left * left;
}

fn filtered(source: Split, at: Place) -> Split {
    let across = dot(own.band.xyz, vec3f(at.layer, 1.0));
    let wash = bell(across) * own.presence;
    let streak = (bell(across * 5.0) + 0.45 * bell((across + 0.36) * 14.0)) * own.presence;
    let near = second_blur(at.frame).paint.a;
    let above = second_blur(at.frame - vec2f(0.6, 0.8) * own.bevel).paint.a;
    let rim = saturate((near - above) * 2.5) + saturate((1.0 - near) * 2.0) * 0.25;
    let shown = joined(source).rgb;
    let gloss = decode(source.paint.a) * (streak * (0.25 + 0.9 * saturate(peak_of(shown))) + rim * wash * 1.5);
    let spread = first_blur(at.frame);
    let veil = decode(spread.paint.a) * (0.35 * bell(across * 1.8) * own.presence);
    let bloom = (spread_light(spread) * spread.paint.a * (wash * wash) + veil) * (1.5 - source.paint.a * 0.9);
    var lit = shown + own.colour.rgb * (shown * (wash * 1.3) + gloss + bloom);
    // SDR clips each channel, which alone would turn orange to lemon. So some of the excess runs to white.
    let white = max(peak_of(shown), 1.0);
    let fits = min(white / peak_of(max(lit, 1e-9)), 1.0);
    let whitened = max(mix(vec3f(white), lit * fits, sqrt(fits)), shown);
    let for_sdr = mix(min(lit, vec3f(white)), whitened, 0.5 * saturate(fits * 3.0 - 0.6));
    lit = select(lit, for_sdr, own.is_sdr != 0u && fits < 1.0);
    return Split(source.paint, source.light + (lit - shown));
}
