// Paint is multiplied by the grey that holds that share of the light.
fn filtered(source: Split, at: Place) -> Split {
    let kept = max(1.0 - own.strength * smoothstep(own.inner, 1.0, length((at.layer - own.centre) * own.per_px)), 0.0);
    return Split(vec4f(source.paint.rgb * select(encode(kept), 1.0, kept == 1.0), source.paint.a), source.light * kept);
}
