// What the conversion's kernels know of each tile of the frame, and how its light is added to the frame's.

@group(1) @binding(0) var<uniform> settings: Settings;
@group(1) @binding(1) var<storage, read_write> history: array<u32>;
@group(1) @binding(2) var<storage, read_write> tile_levels: array<TileLevels>;
@group(1) @binding(3) var<storage, read_write> levels: array<atomic<u32>>;  // Peak, a 64-bit total, tiles converted.

// The bits of `history`.
const LIT = 1u;
const ONLY_CACHED = 2u;
const CONVERTED = 4u;  // Else its codes and its levels are kept from an earlier frame.

struct TileLevels { peak: u32, total: u32 }

fn add_to_levels(own: TileLevels) {
    if own.total == 0u { return; }
    atomicMax(&levels[0], own.peak);
    if atomicAdd(&levels[1], own.total) > ~own.total { atomicAdd(&levels[2], 1u); }
}
