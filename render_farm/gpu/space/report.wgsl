// Passes on what draw_mixed.wgsl found, as that has no binding to spare for the canvas's faults.

@group(1) @binding(1) var<storage, read> work: array<u32>;

fn work_on(index: u32) {
    if index == 0u && work[after_tile_lists(WAS_REFUSED)] != 0u { report_crowded_tile(); }
}
