// Bind group 0 of every kernel: one band of the canvas. Rows and tiles count from the band's top.
//
// A tile holds this frame's pixels only if its stamp is `band.stamp`; any other tile stands for `band.blank`, whatever
// its pixels are. A pass that draws in such a tile writes all of its pixels. A pass stamps every tile that it draws in.
//
// Stamps are even. While a tile holds nothing but cached layers (see `Canvas.laid`), its stamp is one higher.

@group(0) @binding(0) var<uniform> band: Band;
@group(0) @binding(1) var<storage, read_write> pixels: array<vec2u>;
@group(0) @binding(2) var<storage, read_write> stamps: array<u32>;
@group(0) @binding(3) var<storage, read_write> faults: atomic<u32>;

fn flat_group(group: vec3u, groups: vec3u) -> u32 { return group.y * groups.x + group.x; }

// Where an item of a `Texels` or a `TextureCopy` lies.
fn texel_place(index: u32) -> vec2u { return vec2u(index % TEXELS_ACROSS, index / TEXELS_ACROSS); }

fn tile_count() -> u32 { return band.tiles_across * band.tiles_down; }
fn tile_corner(tile: u32) -> vec2u { return vec2u(tile % band.tiles_across, tile / band.tiles_across) * TILE_PX; }
fn in_frame(tile: u32) -> u32 { return band.top_px / TILE_PX * band.tiles_across + tile; }
fn is_lit(tile: u32) -> bool { return stamps[tile] / 2u == band.stamp / 2u; }
fn in_band(pixel: vec2u) -> bool { return pixel.x < band.width_px && pixel.y < band.height_px; }
fn pixel_index(pixel: vec2u) -> u32 { return pixel.y * band.width_px + pixel.x; }

// For a tile with more work than one invocation may do. The host then refuses the frame.
fn report_crowded_tile() { atomicOr(&faults, 1u); }

// Zero, to OR into a uniform that alone decides a branch or ends a loop. lavapipe 22.3 may compile such a kernel anew
// for every dispatch, with that uniform as a constant.
fn zero_unlike_a_uniform(invocation: u32) -> u32 { return invocation & band.opaque_zero; }
