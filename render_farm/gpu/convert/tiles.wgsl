// What the conversion's kernels know of each tile of the frame, and how its light is added to the frame's.

@group(1) @binding(0) var<uniform> settings: Settings;
@group(1) @binding(1) var<storage, read_write> history: array<u32>;
@group(1) @binding(2) var<storage, read_write> tile_levels: array<TileLevels>;
@group(1) @binding(3) var<storage, read_write> levels: array<atomic<u32>>;  // Peak, a 64-bit total, then cells' sums.

// The bits of `history`.
const LIT = 1u;
const ONLY_SHEETS = 2u;
const CONVERTED = 4u;  // Else its codes and its levels are kept from an earlier frame.

struct TileLevels { peak: u32, total: u32, red: u32, green: u32, blue: u32 }

fn add_to_levels(frame_tile: u32, own: TileLevels) {
    if own.total == 0u { return; }
    add_to_cell(frame_tile, own);
    atomicMax(&levels[0], own.peak);
    if atomicAdd(&levels[1], own.total) > ~own.total { atomicAdd(&levels[2], 1u); }
}

fn add_to_cell(frame_tile: u32, own: TileLevels) {
    let row = frame_tile / band.tiles_across * settings.cell_rows / ((band.frame_height_px + TILE_PX - 1u) / TILE_PX);
    let column = frame_tile % band.tiles_across * settings.cell_columns / band.tiles_across;
    let at = 3u + row * settings.cell_columns + column;
    let cells = settings.cell_rows * settings.cell_columns;
    atomicAdd(&levels[at], own.red);
    atomicAdd(&levels[at + cells], own.green);
    atomicAdd(&levels[at + 2u * cells], own.blue);
}
