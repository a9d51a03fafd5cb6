// Footage whose samples are the canvas's pixels, with chroma on every other column. Each word is read once for a row of
// eight pixels.

// Four samples of the first plane, from a multiple of four.
fn first_run(x: u32, y: u32) -> vec4f {
    let low = textureLoad(first_plane, word_of(vec2u(x, y))).x;
    let high = textureLoad(first_plane, word_of(vec2u(x + 2u, y))).x;
    return from_words(vec4u(low, low, high, high), vec4u(0u, 1u, 2u, 3u));
}

struct ChromaRun { second: vec4f, third: vec4f, next: vec2f }

fn chroma_run(x: u32, y: u32) -> ChromaRun {
    let low = chroma_words(word_of(vec2u(x, y)));
    var high = low;
    if PER_WORD == 2u { high = chroma_words(word_of(vec2u(x + 2u, y))); }
    let lanes = vec4u(0u, 1u, 2u, 3u);
    let next = chroma_at(vec2u(min(x + 4u, u32(own.last_chroma.x)), y));
    return ChromaRun(from_words(vec4u(low.xx, high.xx), lanes), from_words(vec4u(low.yy, high.yy), lanes), next);
}

fn draw_row(start: vec2u, count: u32, is_drawn: bool) {
    own = uploaded;
    let y = start.y + band.top_px;
    let down = (f32(y) + 0.5 - own.chroma_centre.y) * own.chroma_scale.y;
    let rows = vec2u(clamp(floor(down) + vec2f(0.0, 1.0), 0.0, own.last_chroma.y));
    let upper = chroma_run(start.x / 2u, rows.x);
    let lower = chroma_run(start.x / 2u, rows.y);
    let next = mix(upper.next, lower.next, fract(down));
    var second = mix(upper.second, lower.second, fract(down));
    var third = mix(upper.third, lower.third, fract(down));
    var left = first_run(start.x, y);
    var right = first_run(start.x + 4u, y);
    var pixel = start;
    loop {
        let own_chroma = vec2f(second.x, third.x);
        let between = (own_chroma + vec2f(second.y, third.y)) * 0.5;
        lay(pixel, light_of(left.x, own_chroma), 1.0, false, count > 0u);
        lay(pixel + vec2u(1u, 0u), light_of(left.y, between), 1.0, false, count > 0u);
        pixel.x += 2u;
        if pixel.x == start.x + TILE_PX { break; }
        left = vec4f(left.zw, right.xy);
        right = right.zwzw;
        second = vec4f(second.yzw, next.x);
        third = vec4f(third.yzw, next.y);
    }
}
