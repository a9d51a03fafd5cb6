// One node an invocation: all the soft light in front of the backdrop, and how much of the backdrop smoke hides.

const HAZE_ALBEDO = 0.006;
const SMOKE_ALBEDO = 0.1;

fn smoke_at(node: vec2f) -> f32 { return between_nodes(view.smoke_grid, view.nodes, node).x; }

fn work_on(index: u32) {
    let node = vec2u(index % view.nodes.x, index / view.nodes.x);
    if node.y >= view.nodes.y { return; }
    let coarse = as_floats(node) / f32(LAMP_CELLS);
    let falling = between_nodes(view.lamp_grid, view.lamp_nodes, coarse);
    let glare = node_at(view.glare_grid + index).rgb;
    var light = glare + falling.rgb * (falling.w * HAZE_ALBEDO * view.haze);
    var cover = 0.0;
    if HAS_SMOKE {
        // Smoke shades itself: what lies towards the light darkens a lump's far side.
        let towards = between_nodes(view.towards_grid, view.lamp_nodes, coarse).xy * view.nodes_per_m;
        let depth = node_at(view.smoke_grid + index).x;
        let before = smoke_at(as_floats(node) + towards * 6.0);
        let shade = clamp(1.0 + 0.9 * (depth - before) / (depth + before + 0.02), 0.3, 1.7) / (1.0 + 0.6 * before);
        cover = 1.0 - exp(-depth);
        light += (falling.rgb * (SMOKE_ALBEDO * shade) + min(glare, vec3f(0.6)) * 0.7 + view.sky.rgb * 0.8) * cover;
    }
    set_node(view.air_grid + index, vec4f(light, cover));
}
