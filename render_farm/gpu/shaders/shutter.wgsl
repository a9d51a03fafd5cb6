// Adds each lit tile to a float32 sum or, for the last sample, replaces it with the mean.

@group(1) @binding(0) var<uniform> settings: Settings;
@group(1) @binding(1) var<storage, read_write> sums: array<vec4f>;
// For each tile, the last exposure in which any sample lit it. A tile's sums mean nothing in any other.
@group(1) @binding(2) var<storage, read_write> exposures: array<u32>;

fn wants(tile: u32) -> bool { return exposures[tile] == settings.exposure || is_lit(tile); }

fn run(tile: u32) {
    let has_sums = exposures[tile] == settings.exposure;
    exposures[tile] = settings.exposure;
    let is_last = settings.sample + 1u == settings.sample_count;
    if is_last { stamps[tile] = band.stamp; }

    let missed = unpack_pixel(band.blank) * f32(settings.sample);
    let corner = tile_corner(tile);
    let end = min(corner + TILE_PX, vec2u(band.width_px, band.height_px));
    for (var y = corner.y; y < end.y; y++) {
        for (var x = corner.x; x < end.x; x++) {
            let index = pixel_index(vec2u(x, y));
            var sum = missed;
            if has_sums { sum = sums[index]; }
            sum += unpack_pixel(pixels[index]);
            if is_last {
                pixels[index] = pack_pixel(sum * settings.share);
            } else {
                sums[index] = sum;
            }
        }
    }
}
