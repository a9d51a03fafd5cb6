// What the two glow kernels share. drawing/glow.py describes a splat.
//
// Each tile has a linked list. `heads` holds the count of links, the count of lit tiles, then each tile's first link.
// A link is (splat, next link), and link 0 ends a list.

@group(1) @binding(0) var<uniform> settings: Settings;
@group(1) @binding(1) var splats: texture_storage_2d<rgba32uint, read>;

fn texel(at: u32) -> vec4u { return textureLoad(splats, texel_place(at)); }

// Twin of SPLAT in glow.py.
fn splat_at(index: u32) -> Splat {
    let place = bitcast<vec4f>(texel(3u * index));
    let look = bitcast<vec4f>(texel(3u * index + 1u));
    let rest = texel(3u * index + 2u);
    return Splat(place.xy, place.zw, look.xyz, look.w, bitcast<f32>(rest.x), bitcast<f32>(rest.y), rest.z, rest.w);
}

// A shading workgroup takes one batch of lit tiles. A software adapter gives each thread a run of workgroups, and the
// first batches are the heaviest, so the batches are dealt out over several rows of workgroups.
const BATCH_TILES = 16u;
const BATCH_ROWS = 8u;

fn head_of(tile: u32) -> u32 { return tile + 2u; }

// A point in a splat's own frame: (along, across), in radii.
fn to_splat_frame(centre_px: vec2f, axis_per_px: vec2f, point_px: vec2f) -> vec2f {
    let dx = point_px.x - centre_px.x;
    let dy = point_px.y - centre_px.y;
    return vec2f(
        dx * axis_per_px.x + dy * axis_per_px.y,
        dy * axis_per_px.x - dx * axis_per_px.y,
    );
}
