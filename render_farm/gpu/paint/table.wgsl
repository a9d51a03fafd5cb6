// Bind group 2: the lists that the host wrote for this round of painting. See table.py.

@group(2) @binding(0) var table: texture_storage_2d<rgba32uint, read>;
@group(2) @binding(1) var<uniform> parts: array<vec4u, MAX_PARTS>;

fn first_of(part: u32) -> u32 { return parts[part].x; }
fn count_of(part: u32) -> u32 { return parts[part].y; }

fn words_at(texel: u32) -> vec4u { return textureLoad(table, vec2u(texel % TABLE_WIDTH, texel / TABLE_WIDTH)); }
fn floats_at(texel: u32) -> vec4f { return bitcast<vec4f>(words_at(texel)); }
