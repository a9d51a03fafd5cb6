// Blurs `source` along one axis, while it shrinks or enlarges it by `ratio`. The weight (1 - x^2)^4 is close to a
// Gaussian of variance 1/11, and comes smoothly to 0, so that nothing jumps as the radius changes.

@group(1) @binding(3) var source: texture_storage_2d<rgba32uint, read>;

fn texel_at(pixel: vec2i) -> vec4u {
    let along = select(pixel.x, pixel.y, own.is_down != 0u);
    let centre = (f32(along) + 0.5) * own.ratio - 0.5;
    let first = floor(centre - own.radius) + 1.0;
    let axis = select(vec2i(1, 0), vec2i(0, 1), own.is_down != 0u);
    let per_radius = 1.0 / own.radius;
    var tap = pixel + axis * (i32(first) - along);
    var away = first - centre;
    var sum = Split();
    var total = 0.0;
    loop {
        let x = away * per_radius;
        let bell = max(1.0 - x * x, 1e-3);
        let weight = (bell * bell) * (bell * bell);
        sum = plus(sum, faded(unpack_steps(textureLoad(source, texel_of(tap, own.source))), weight));
        total += weight;
        tap += axis;
        away += 1.0;
        if away >= own.radius { break; }
    }
    return pack_split(from_steps(faded(sum, 1.0 / total)));
}
