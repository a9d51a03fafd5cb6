// What a style shows at a point of its life.

@group(1) @binding(19) var<storage, read> ramps: array<vec4f>;

struct Look { albedo: vec3f, emitted: vec3f, opacity: f32, size: f32 }

fn look_at(style: u32, life: f32) -> Look {
    let place = saturate(life) * f32(RAMP_STEPS);
    let step = min(u32(i32(place)), RAMP_STEPS - 1u);
    let at = style * STYLE_VECTORS + 2u * step;
    let along = place - f32(i32(step));
    let first = mix(ramps[at], ramps[at + 2u], along);
    let second = mix(ramps[at + 1u], ramps[at + 3u], along);
    return Look(first.xyz, vec3f(first.w, second.xy), second.z, second.w);
}
