// The eight samples of each pixel of a quad (2x2 pixels). `one_face.wgsl` or `search.wgsl` finds what they show.

// The same sample of each of the four pixels.
struct Sample { nearness: vec4f, surface: vec4u }

// Not an array: a software adapter indexes those slowly.
struct Samples { a: Sample, b: Sample, c: Sample, d: Sample, e: Sample, f: Sample, g: Sample, h: Sample }

// Direct3D's pattern, in pixels from the centre.
const AT = array(
    vec2f(1.0, -3.0) / 16.0, vec2f(-1.0, 3.0) / 16.0, vec2f(5.0, 1.0) / 16.0, vec2f(-3.0, -5.0) / 16.0,
    vec2f(-5.0, 5.0) / 16.0, vec2f(-7.0, -1.0) / 16.0, vec2f(3.0, 7.0) / 16.0, vec2f(7.0, -7.0) / 16.0,
);

// A vector at each pixel's centre, and how it changes from one pixel to the next.
struct Sloped { centre: Four, per_x: vec3f, per_y: vec3f }

fn rays_in(solid: Solid, rays: Four) -> Sloped {
    let per_x = along_axes(solid, settings.ray_per_x.xyz);
    return Sloped(all_along_axes(solid, rays), per_x, along_axes(solid, settings.ray_per_y.xyz));
}
