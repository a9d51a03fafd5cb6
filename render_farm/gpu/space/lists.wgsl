// What the kernels that read the finished lists share.

@group(1) @binding(1) var<storage, read_write> cells: array<vec4u>;
@group(1) @binding(2) var<storage, read> entries: array<u32>;
@group(1) @binding(3) var<storage, read> bodies: array<Body>;
@group(1) @binding(4) var<uniform> lamps: array<Lamp, MAX_LAMPS>;

// Member by member, so that no adapter loads the rest.
fn load_solid(entry: u32) -> Solid {
    let index = entry / 4u;
    return Solid(bodies[index].x, bodies[index].y, bodies[index].z, bodies[index].half);
}

// The nearness of a cube's face along some rays.
fn face_nearness(solid: Solid, surface: u32, rays: Four) -> vec4f {
    let axis = surface & 3u;
    return pick4(all_along_axes(solid, rays), axis) * pick(planes_of(solid).near, axis);
}
