// Lays one quad over another. Twin: tests/paint/twin.py.

fn blend_channel(under: vec4f, under_alpha: vec4f, source: vec4f, hidden: vec4f, mode: u32) -> vec4f {
    var added = source;
    if HAS_PRODUCTS {
        let share = select(ONE, ONE - under_alpha + under, mode == MULTIPLY);
        added = source * select(share, ONE - min(under, ONE), mode == SCREEN);
    }
    return under - under * hidden + added;
}

// The four modes of the HTML canvas, with no limit on colour. HAS_PRODUCTS allows screen and multiply.
fn blend(under: Quad, source: Quad, mode: u32) -> Quad {
    let hidden = select(source.a, ZERO, mode == LIGHTER || mode == SCREEN);
    return Quad(
        blend_channel(under.r, under.a, source.r, hidden, mode),
        blend_channel(under.g, under.a, source.g, hidden, mode),
        blend_channel(under.b, under.a, source.b, hidden, mode),
        min(blend_channel(under.a, under.a, source.a, hidden, mode), ONE),
    );
}
