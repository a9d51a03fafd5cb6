// Colour ramps, for eight pixels at once. Twin: tests/paint/twin.py.
//
// A ramp is a run of stretches in the table, from one stop to the next. Each has three texels: the colour at its
// start; the change in colour along it; and where it starts, with its steepness.

const STRETCH_TEXELS = 3u;

fn passed(change: vec4f, span: vec4f, place: vec4f) -> Quad {
    return weighted(flat_quad(change), saturate((place - span.x) * span.y));
}

// The colours, not premultiplied, of places that lie on `count` stretches from `texel`, or beyond the ramp's ends.
fn ramp_colours(left: vec4f, right: vec4f, texel: u32, count: u32) -> Pair {
    let start = flat_quad(floats_at(texel));
    var colours = Pair(start, start);
    var i = 0u;
    loop {
        let change = floats_at(texel + i * STRETCH_TEXELS + 1u);
        let span = floats_at(texel + i * STRETCH_TEXELS + 2u);
        colours.left = summed(colours.left, passed(change, span, left));
        colours.right = summed(colours.right, passed(change, span, right));
        i++;
        if i >= count { break; }
    }
    return colours;
}
