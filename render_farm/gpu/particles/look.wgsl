// What a style shows at a point of its life.

@group(1) @binding(19) var ramps: texture_storage_2d<rgba32uint, read>;

fn style_vector(at: u32) -> vec4f {
    return bitcast<vec4f>(textureLoad(ramps, texel_place(at)));
}

struct Look { albedo: vec3f, emitted: vec3f, opacity: f32, size: f32 }

fn look_at(style: u32, life: f32) -> Look {
    let place = saturate(life) * f32(RAMP_STEPS);
    let step = min(u32(i32(place)), RAMP_STEPS - 1u);
    let at = style * STYLE_VECTORS + 2u * step;
    let along = place - f32(i32(step));
    let first = mix(style_vector(at), style_vector(at + 2u), along);
    let second = mix(style_vector(at + 1u), style_vector(at + 3u), along);
    return Look(first.xyz, vec3f(first.w, second.xy), second.z, second.w);
}
