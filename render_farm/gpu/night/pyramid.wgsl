// One step down or up a pyramid of nodes, whose RGB is light and whose fourth channel is smoke.
//
// The finest level is the integer sums, at the start of the buffer. Going down, a level is the tent-filtered mean of the one before. Going up, it is the coarser level through a cubic
// B-spline, plus its own share of the glare, plus the smoke that was summed in it.

@group(1) @binding(1) var<uniform> level: Level;

struct Pair { even: vec4f, odd: vec4f }

fn index_of(node: vec2i, size: vec2u) -> u32 {
    let held = vec2u(clamp(node, vec2i(0), vec2i(size) - 1));
    return held.y * size.x + held.x;
}

fn own(node: vec2i) -> vec4f {
    let at = index_of(node, level.size);
    let words = node_words(level.shrunk + at);
    return select(bitcast<vec4f>(words), vec4f(vec4i(min(words, vec4u(0x7fffffffu)))), level.shrunk == 0u);
}

fn tent(before: vec4f, at: vec4f, after: vec4f) -> vec4f { return (before + after) * 0.25 + at * 0.5; }

fn own_row(node: vec2i) -> vec4f { return tent(own(node - vec2i(1, 0)), own(node), own(node + vec2i(1, 0))); }

fn shrink(node: vec2i) {
    let at = index_of(node, level.coarser_size);
    let light = tent(own_row(2 * node - vec2i(0, 1)), own_row(2 * node), own_row(2 * node + vec2i(0, 1)));
    set_node(level.coarser_shrunk + at, vec4f(light.rgb, sums_at(level.coarser_sums + at).w));
}

fn own_pair(node: vec2i) -> Pair {
    let even = own(node);
    let odd = own(node + vec2i(1, 0));
    return Pair(tent(own(node - vec2i(1, 0)), even, odd), tent(even, odd, own(node + vec2i(2, 0))));
}

fn subdivided(before: vec4f, at: vec4f, after: vec4f) -> Pair {
    return Pair((before + after) * 0.125 + at * 0.75, (at + after) * 0.5);
}

fn coarser(node: vec2i) -> vec4f { return node_at(level.coarser_grown + index_of(node, level.coarser_size)); }

fn coarser_pair(node: vec2i) -> Pair { return subdivided(coarser(node - vec2i(1, 0)), coarser(node), coarser(node + vec2i(1, 0))); }

fn store(node: vec2i, wide: vec4f, near: vec4f) {
    if all(vec2u(node) < level.size) {
        set_node(level.grown + index_of(node, level.size), wide * level.coarser_weight + near * level.weights);
    }
}

fn grow(block: vec2i) {
    let above = coarser_pair(block - vec2i(0, 1));
    let beside = coarser_pair(block);
    let below = coarser_pair(block + vec2i(0, 1));
    let left = subdivided(above.even, beside.even, below.even);
    let right = subdivided(above.odd, beside.odd, below.odd);
    let node = 2 * block;
    let first = own_pair(node - vec2i(0, 1));
    let second = own_pair(node);
    let third = own_pair(node + vec2i(0, 1));
    let fourth = own_pair(node + vec2i(0, 2));
    store(node, left.even, tent(first.even, second.even, third.even));
    store(node + vec2i(1, 0), right.even, tent(first.odd, second.odd, third.odd));
    store(node + vec2i(0, 1), left.odd, tent(second.even, third.even, fourth.even));
    store(node + vec2i(1, 1), right.odd, tent(second.odd, third.odd, fourth.odd));
}

fn work_on(index: u32) {
    let node = vec2u(index % level.coarser_size.x, index / level.coarser_size.x);
    if node.y >= level.coarser_size.y { return; }
    if GROWS { grow(vec2i(node)); } else { shrink(vec2i(node)); }
}
