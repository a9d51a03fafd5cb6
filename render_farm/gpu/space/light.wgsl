// The colour of a surface at four points: ambient light, lamps, and the sun with a GGX highlight.

// The lines of a grid take an eighth of each cell, and reflect as #404040 does beside #b0b0b0.
const LINE_WIDTH = 0.125;
const LINE_ALBEDO = 0.118;

fn normals_at(solid: Solid, surface: u32, points: Four) -> Four {
    let axis = surface & 3u;
    let eye = eye_in(solid);
    let face = select(vec3f(0.0), select(vec3f(-1.0), vec3f(1.0), eye > vec3f(0.0)), vec3u(axis) == vec3u(0u, 1u, 2u));
    var local = four(face);
    if HAS_SPHERES && axis == ROUND {
        let per_half = reciprocal(solid.half);
        local = units(product(plus(all_along_axes(solid, points), four(eye)), four(per_half * per_half)));
    }
    return plus(
        plus(times(four(solid.x.xyz), local.x), times(four(solid.y.xyz), local.y)), times(four(solid.z.xyz), local.z),
    );
}

// GGX with Schlick's Fresnel term and Hammon's visibility (GDC 2017), for a dielectric. Like the diffuse term, it is
// pi times the usual.
fn highlight(normals: Four, points: Four, facing_sun: vec4f, roughness: f32) -> vec4f {
    let from_eye = units(points);
    let halfway = units(minus(four(settings.towards_sun.xyz), from_eye));
    let alpha = max(roughness * roughness, 0.02);
    let alpha2 = alpha * alpha;
    let facing_half = saturate(dots(normals, halfway));
    let facing_eye = saturate(-dots(normals, from_eye));
    let spread = facing_half * facing_half * (alpha2 - 1.0) + 1.0;
    let masking = mix(facing_sun * facing_eye * 2.0, facing_sun + facing_eye, alpha);
    let grazing = saturate(dots(from_eye, halfway) + 1.0);
    let grazing2 = grazing * grazing;
    let fresnel = grazing2 * grazing2 * grazing * 0.96 + 0.04;
    return fresnel * (alpha2 * 0.5) / (spread * spread * max(masking, 1e-3));
}

// A grid's lines darken only `diffuse`.
struct Shade { diffuse: Four, rest: Four }

fn shade(surface: u32, normals: Four, points: Four, sunshine: vec4f) -> Shade {
    let index = surface / 4u;
    let facing_sun = max(dots(normals, four(settings.towards_sun.xyz)), 0.0);
    let sunlight = times(four(settings.sun.xyz), facing_sun * sunshine);
    var light = plus(sunlight, four(settings.ambient.xyz));
    if HAS_LAMPS {
        for (var lamp = 0u;; lamp++) {
            let to_lamp = minus(four(lamps[lamp].position.xyz), points);
            let per_m = inverse_root(dots(to_lamp, to_lamp) + LAMP_RADIUS_M2);
            let level = max(dots(normals, to_lamp), 0.0) * per_m * (per_m * per_m);
            light = plus(light, times(four(lamps[lamp].colour.xyz), level));
            if lamp + 1u == settings.lamp_count { break; }
        }
    }
    let shine = times(sunlight, highlight(normals, points, facing_sun, bodies[index].roughness));
    return Shade(product(light, four(bodies[index].albedo)), plus(shine, four(bodies[index].emitted)));
}

// `clear` is 0 on a grid's line and 1 off it.
fn colour_of(shade: Shade, clear: vec4f, depth: vec4f) -> Four {
    var colour = plus(times(shade.diffuse, clear * (1.0 - LINE_ALBEDO) + LINE_ALBEDO), shade.rest);
    if HAS_KNEE {
        let peak = most_of(colour);
        colour = times(colour, knee_scale(peak));
    }
    if HAS_FOG {
        let far = min(depth * settings.fog_per_m, vec4f(1e4));
        let far2 = far * far;
        let background = four(settings.background.xyz);
        colour = plus(background, times(minus(colour, background), reciprocal(far2 * far2 + 1.0)));
    }
    return colour;
}

// One set of a grid's lines, filtered over a pixel: `place` is in cells, and the rest are the terms of `clear_of`.
struct Lines { place: vec4f, slope: f32, offset: f32, gain: f32, base: f32 }

// A line thinner than a pixel is widened and paled, and lines too close to tell apart fade to their mean.
fn lines_along(solid: Solid, surface: u32, turn: u32, rays: Four, depth: vec4f, middle: vec4f) -> Lines {
    let normal = (surface & 3u) % 3u;
    let axis = (normal + turn) % 3u;
    let cells_per_m = bodies[surface / 4u].cells_per_m;
    let local = all_along_axes(solid, rays);
    let along = pick4(local, axis);
    let place = (along * depth + (pick(eye_in(solid), axis) + pick(solid.half, axis))) * cells_per_m;

    let inwards = sum4(pick4(local, normal) * middle);
    let skew = sum4(along * middle) * select(1.0, -1.0, inwards < 0.0);
    let slant = skew / max(abs(inwards), 1e-6);
    let per_x = along_axes(solid, settings.ray_per_x.xyz);
    let per_y = along_axes(solid, settings.ray_per_y.xyz);
    let x = abs(pick(per_x, axis) - slant * pick(per_x, normal));
    let y = abs(pick(per_y, axis) - slant * pick(per_y, normal));
    let pixel_m = (max(x, y) + min(x, y) * 0.5) * sum4(depth * middle);
    let pixel = max(pixel_m * (cells_per_m * 1.3), 1e-6);

    let drawn = clamp(pixel, LINE_WIDTH, 0.5);
    let slope = reciprocal(pixel);
    let kept = select(0.0, saturate(2.0 - pixel * 3.0), cells_per_m > 0.0);
    return Lines(
        place,
        slope,
        (drawn - 1.0) * 0.5 * slope + 0.5,
        -LINE_WIDTH / drawn * kept,
        select(1.0, 1.0 - LINE_WIDTH * (1.0 - kept), cells_per_m > 0.0),
    );
}

fn clear_of(lines: Lines, place: vec4f) -> vec4f {
    if !HAS_GRIDS { return vec4f(1.0); }
    let from_middle = abs(place - floor(place) - 0.5);
    return saturate(from_middle * lines.slope + lines.offset) * lines.gain + lines.base;
}
