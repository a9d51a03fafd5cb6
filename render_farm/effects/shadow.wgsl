// Light casts no shadow. Taking off a trace lets the shadow end, so that distant tiles stay clear.
fn filtered(source: Split, at: Place) -> Split {
    let alpha = saturate(first_blur(at.frame).paint.a * 1.001 - 0.001) * own.opacity * (1.0 - source.paint.a);
    return Split(source.paint + vec4f(own.colour.rgb, 1.0) * alpha, source.light);
}
