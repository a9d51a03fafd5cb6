// Contrast turns about the middle of encoded values. Nothing is clipped above white, or pushed further out of gamut.
fn filtered(source: Split, at: Place) -> Split {
    let alpha = source.paint.a;
    let before = encode(joined(source).rgb * own.gains.rgb);
    let turned = vec3f(dot(own.red.xyz, before), dot(own.green.xyz, before), dot(own.blue.xyz, before));
    let after = (turned - alpha * 0.5) * own.contrast + alpha * 0.5;
    return split(vec4f(decode(max(after, min(before, 0.0))), alpha));
}
