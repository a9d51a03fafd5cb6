// One invocation a node of one level of Burt and Adelson's pyramid. Each level has every other node of the one before.
//
// On the way down (SHRINKS) it blurs the finer level into `sums`. On the way back it writes to `glow` the coarser
// level's glow, plus its own light times its weight. Twin: tests/sparks/test_glare.py.

@group(1) @binding(0) var<uniform> uploaded: Level;
@group(1) @binding(1) var<storage, read_write> sums: array<vec4i>;
@group(1) @binding(2) var<storage, read_write> glow: array<vec4f>;

// A copy, since under any branch llvmpipe loads a uniform lane by lane.
var<private> level: Level;

// Light beyond the frame is zero.
fn light_at(first: u32, size: vec2u, node: vec2i) -> vec4f {
    if any(node < vec2i(0)) || any(node >= vec2i(size)) { return vec4f(0.0); }
    return vec4f(vec3f(sums[first + u32(node.y) * size.x + u32(node.x)].rgb), 0.0);
}

fn finer_row(middle: vec2i) -> vec4f {
    let first = level.other_first;
    let size = level.other_size;
    let outer = light_at(first, size, middle - vec2i(2, 0)) + light_at(first, size, middle + vec2i(2, 0));
    let inner = light_at(first, size, middle - vec2i(1, 0)) + light_at(first, size, middle + vec2i(1, 0));
    return outer * 0.0625 + inner * 0.25 + light_at(first, size, middle) * 0.375;
}

fn own_light(node: vec2i) -> vec4f { return light_at(level.first, level.size, node); }

fn own_row(middle: vec2i) -> vec4f {
    let sides = own_light(middle - vec2i(1, 0)) + own_light(middle + vec2i(1, 0));
    return sides * 0.25 + own_light(middle) * 0.5;
}

fn coarser_index(node: vec2i) -> u32 {
    let held = vec2u(clamp(node, vec2i(0), vec2i(level.other_size) - 1));
    return level.other_first + held.y * level.other_size.x + held.x;
}

fn coarser_glow(node: vec2i) -> vec4f { return vec4f(glow[coarser_index(node)].rgb, 0.0); }

// The share that a node takes of the coarser nodes before, at and after its own: a cubic B-spline.
fn spline_weights(node: i32) -> vec3f {
    return select(vec3f(0.125, 0.75, 0.125), vec3f(0.0, 0.5, 0.5), (node & 1) == 1);
}

fn enlarged(node: vec2i) -> vec4f {
    let across = spline_weights(node.x);
    var down = spline_weights(node.y);
    var total = vec4f(0.0);
    for (var y = -1;; y++) {
        let middle = node / 2 + vec2i(0, y);
        let before = coarser_glow(middle - vec2i(1, 0)) * across.x;
        let sides = before + coarser_glow(middle + vec2i(1, 0)) * across.z;
        total += (sides + coarser_glow(middle) * across.y) * down.x;
        if y == 1 { break; }
        down = down.yzx;
    }
    return total;
}

fn run(index: u32) {
    level = uploaded;
    level.other_size.x |= zero_unlike_a_uniform(index);
    if index >= level.size.x * level.size.y { return; }
    let node = vec2i(vec2u(index % level.size.x, index / level.size.x));
    var total = vec4f(0.0);
    if SHRINKS {
        for (var y = -2;; y++) {
            let weight = select(select(0.0625, 0.25, abs(y) == 1), 0.375, y == 0);
            total += finer_row(2 * node + vec2i(0, y)) * weight;
            if y == 2 { break; }
        }
        sums[level.first + index] = vec4i(floor(total + 0.5));
        return;
    }
    if IS_FINEST {
        // It alone has not been blurred on the way down.
        for (var y = -1;; y++) {
            total += own_row(node + vec2i(0, y)) * select(0.25, 0.5, y == 0);
            if y == 1 { break; }
        }
    } else {
        total = own_light(node);
    }
    total *= level.weight;
    if level.other_size.x != 0u { total += enlarged(node); }
    if IS_FINEST {
        // Taking off a trace lets the glow end, so that distant tiles stay blank.
        let peak = max(max(max(total.r, total.g), total.b), 1e-9);
        total *= max(peak - TRACE, 0.0) / peak;
        total.a = select(0.0, 1.0, peak > TRACE);
    }
    glow[level.first + index] = total;
}
