// Adds the signed area that each piece of an edge cuts from each pixel to that pixel's cell, as a difference from the
// cell to its left. Reads PIECES, adds to `cells`. Sums of integers do not depend on order.

// No piece is level, so each takes at least one step.
struct Piece { start: u32, end: u32, mask: u32 }

@group(1) @binding(0) var<storage, read_write> cells: array<atomic<i32>>;

const STEP = i32(SUBPIXELS);

fn point(word: u32) -> vec2i { return vec2i(vec2u(word & 0xffffu, word >> 16u)); }

// A mask's cells are its rows, then one more for each row: what that row hands on to the tile on its right.
fn cell(mask: u32, column: i32, row: i32) -> u32 {
    let side = i32(SIDE_PX);
    return mask * MASK_CELLS + u32(select(row * side + column, side * side + row, column == side));
}

fn along(distance: i32, slope: f32) -> i32 { return i32(floor(f32(distance) * slope + 0.5)); }

fn run(index: u32) {
    if index >= count_of(PIECES) { return; }
    let words = words_at(first_of(PIECES) + index);
    let piece = Piece(words.x, words.y, words.z);
    let rises = point(piece.end).y < point(piece.start).y;
    let top = point(select(piece.start, piece.end, rises));
    let bottom = point(select(piece.end, piece.start, rises));
    // Mirrored so that the walk always goes right and down.
    let is_mirrored = bottom.x < top.x;
    let last = i32(SIDE_PX) - 1;
    let start = vec2i(select(top.x, (last + 1) * STEP - top.x, is_mirrored), top.y);
    let end = start + abs(bottom - top);
    let size = vec2f(end - start);
    let x_per_y = size.x / max(size.y, 1.0);
    let y_per_x = size.y / max(size.x, 1.0);

    var at = start;
    loop {
        let pixel = min(at >> vec2u(countTrailingZeros(SUBPIXELS)), vec2i(last));
        let limit = min((pixel + 1) * STEP, end);
        var next = limit;
        if (limit.x - start.x) * (end.y - start.y) < (limit.y - start.y) * (end.x - start.x) {
            next.y = clamp(start.y + along(limit.x - start.x, y_per_x), at.y, limit.y);
        } else {
            next.x = clamp(start.x + along(limit.y - start.y, x_per_y), at.x, limit.x);
        }
        let height = select(next.y - at.y, at.y - next.y, rises);
        let behind = at.x + next.x - 2 * STEP * pixel.x;
        let to_left = select(behind, 2 * STEP - behind, is_mirrored);
        let column = select(pixel.x, last - pixel.x, is_mirrored);
        atomicAdd(&cells[cell(piece.mask, column, pixel.y)], height * (2 * STEP - to_left));
        atomicAdd(&cells[cell(piece.mask, column + 1, pixel.y)], height * to_left);
        at = next;
        if at.y >= end.y { break; }
    }
}
