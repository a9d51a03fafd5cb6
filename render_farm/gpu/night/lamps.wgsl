// One coarse node an invocation: the light that falls there from every lamp, and which way most of it comes from.

@group(1) @binding(1) var lamps: texture_storage_2d<rgba32uint, read>;

fn work_on(index: u32) {
    let node = vec2u(index % view.lamp_nodes.x, index / view.lamp_nodes.x);
    if node.y >= view.lamp_nodes.y { return; }
    let pixel = as_floats(node) * f32(CELL_PX * LAMP_CELLS);
    var light = vec3f();
    var towards = vec2f();
    for (var lamp = 0u; lamp < view.lamp_count; lamp++) {
        let shape = bitcast<vec4f>(textureLoad(lamps, texel_place(2u * lamp)));
        let colour = bitcast<vec4f>(textureLoad(lamps, texel_place(2u * lamp + 1u)));
        let offset = (shape.xy - pixel) * shape.z;
        let over_distance = inverseSqrt(dot(offset, offset) + 1.0);
        let falloff = over_distance * over_distance;
        light += colour.rgb * falloff;
        towards += offset * (colour.w * falloff * over_distance);
    }
    // Haze is never even.
    let place = on_display(pixel);
    let drift = view.air_drift_m;
    let mist = noise(place * vec2f(0.006, 0.016), drift * 0.006, view.air_time, 7u).x
        + 0.5 * noise(place * vec2f(0.02, 0.04), drift * 0.02, view.air_time, 8u).x;
    set_node(view.lamp_grid + index, vec4f(light, max(1.0 + 0.4 * mist, 0.2)));
    set_node(view.towards_grid + index, vec4f(towards / (peak(light) + 1e-6), 0.0, 0.0));
}
