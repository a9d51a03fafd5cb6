// The value of a noise field, from 0 to 1, at each point of a grid. Writes `values`.

@group(1) @binding(0) var<uniform> field: Field;
@group(1) @binding(1) var<storage, read_write> values: array<f32>;

fn ease(t: f32) -> f32 { return t * t * (3.0 - 2.0 * t); }

fn noise(x: f32, y: f32, seed: u32) -> f32 {
    let i = bitcast<u32>(i32(floor(x))) + vec4u(0u, 1u, 0u, 1u);
    let j = bitcast<u32>(i32(floor(y))) + vec4u(0u, 0u, 1u, 1u);
    let corners = vec4f(vec4i(lattice_hash(i, j, seed) >> 8u)) * 0x1p-24f;
    let across = ease(fract(x));
    return mix(mix(corners.x, corners.y, across), mix(corners.z, corners.w, across), ease(fract(y)));
}

// The octaves' weighted mean, less a half.
fn fractal(x: f32, y: f32, seed: u32) -> f32 {
    var sum = noise(x, y, seed);
    if OCTAVES > 1u { sum += 0.5 * noise(x * 2.0 + 17.3, y * 2.0 + 31.7, seed + 101u); }
    if OCTAVES > 2u { sum += 0.25 * noise(x * 4.0 + 34.6, y * 4.0 + 63.4, seed + 202u); }
    if OCTAVES > 3u { sum += 0.125 * noise(x * 8.0 + 51.9, y * 8.0 + 95.1, seed + 303u); }
    return sum * PER_WEIGHT - 0.5;
}

@compute @workgroup_size(GROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let groups_across = (field.grid.x + GROUP - 1u) / GROUP;
    let index = flat_group(group, groups);
    let at = vec2u(index % groups_across * GROUP + lane, index / groups_across);
    if any(at >= field.grid) { return; }
    var x = f32(at.x) * field.pitch.x + field.origin.x;
    var y = f32(at.y + field.first_row) * field.pitch.y + field.origin.y;
    if HAS_WARP {
        let push_x = fractal(x + 5.2, y + 1.3, field.seed + 7919u);
        let push_y = fractal(x + 1.7, y + 9.2, field.seed + 104729u);
        x += field.push * push_x;
        y += field.push * push_y;
    }
    values[at.y * field.grid.x + at.x] = saturate(0.5 + CONTRAST * fractal(x, y, field.seed));
}
