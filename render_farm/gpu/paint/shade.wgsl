// Paints the list of tiles OWN_TILES: the underlay, then each tile's shapes in order. Writes a surface (STORES), the
// layer cache (FINISHES) or both. An invocation has eight pixels of a row. The HAS_ constants leave out what a class
// of tiles does not need; none of them changes a result. Twin: tests/paint/twin.py.
//
// A software adapter runs both sides of every branch, and a loop's body once more after a test at its top has failed.
// So the painter's loops test at the bottom, and the host lists nothing that would need no turn.

// `place` is the column and row. `live` has a bit for each input surface that holds the tile, then one for storing.
struct Tile { place: u32, first: u32, end: u32, live: u32 }
// As `STYLE` in styles.py, with the `style` and `mask` of its entry in a tile's list.
struct Shape {
    colour: vec4f, linear: vec4f, detail: vec4f, more: vec4f, source: vec4u, offset: vec2f, style: u32, mask: u32,
}
struct Point { u: vec4f, v: vec4f }

@group(1) @binding(0) var<uniform> job: Job;
@group(1) @binding(4) var<storage, read> masks: array<vec4u>;
@group(1) @binding(6) var<storage, read> first_input: array<vec4u>;
@group(1) @binding(7) var<storage, read> second_input: array<vec4u>;
@group(1) @binding(8) var<storage, read_write> surface: array<vec4u>;

const ALPHA_STEPS = 65535.0;
const SOLID_ALPHA = vec4u(0xffffffffu);
// Simple shapes get an inner loop of their own, which skips the code for gradients. Images have loops enough: see
// RICH_TURNS_PER_SHAPE in bins.py.
const HAS_RUNS = HAS_RAMP && !HAS_IMAGE;

fn from_steps(q: Quad) -> Quad {
    let step = job.surface_step;
    return Quad(q.r * step, q.g * step, q.b * step, q.a / ALPHA_STEPS);
}

fn from_surface(r: vec4u, g: vec4u, b: vec4u, a: vec4u) -> Pair {
    return Pair(
        from_steps(Quad(low_halves(r), low_halves(g), low_halves(b), low_halves(a))),
        from_steps(Quad(high_halves(r), high_halves(g), high_halves(b), high_halves(a))),
    );
}

fn with_input(sum: Pair, input: Pair, share: f32) -> Pair {
    let weight = vec4f(share);
    return Pair(summed(sum.left, weighted(input.left, weight)), summed(sum.right, weighted(input.right, weight)));
}

// ROWS has, for each row of the band, the inputs' weights; then what to add to them, for each set of live inputs.
fn underlay(live: u32, slot: u32, y: u32) -> Pair {
    let row = flat_quad(floats_at(first_of(ROWS) + (1u + (live & 3u)) * band.height_px + y));
    let weights = floats_at(first_of(ROWS) + y);
    let channels = vec2u(3u) + ((vec2u(job.clear_inputs) >> vec2u(0u, 1u)) & 1u);
    var sum = Pair(row, row);
    if INPUTS > 0u && (live & 1u) != 0u {
        let at = slot * channels.x;
        var alpha = SOLID_ALPHA;
        if !IS_OPAQUE && channels.x == 4u { alpha = first_input[at + 3u]; }
        let input = from_surface(first_input[at], first_input[at + 1u], first_input[at + 2u], alpha);
        sum = with_input(sum, input, weights.x);
    }
    if INPUTS > 1u && (live & 2u) != 0u {
        let at = slot * channels.y;
        var alpha = SOLID_ALPHA;
        if !IS_OPAQUE && channels.y == 4u { alpha = second_input[at + 3u]; }
        let input = from_surface(second_input[at], second_input[at + 1u], second_input[at + 2u], alpha);
        sum = with_input(sum, input, weights.y);
    }
    return sum;
}

// Gives what was stored, so that a frame finished now equals one finished later from the surface.
fn store(painted: Pair, slot: u32) -> Pair {
    let at = slot * select(4u, 3u, IS_OPAQUE);
    let r = pack_halves(painted.left.r, painted.right.r, job.surface_steps);
    let g = pack_halves(painted.left.g, painted.right.g, job.surface_steps);
    let b = pack_halves(painted.left.b, painted.right.b, job.surface_steps);
    var a = SOLID_ALPHA;
    surface[at] = r;
    surface[at + 1u] = g;
    surface[at + 2u] = b;
    if !IS_OPAQUE {
        a = pack_halves(painted.left.a, painted.right.a, ALPHA_STEPS);
        surface[at + 3u] = a;
    }
    return from_surface(r, g, b, a);
}

