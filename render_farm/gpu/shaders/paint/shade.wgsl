// Paints tiles: the ground, then each tile's shapes in order. Writes a plate (STORES), the finished sheet (FINISHES) or
// both. An invocation has eight pixels of a row. A software adapter runs both sides of every branch, so the HAS_
// constants leave out what a class of tiles does not need; none of them changes a result. Twin: tests/paint/twin.py.

// `place` is the column and row. `live` has a bit for each input plate that holds the tile, then one for storing.
struct Tile { place: u32, first: u32, end: u32, live: u32 }
struct Tiles { count: u32, items: array<Tile> }
struct Entry { shape: u32, mask: u32 }
struct Point { u: vec4f, v: vec4f }

@group(1) @binding(0) var<uniform> job: Job;
@group(1) @binding(1) var<storage, read> tiles: Tiles;
@group(1) @binding(2) var<storage, read> entries: array<Entry>;
@group(1) @binding(3) var<storage, read> shapes: array<Shape>;
@group(1) @binding(4) var<storage, read> masks: array<vec4u>;
// For each row of the band: the inputs' weights, then what to add to them for each set of live inputs.
@group(1) @binding(5) var<storage, read> rows: array<vec4f>;
@group(1) @binding(6) var<storage, read> first_input: array<vec4u>;
@group(1) @binding(7) var<storage, read> second_input: array<vec4u>;
@group(1) @binding(8) var<storage, read_write> plate: array<vec4u>;

const ALPHA_STEPS = 65535.0;
const SOLID_ALPHA = vec4u(0xffffffffu);

fn from_steps(q: Quad) -> Quad {
    let step = job.plate_step;
    return Quad(scale4(q.r, step), scale4(q.g, step), scale4(q.b, step), scale4(q.a, 1.0 / ALPHA_STEPS));
}

fn from_plate(r: vec4u, g: vec4u, b: vec4u, a: vec4u) -> Pair {
    return Pair(
        from_steps(Quad(low_halves(r), low_halves(g), low_halves(b), low_halves(a))),
        from_steps(Quad(high_halves(r), high_halves(g), high_halves(b), high_halves(a))),
    );
}

fn with_input(sum: Pair, input: Pair, share: f32) -> Pair {
    let weight = vec4f(share);
    return Pair(summed(sum.left, weighted(input.left, weight)), summed(sum.right, weighted(input.right, weight)));
}

fn ground(live: u32, at: u32, y: u32) -> Pair {
    let row = flat_quad(rows[(1u + (live & 3u)) * band.height_px + y]);
    var sum = Pair(row, row);
    if INPUTS > 0u && (live & 1u) != 0u {
        var alpha = SOLID_ALPHA;
        if !IS_OPAQUE && (job.clear_inputs & 1u) != 0u { alpha = first_input[at + 3u * LANES]; }
        let input = from_plate(first_input[at], first_input[at + LANES], first_input[at + 2u * LANES], alpha);
        sum = with_input(sum, input, rows[y].x);
    }
    if INPUTS > 1u && (live & 2u) != 0u {
        var alpha = SOLID_ALPHA;
        if !IS_OPAQUE && (job.clear_inputs & 2u) != 0u { alpha = second_input[at + 3u * LANES]; }
        let input = from_plate(second_input[at], second_input[at + LANES], second_input[at + 2u * LANES], alpha);
        sum = with_input(sum, input, rows[y].y);
    }
    return sum;
}

// Gives what was stored, so that a frame finished now equals one finished later from the plate.
fn store(painted: Pair, at: u32) -> Pair {
    let r = pack_halves(painted.left.r, painted.right.r, job.plate_steps);
    let g = pack_halves(painted.left.g, painted.right.g, job.plate_steps);
    let b = pack_halves(painted.left.b, painted.right.b, job.plate_steps);
    var a = SOLID_ALPHA;
    plate[at] = r;
    plate[at + LANES] = g;
    plate[at + 2u * LANES] = b;
    if !IS_OPAQUE {
        a = pack_halves(painted.left.a, painted.right.a, ALPHA_STEPS);
        plate[at + 3u * LANES] = a;
    }
    return from_plate(r, g, b, a);
}

fn paint_point(shape: Shape, x: vec4f, y: f32) -> Point {
    let u = add4(scale4(x, shape.linear.x), vec4f(add(mul(y, shape.linear.z), shape.offset.x)));
    var v = vec4f(add(mul(y, shape.linear.w), shape.offset.y));
    if HAS_FEATHER || HAS_RADIAL || HAS_IMAGE { v = add4(scale4(x, shape.linear.y), v); }
    return Point(u, v);
}

fn gradient(shape: Shape, left: Point, right: Point) -> Pair {
    let is_radial = HAS_RADIAL && (shape.style & 0xffu) == RADIAL;
    let on_left = select(left.u, radial_place(left.u, left.v, shape.detail.y), is_radial);
    let on_right = select(right.u, radial_place(right.u, right.v, shape.detail.y), is_radial);
    let spread = shape.detail.x;
    let ramp = shape.source;
    var pair = ramp_colours(spread_place(on_left, spread), spread_place(on_right, spread), ramp.x, ramp.y);
    pair.left.a = select(pair.left.a, ZERO, vec4(is_radial) & (on_left < ZERO));
    pair.right.a = select(pair.right.a, ZERO, vec4(is_radial) & (on_right < ZERO));
    return Pair(tinted(pair.left, pair.left.a), tinted(pair.right, pair.right.a));
}

