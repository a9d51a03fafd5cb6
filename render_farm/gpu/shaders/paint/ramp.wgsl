// Colour ramps, for eight pixels at once. Twin: tests/paint/twin.py.

// One stretch of a ramp: the colour changes by `change` while (place - start) * steepness goes from 0 to 1.
struct Stretch { change: vec4f, start: f32, steepness: f32 }

@group(1) @binding(12) var<storage, read> stretches: array<Stretch>;

fn passed(stretch: Stretch, place: vec4f) -> Quad {
    let share = unit_clamp4(scale4(sub4(place, vec4f(stretch.start)), stretch.steepness));
    return weighted(flat_quad(stretch.change), share);
}

// Not premultiplied.
fn ramp_colours(left: vec4f, right: vec4f, first: u32, count: u32) -> Pair {
    var colours = Pair(CLEAR, CLEAR);
    for (var i = first; i < first + count; i++) {
        let stretch = stretches[i];
        colours = Pair(summed(colours.left, passed(stretch, left)), summed(colours.right, passed(stretch, right)));
    }
    return colours;
}
