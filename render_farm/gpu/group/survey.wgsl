// Sets a finding for each tile of a texture that is not wholly clear. An invocation has a row of a tile.

@group(1) @binding(0) var<storage, read_write> findings: array<atomic<u32>>;
@group(1) @binding(1) var image: texture_storage_2d<rgba32uint, read>;

fn run(invocation: u32) {
    let tiles = textureDimensions(image) / TILE_PX;
    let tile = min(invocation / TILE_PX, tiles.x * tiles.y - 1u);
    let start = vec2u(tile % tiles.x, tile / tiles.x) * TILE_PX + vec2u(0u, invocation % TILE_PX);
    var bits = vec4u(0u);
    for (var x = 0u; x < TILE_PX; x++) { bits |= textureLoad(image, start + vec2u(x, 0u)); }
    if any(bits != vec4u(0u)) { atomicOr(&findings[tile], 1u); }
}