// The compiler drops the loads that a kernel has no use for.
fn shape_of(entry: vec4u, first_shape: u32) -> Shape {
    let at = first_shape + entry.x * SHAPE_TEXELS;
    return Shape(
        floats_at(at), floats_at(at + 1u), floats_at(at + 2u), floats_at(at + 3u), words_at(at + 4u),
        floats_at(at + 5u).xy, entry.z, entry.y,
    );
}

fn paint_point(shape: Shape, x: vec4f, y: f32) -> Point {
    let u = x * shape.linear.x + (y * shape.linear.z + shape.offset.x);
    var v = vec4f(y * shape.linear.w + shape.offset.y);
    if HAS_FEATHER || HAS_RADIAL || HAS_IMAGE { v = x * shape.linear.y + v; }
    return Point(u, v);
}

fn gradient(shape: Shape, left: Point, right: Point, first_stretch: u32) -> Pair {
    let is_radial = HAS_RADIAL && (shape.style & 0xffu) == RADIAL_SHADING;
    let on_left = select(left.u, radial_place(left.u, left.v, shape.detail.y), is_radial);
    let on_right = select(right.u, radial_place(right.u, right.v, shape.detail.y), is_radial);
    let spread = shape.detail.x;
    let ramp = first_stretch + shape.source.x * STRETCH_TEXELS;
    var pair = ramp_colours(spread_place(on_left, spread), spread_place(on_right, spread), ramp, shape.source.y);
    if HAS_FOCUS {
        pair.left.a = select(pair.left.a, ZERO, vec4(is_radial) & (on_left < ZERO));
        pair.right.a = select(pair.right.a, ZERO, vec4(is_radial) & (on_right < ZERO));
    }
    return Pair(tinted(pair.left, pair.left.a), tinted(pair.right, pair.right.a));
}

// The light of a shape on four pixels, where its colour is `fill` unless it is an image.
fn source(shape: Shape, point: Point, coverage: vec4f, fill: Quad) -> Quad {
    let shading = shape.style & 0xffu;
    let u = point.u;
    let v = point.v;
    let opacity = shape.colour.a;
    var alpha = vec4f(opacity);
    if HAS_SOFT { alpha = select(alpha, soft_alpha(u, v, opacity), !HAS_OTHERS || shading == SOFT_SHADING); }
    if HAS_SPECK {
        let share = speck_share(u, shape.detail.x) * speck_share(v, shape.detail.y);
        let sampled = soft_alpha(u, v, opacity) * shape.detail.z;
        let mixed = sampled + max(share, ZERO) * (opacity * shape.detail.w);
        alpha = select(alpha, mixed, shading == SPECK_SHADING);
    }
    if HAS_FEATHER {
        let across = feather_share(u, shape.detail.x, shape.more.x, shape.more.z);
        let down = feather_share(v, shape.detail.y, shape.more.y, shape.more.w);
        let mean = min(across * down * shape.detail.z, ONE);
        alpha = select(alpha, mean * opacity, shading == FEATHER_SHADING);
    }
    var colour = fill;
    if HAS_IMAGE && shading == IMAGE_SHADING {
        let image = image_sum(u, v, shape.detail.xy, shape.source.x, shape.source.yz);
        colour = Quad(image.r * shape.colour.r, image.g * shape.colour.g, image.b * shape.colour.b, image.a);
        alpha = vec4f(opacity * shape.detail.z);
    }
    if HAS_MASK { alpha *= coverage; }
    return weighted(colour, alpha);
}

// `min` for a limit above 0. Floats then compare as their bits do, which spares a test for NaN.
fn at_most(x: vec4f, limit: f32) -> vec4f { return bitcast<vec4f>(min(bitcast<vec4i>(x), vec4i(bitcast<i32>(limit)))); }

fn held(q: Quad, ceiling: f32, is_opaque: bool) -> Quad {
    let alpha = select(min(q.a, ONE), ONE, is_opaque);
    return Quad(at_most(q.r, ceiling), at_most(q.g, ceiling), at_most(q.b, ceiling), alpha);
}

fn settled(pair: Pair, ceiling: f32, is_outermost: bool) -> Pair {
    let is_opaque = IS_OPAQUE && is_outermost;
    return Pair(held(pair.left, ceiling, is_opaque), held(pair.right, ceiling, is_opaque));
}

fn coverage_of(shape: Shape, lane: u32) -> array<vec4f, 2> {
    var words = vec4u(FULL_COVERAGE * 0x10001u);
    if HAS_MASK && shape.mask != NO_MASK { words = masks[shape.mask * LANES + lane]; }
    let step = 1.0 / f32(FULL_COVERAGE);
    return array(low_halves(words) * step, high_halves(words) * step);
}

// Whether an entry is of a flat colour, laid plainly or added, within the group that is open.
fn is_simple(entry: vec4u, depth: u32) -> bool { return (entry.z & ~(LIGHTER << 8u)) == (FLAT_SHADING | depth << 16u); }

