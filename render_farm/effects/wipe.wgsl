fn filtered(source: Split, at: Place) -> Split {
    return dissolved(source, smoothstep(0.0, 1.0, dot(own.shown.xyz, vec3f(at.layer, 1.0))));
}
