// Sums the cells along each row of pixels of one shape, and applies its fill rule. Reads STRIPS and `cells`,
// writes `masks`.

// The masks of one shape in one row of tiles, left to right.
struct Strip { first: u32, end: u32, is_evenodd: u32 }

@group(1) @binding(0) var<storage, read> cells: array<vec4i>;
@group(1) @binding(1) var<storage, read_write> masks: array<vec4u>;

const WHOLE = i32(2u * SUBPIXELS * SUBPIXELS);

fn running_sum(before: i32, steps: vec4i) -> vec4i {
    return before + steps + vec4i(0, steps.xyz) + vec4i(0, 0, steps.xy) + vec4i(0, 0, 0, steps.x);
}

fn coverage(area: vec4i, is_evenodd: bool) -> vec4u {
    let folded = ((area + WHOLE) & vec4i(2 * WHOLE - 1)) - WHOLE;
    let covered = vec4u(min(abs(select(area, folded, is_evenodd)), vec4i(WHOLE)));
    let step = u32(WHOLE) / FULL_COVERAGE;
    return (covered + step / 2u) / step;
}

fn run(invocation: u32) {
    let index = invocation / SIDE_PX;
    if index >= count_of(STRIPS) { return; }
    let words = words_at(first_of(STRIPS) + index);
    let strip = Strip(words.x, words.y, words.z);
    let is_evenodd = strip.is_evenodd != 0u;
    let row = invocation % SIDE_PX;
    var area = 0;
    var mask = strip.first;
    loop {
        let first = mask * (MASK_CELLS / 4u);
        let a = running_sum(area, cells[first + row * 4u]);
        let b = running_sum(a.w, cells[first + row * 4u + 1u]);
        let c = running_sum(b.w, cells[first + row * 4u + 2u]);
        let d = running_sum(c.w, cells[first + row * 4u + 3u]);
        area = d.w + cells[first + SIDE_PX * 4u + row / 4u][row % 4u];
        masks[mask * LANES + row * 2u] = coverage(a, is_evenodd) | (coverage(b, is_evenodd) << 16u);
        masks[mask * LANES + row * 2u + 1u] = coverage(c, is_evenodd) | (coverage(d, is_evenodd) << 16u);
        mask++;
        if mask >= strip.end { break; }
    }
}
