// Colours the listed TILES of a band from a field's grid of values: its cells' centres if HAS_CELLS, else a point every
// STEP_PX pixels from the band's corner. The ramp has a colour at each whole number to `field.last`. Writes `surface`.

@group(1) @binding(0) var<uniform> field: Field;
@group(1) @binding(1) var<storage, read> values: array<f32>;
@group(1) @binding(2) var<storage, read_write> surface: array<vec4u>;

const STEPS = vec4u(0u, 1u, 2u, 3u);

fn gather(at: vec4u) -> vec4f { return vec4f(values[at.x], values[at.y], values[at.z], values[at.w]); }

// Eight neighbours seldom span more than one stretch of the ramp, so only those that they lie on are visited.
fn colours_at(left: vec4f, right: vec4f) -> Pair {
    let last = i32(field.last) - 1;
    let lows = min(vec4i(left), vec4i(right));
    let highs = max(vec4i(left), vec4i(right));
    let low = clamp(min(min(lows.x, lows.y), min(lows.z, lows.w)), 0, last);
    let high = clamp(max(max(highs.x, highs.y), max(highs.z, highs.w)), 0, last);
    return ramp_colours(left, right, first_of(STRETCHES) + u32(low) * STRETCH_TEXELS, u32(high - low) + 1u);
}

fn cell_values(x: vec4f, y: f32) -> vec4f {
    let last = vec2f(field.grid - 1u);
    return gather(u32(clamp(y, 0.0, last.y)) * field.grid.x + vec4u(clamp(x, ZERO, vec4f(last.x))));
}

struct Neighbour { cell: vec4f, weight: vec4f }

// The cell whose centre is before (side 0) or after (side 1) a place.
fn neighbour(place: vec4f, side: u32) -> Neighbour {
    let centred = place - 0.5;
    let into = fract(centred);
    return Neighbour(floor(centred) + f32(side), select(ONE - into, into, side == 1u));
}

fn cell_colours(start: vec2u) -> Pair {
    let left = (vec4f(start.x + STEPS) + 0.5) * field.cells_per_px.x;
    let right = (vec4f(start.x + STEPS) + 4.5) * field.cells_per_px.x;
    let y = (f32(start.y + band.top_px) + 0.5) * field.cells_per_px.y;
    if HAS_LEVELS {
        let levels = field.last + 1.0;
        return colours_at(floor(cell_values(left, y) * levels), floor(cell_values(right, y) * levels));
    }
    // Bilinear, on the colours of the four nearest cells.
    var sum = Pair(CLEAR, CLEAR);
    for (var i = 0u; i < 4u; i++) {
        let on_left = neighbour(left, i % 2u);
        let on_right = neighbour(right, i % 2u);
        let row = neighbour(vec4f(y), i / 2u);
        let colours = colours_at(
            cell_values(on_left.cell, row.cell.x) * field.last,
            cell_values(on_right.cell, row.cell.x) * field.last,
        );
        sum.left = summed(sum.left, weighted(colours.left, on_left.weight * row.weight));
        sum.right = summed(sum.right, weighted(colours.right, on_right.weight * row.weight));
    }
    return sum;
}

// The places on the ramp of the pixels `steps` to the right of `start`, which lies on a column of the grid.
fn places(start: vec2u, steps: vec4u) -> vec4f {
    let per_px = 1.0 / f32(STEP_PX);
    let first = start.y / STEP_PX * field.grid.x + start.x / STEP_PX;
    let at = first + steps / STEP_PX;
    let down = (f32(start.y % STEP_PX) + 0.5) * per_px;
    let across = (vec4f(steps % STEP_PX) + 0.5) * per_px;
    let left = mix(gather(at), gather(at + field.grid.x), down);
    let rise = mix(gather(at + 1u), gather(at + 1u + field.grid.x), down) - left;
    let value = left + rise * across;
    if !HAS_LEVELS { return value * field.last; }
    // A contour is anti-aliased by the share of the pixel's range of values that lies above it.
    let levels = field.last + 1.0;
    let range = abs(rise) + abs(gather(at + field.grid.x) - gather(at));
    let width = max(range * (levels * (0.85 * per_px)), vec4f(1e-6));
    let top = value * levels + width * 0.5;
    return floor(top) - ONE + saturate(fract(top) / width);
}

fn run(invocation: u32) {
    let index = invocation / LANES;
    let lane = invocation % LANES;
    if index >= count_of(TILES) { return; }
    let tile = words_at(first_of(TILES) + index).xy;
    let start = lane_start(tile, lane);
    if !in_band(start) { return; }
    var colours: Pair;
    if HAS_CELLS {
        colours = cell_colours(start);
    } else {
        colours = colours_at(places(start, STEPS), places(start, STEPS + 4u));
    }
    let at = ((tile.y * field.tiles_across + tile.x) * LANES + lane) * 3u;
    surface[at] = pack_halves(colours.left.r, colours.right.r, field.surface_steps);
    surface[at + 1u] = pack_halves(colours.left.g, colours.right.g, field.surface_steps);
    surface[at + 2u] = pack_halves(colours.left.b, colours.right.b, field.surface_steps);
}
