// The cells of a grid that an instance may touch: a box of `size` cells from `first_cell`, narrowed by three strips.

// A footprint keeps its cell (i, j) if each |per_x * i + per_y * j + at_first| <= 1.
struct Strips { per_x: vec3f, per_y: vec3f, at_first: vec3f }

// If it `is_oval`, the instance lies within the ellipse that the first two strips enclose.
// If it `is_sharp`, it is a sprite that must be shaded at every pixel.
struct Footprint { strips: Strips, entry: u32, first_cell: u32, size: vec2u, is_oval: bool, is_sharp: bool }

// How far the strips are widened, in cells, to keep every cell that they touch.
const HALF_CELL = 0.51;

fn packed(footprint: Footprint) -> StoredFootprint {
    let strips = footprint.strips;
    let flags = u32(footprint.is_oval) | u32(footprint.is_sharp) << 1u;
    let shape = footprint.size.x | footprint.size.y << 15u | flags << 30u;
    return StoredFootprint(
        vec4u(bitcast<vec3u>(strips.per_x), footprint.entry),
        vec4u(bitcast<vec3u>(strips.per_y), footprint.first_cell),
        vec4u(bitcast<vec3u>(strips.at_first), shape),
    );
}

fn unpacked(stored: StoredFootprint) -> Footprint {
    let strips = Strips(bitcast<vec3f>(stored.a.xyz), bitcast<vec3f>(stored.b.xyz), bitcast<vec3f>(stored.c.xyz));
    let shape = stored.c.w;
    let size = vec2u(shape, shape >> 15u) & 0x7fffu;
    return Footprint(strips, stored.a.w, stored.b.w, size, (shape >> 30u & 1u) != 0u, shape >> 31u != 0u);
}
