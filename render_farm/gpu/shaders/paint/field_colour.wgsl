// Colours every tile of a band from a field's grid of values: its cells' centres if HAS_CELLS, else the pixels' corners.
// Writes `plate`.

@group(1) @binding(0) var<uniform> field: Field;
@group(1) @binding(1) var<storage, read> values: array<f32>;
@group(1) @binding(2) var<storage, read> palette: array<vec4f>;
@group(1) @binding(3) var<storage, read_write> plate: array<vec4u>;

fn value(at: vec2i) -> f32 {
    let held = vec2u(clamp(at, vec2i(0), vec2i(field.grid) - 1));
    return values[held.y * field.grid.x + held.x];
}

// The palette repeats its last entry, so that there is always a next one.
fn colour_at(place: f32) -> vec4f {
    let held = min(max(place, 0.0), field.last);
    return lerp4(palette[u32(held)], palette[u32(held) + 1u], sub(held, floor(held)));
}

fn cell_colour(pixel: vec2u) -> vec4f {
    let x = mul(add(f32(pixel.x), 0.5), field.cells_per_px.x);
    let y = mul(add(f32(pixel.y + band.top_px), 0.5), field.cells_per_px.y);
    if HAS_LEVELS { return colour_at(floor(mul(value(vec2i(vec2f(x, y))), add(field.last, 1.0)))); }
    let centred = vec2f(sub(x, 0.5), sub(y, 0.5));
    let corner = floor(centred);
    var sum = vec4f(0.0);
    for (var i = 0; i < 4; i++) {
        let at = vec2i(corner) + vec2i(i & 1, i >> 1u);
        let weight = mul(sub(1.0, abs(sub(centred.x, f32(at.x)))), sub(1.0, abs(sub(centred.y, f32(at.y)))));
        sum = add4(sum, scale4(colour_at(mul(value(at), field.last)), weight));
    }
    return sum;
}

fn pixel_colour(pixel: vec2u) -> vec4f {
    if HAS_CELLS { return cell_colour(pixel); }
    let at = vec2i(pixel);
    let corners = vec4f(value(at), value(at + vec2i(1, 0)), value(at + vec2i(0, 1)), value(at + 1));
    let mean = mul(add(add(corners.x, corners.y), add(corners.z, corners.w)), 0.25);
    if !HAS_LEVELS { return colour_at(mul(mean, field.last)); }
    // A contour is anti-aliased by the share of the pixel's range of values that lies above it.
    let levels = add(field.last, 1.0);
    let range = max(abs(sub(corners.w, corners.x)), abs(sub(corners.z, corners.y)));
    let width = max(mul(mul(range, levels), 0.85), 1e-6);
    let top = add(mul(mean, levels), mul(width, 0.5));
    return colour_at(add(sub(floor(top), 1.0), unit_clamp(mul(sub(top, floor(top)), reciprocal(width)))));
}

@compute @workgroup_size(LANES)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let tile = flat_group(group, groups);
    let start = lane_start(vec2u(tile % field.tiles_across, tile / field.tiles_across), lane);
    if !in_band(start) { return; }
    var r = vec4u(0u);
    var g = vec4u(0u);
    var b = vec4u(0u);
    for (var i = 0u; i < 8u; i++) {
        let steps = to_steps(pixel_colour(start + vec2u(i, 0u)), field.plate_steps) << vec4u(i / 4u * 16u);
        let is_here = vec4u(vec4u(i % 4u) == vec4u(0u, 1u, 2u, 3u));
        r |= is_here * steps.r;
        g |= is_here * steps.g;
        b |= is_here * steps.b;
    }
    plate[plate_index(tile, 0u, lane)] = r;
    plate[plate_index(tile, 1u, lane)] = g;
    plate[plate_index(tile, 2u, lane)] = b;
}
