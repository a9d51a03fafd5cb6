// Value noise on a lattice that is turned, so that it has no rows, and moved with each renewal. It belongs to the
// frame, as film's does, and does not move with the layer.

fn node(cell: vec2i) -> f32 {
    let hash = pcg3d(vec3u(bitcast<vec2u>(cell), own.key));
    return unit_float(hash.x) + unit_float(hash.y) - 1.0;
}

fn filtered(source: Split, at: Place) -> Split {
    let turned = at.frame.x * vec2f(0.8, 0.6) + at.frame.y * vec2f(-0.6, 0.8);
    let point = turned * own.per_px + unit_float(pcg3d(vec3u(own.key)).xy);
    let cell = vec2i(floor(point));
    let t = fract(point);
    let upper = mix(node(cell), node(cell + vec2i(1, 0)), t.x);
    let noise = mix(upper, mix(node(cell + vec2i(0, 1)), node(cell + 1), t.x), t.y);
    // Between nodes their mean is weaker than they are.
    let spread = t * t + (1.0 - t) * (1.0 - t);
    let grain = noise * inverseSqrt(spread.x * spread.y) * own.strength * 0.3;
    let colour = source.paint.rgb;
    let swing = sqrt(max(colour * (source.paint.a - colour), 0.0)) * saturate(colour * 8.0);
    let paint = clamp(colour + swing * grain, 0.0, source.paint.a);
    return Split(vec4f(paint, source.paint.a), source.light * (1.0 + grain));
}
