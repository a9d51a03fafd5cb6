fn filtered(source: Split, at: Place) -> Split {
    let kept = max(1.0 - own.strength * smoothstep(own.inner, 1.0, length((at.layer - own.centre) * own.per_px)), 0.0);
    return Split(vec4f(encode(decode(source.paint.rgb) * kept), source.paint.a), source.light * kept);
}
