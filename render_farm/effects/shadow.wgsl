// Light casts no shadow.
fn filtered(source: Split, at: Place) -> Split {
    let alpha = first_blur(at.frame).paint.a * own.opacity * (1.0 - source.paint.a);
    return Split(source.paint + vec4f(own.colour.rgb, 1.0) * alpha, source.light);
}