// The light of a shape on four pixels, where its colour is `fill` unless it is an image.
fn source(shape: Shape, point: Point, coverage: vec4f, fill: Quad) -> Quad {
    let shading = shape.style & 0xffu;
    let u = point.u;
    let v = point.v;
    let opacity = shape.colour.a;
    var alpha = vec4f(opacity);
    if HAS_SOFT { alpha = select(alpha, soft_alpha(u, v, opacity), !HAS_OTHERS || shading == SOFT); }
    if HAS_SPECK {
        let share = mul4(speck_share(u, shape.detail.x), speck_share(v, shape.detail.y));
        let sampled = scale4(soft_alpha(u, v, opacity), shape.detail.z);
        let mixed = add4(sampled, scale4(max(share, ZERO), mul(opacity, shape.detail.w)));
        alpha = select(alpha, mixed, shading == SPECK);
    }
    if HAS_FEATHER {
        let across = feather_share(u, shape.detail.x, shape.more.x, shape.more.z);
        let down = feather_share(v, shape.detail.y, shape.more.y, shape.more.w);
        let mean = min(scale4(mul4(across, down), shape.detail.z), ONE);
        alpha = select(alpha, scale4(mean, opacity), shading == FEATHER);
    }
    var colour = fill;
    if HAS_IMAGE && shading == IMAGE {
        colour = image_sum(u, v, shape.detail.xy, shape.source.x, shape.source.yz);
        alpha = vec4f(mul(opacity, shape.detail.z));
    }
    if HAS_MASK { alpha = mul4(alpha, coverage); }
    return weighted(colour, alpha);
}

fn held(q: Quad, is_opaque: bool) -> Quad {
    let ceiling = vec4f(job.ceiling);
    return Quad(min(q.r, ceiling), min(q.g, ceiling), min(q.b, ceiling), select(min(q.a, ONE), ONE, is_opaque));
}

fn settled(pair: Pair, is_outermost: bool) -> Pair {
    return Pair(held(pair.left, IS_OPAQUE && is_outermost), held(pair.right, IS_OPAQUE && is_outermost));
}

fn paint(tile: Tile, lane: u32, under: Pair, left_x: vec4f, right_x: vec4f, y: f32) -> Pair {
    var now = under;
    var beneath: array<Pair, max(DEPTH, 1u)>;
    var depth = 0u;
    for (var i = tile.first; i < tile.end; i++) {
        let entry = entries[i];
        let shape = shapes[entry.shape];
        let shading = shape.style & 0xffu;
        let left_at = paint_point(shape, left_x, y);
        let right_at = paint_point(shape, right_x, y);
        let colour = flat_quad(vec4f(shape.colour.rgb, 1.0));
        var fill = Pair(colour, colour);
        if HAS_RAMP && (shading == LINEAR || shading == RADIAL) { fill = gradient(shape, left_at, right_at); }
        if DEPTH > 0u {
            let closes = shading == GROUP;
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
        var left = ONE;
        var right = ONE;
        if HAS_MASK && entry.mask != NO_MASK {
            let words = masks[entry.mask * LANES + lane];
            left = scale4(low_halves(words), 1.0 / f32(FULL_COVERAGE));
            right = scale4(high_halves(words), 1.0 / f32(FULL_COVERAGE));
        }
        let mode = (shape.style >> 8u) & 0xffu;
        let is_outermost = DEPTH == 0u || depth == 0u;
        let light = Pair(source(shape, left_at, left, fill.left), source(shape, right_at, right, fill.right));
        if HAS_OTHERS {
            now = settled(Pair(blend(now.left, light.left, mode), blend(now.right, light.right, mode)), is_outermost);
        } else {
            now = Pair(summed(now.left, light.left), summed(now.right, light.right));
        }
    }
    // Light that only adds comes to the same whether it is held to the ceiling at each step or at the end.
    if !HAS_OTHERS { now = settled(now, true); }
    return now;
}

fn write_quad(light: Quad, start: vec2u) {
    let words = pack_quad(light);
    write_pair(vec4u(words[0].x, words[1].x, words[0].y, words[1].y), start);
    write_pair(vec4u(words[0].z, words[1].z, words[0].w, words[1].w), start + vec2u(2u, 0u));
}

@compute @workgroup_size(LANES)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let index = flat_group(group, groups);
    if index >= tiles.count { return; }
    let tile = tiles.items[index];
    let place = vec2u(tile.place & 0xffffu, tile.place >> 16u);
    let start = lane_start(place, lane);
    if !in_band(start) { return; }
    let at = plate_index(place.y * job.tiles_across + place.x, 0u, lane);
    let left_x = add4(vec4f(f32(start.x)), vec4f(0.5, 1.5, 2.5, 3.5));
    let right_x = add4(left_x, vec4f(4.0));
    let y = add(f32(start.y + band.top_px), 0.5);

    var now = settled(ground(tile.live, at, start.y), true);
    if HAS_SHAPES { now = paint(tile, lane, now, left_x, right_x, y); }
    if STORES && (tile.live & 4u) != 0u { now = store(now, at); }
    if FINISHES {
        now = settled(now, true);
        write_quad(finish(now.left, left_x, y), start);
        write_quad(finish(now.right, right_x, y), start + vec2u(4u, 0u));
    }
}
