// The samples of a tile that one face fills, which are as `search.wgsl` would find them.

const TILES = FACE_TILES;

// The rays' component square to the face, and the factor that makes it a nearness.
struct Face { surface: u32, centre: vec4f, per_x: f32, per_y: f32, scale: f32 }

fn on_face(face: Face, at: vec2f) -> Sample {
    let rays = face.centre + (face.per_x * at.x + face.per_y * at.y);
    return Sample(rays * face.scale, vec4u(face.surface));
}

fn samples_of(tile: u32, corner: vec2u, rays: Four) -> Samples {
    let surface = cells[tile].w - MIXED;
    let axis = surface & 3u;
    let solid = load_solid(surface);
    let local = rays_in(solid, rays);
    let scale = pick(planes_of(solid).near, axis);
    let face = Face(surface, pick4(local.centre, axis), pick(local.per_x, axis), pick(local.per_y, axis), scale);
    return Samples(
        on_face(face, AT[0]), on_face(face, AT[1]), on_face(face, AT[2]), on_face(face, AT[3]),
        on_face(face, AT[4]), on_face(face, AT[5]), on_face(face, AT[6]), on_face(face, AT[7]),
    );
}
