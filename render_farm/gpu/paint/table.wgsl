// The lists that the host wrote for this round of painting. See table.py.

@group(1) @binding(14) var table: texture_storage_2d<rgba32uint, read>;
@group(1) @binding(15) var<uniform> parts: array<vec4u, MAX_PARTS>;

fn first_of(part: u32) -> u32 { return parts[part].x; }
fn count_of(part: u32) -> u32 { return parts[part].y; }

fn words_at(texel: u32) -> vec4u { return textureLoad(table, texel_place(texel)); }
fn floats_at(texel: u32) -> vec4f { return bitcast<vec4f>(words_at(texel)); }
