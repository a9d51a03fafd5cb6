// What the two glow kernels share. drawing/glow.py describes a splat.
//
// Each tile has a linked list. `heads` holds the count of links and the count of lit tiles, then each tile's first link
// and the length of its list. A link is (splat, next link), and link 0 ends a list.

@group(1) @binding(0) var<uniform> settings: Settings;
@group(1) @binding(1) var<storage, read> splats: array<Splat>;

// A shading workgroup takes one batch of lit tiles. A software adapter gives each thread a run of workgroups, and the
// first batches are the heaviest, so the batches are dealt out over several rows of workgroups.
const BATCH_TILES = 32u;
const BATCH_ROWS = 8u;

fn head_of(tile: u32) -> u32 { return 2u * tile + 2u; }

// A point in a splat's own frame: (along, across), in radii.
fn to_splat_frame(centre_px: vec2f, axis_per_px: vec2f, point_px: vec2f) -> vec2f {
    let dx = sub(point_px.x, centre_px.x);
    let dy = sub(point_px.y, centre_px.y);
    return vec2f(
        add(mul(dx, axis_per_px.x), mul(dy, axis_per_px.y)),
        sub(mul(dy, axis_per_px.x), mul(dx, axis_per_px.y)),
    );
}