fn with_simple(under: Pair, shape: Shape, lane: u32) -> Pair {
    let covered = coverage_of(shape, lane);
    let colour = flat_quad(vec4f(shape.colour.rgb, 1.0));
    let mode = (shape.style >> 8u) & LIGHTER;
    return Pair(
        blend(under.left, weighted(colour, covered[0] * shape.colour.a), mode),
        blend(under.right, weighted(colour, covered[1] * shape.colour.a), mode),
    );
}

fn paint(tile: Tile, lane: u32, under: Pair, left_x: vec4f, right_x: vec4f, y: f32) -> Pair {
    let ceiling = job.ceiling;
    let first_entry = first_of(ENTRIES);
    let first_shape = first_of(SHAPES);
    let first_stretch = first_of(STRETCHES);
    var now = under;
    var beneath: array<Pair, max(DEPTH, 1u)>;
    var depth = 0u;
    var i = tile.first;
    var entry = words_at(first_entry + i);
    loop {
        let shape = shape_of(entry, first_shape);
        let shading = shape.style & 0xffu;
        let left_at = paint_point(shape, left_x, y);
        let right_at = paint_point(shape, right_x, y);
        let colour = flat_quad(vec4f(shape.colour.rgb, 1.0));
        var fill = Pair(colour, colour);
        if HAS_RAMP && (shading == LINEAR_SHADING || shading == RADIAL_SHADING) {
            fill = gradient(shape, left_at, right_at, first_stretch);
        }
        if HAS_GROUP {
            let closes = shading == GROUP_SHADING;
            for (; depth < (shape.style >> 16u) + u32(closes); depth++) {
                beneath[depth] = now;
                now = Pair(CLEAR, CLEAR);
            }
            if closes {
                depth--;
                fill = now;
                now = beneath[depth];
            }
        }
        let covered = coverage_of(shape, lane);
        let mode = (shape.style >> 8u) & 0xffu;
        let is_outermost = DEPTH == 0u || depth == 0u;
        let left = source(shape, left_at, covered[0], fill.left);
        let right = source(shape, right_at, covered[1], fill.right);
        if HAS_OTHERS {
            now = Pair(blend(now.left, left, mode), blend(now.right, right, mode));
            now = settled(now, ceiling, is_outermost);
        } else {
            now = Pair(summed(now.left, left), summed(now.right, right));
        }
        i++;
        entry = words_at(first_entry + i);
        if HAS_RUNS && i < tile.end && is_simple(entry, depth) {
            loop {
                now = settled(with_simple(now, shape_of(entry, first_shape), lane), ceiling, is_outermost);
                i++;
                entry = words_at(first_entry + i);
                if i >= tile.end || !is_simple(entry, depth) { break; }
            }
        }
        if i >= tile.end { break; }
    }
    // Light that only adds comes to the same whether it is held to the ceiling at each step or at the end.
    if !HAS_OTHERS { now = settled(now, ceiling, true); }
    return now;
}

fn write_quad(light: Quad, start: vec2u) {
    let words = pack_quad(light);
    write_pair(vec4u(words[0].x, words[1].x, words[0].y, words[1].y), start);
    write_pair(vec4u(words[0].z, words[1].z, words[0].w, words[1].w), start + vec2u(2u, 0u));
}

// Invocations past the list's end or the band's edge run too, and write nothing.
fn run(invocation: u32) {
    let index = invocation / LANES;
    let lane = invocation % LANES;
    let words = words_at(first_of(OWN_TILES) + min(index, count_of(OWN_TILES) - 1u));
    let tile = Tile(words.x, words.y, words.z, words.w);
    let place = vec2u(tile.place & 0xffffu, tile.place >> 16u);
    let start = lane_start(place, lane);
    let shows = (index < count_of(OWN_TILES)) & (start.x < band.width_px) & (start.y < band.height_px);
    let slot = (place.y * job.tiles_across + place.x) * LANES + lane;
    let left_x = f32(start.x) + vec4f(0.5, 1.5, 2.5, 3.5);
    let right_x = left_x + 4.0;
    let y = f32(start.y + band.top_px) + 0.5;

    var now = settled(underlay(tile.live, slot, min(start.y, band.height_px - 1u)), job.ceiling, true);
    if HAS_SHAPES { now = paint(tile, lane, now, left_x, right_x, y); }
    if STORES && shows && (tile.live & 4u) != 0u { now = store(now, slot); }
    if FINISHES {
        now = settled(now, job.ceiling, true);
        let left = finish(now.left, left_x, y);
        let right = finish(now.right, right_x, y);
        if shows {
            write_quad(left, start);
            write_quad(right, start + vec2u(4u, 0u));
        }
    }
}
