// A body is a box or an ellipsoid: three unit axes, each with the eye's coordinate along it, and three half sizes.
//
// Being convex, it is hit where a ray has entered all of its planes before leaving any. That takes no clipping and
// leaves no cracks between faces; and as it cannot shadow itself, its shadow needs no bias.

struct Solid { x: vec4f, y: vec4f, z: vec4f, half: vec3f }

fn eye_in(solid: Solid) -> vec3f { return vec3f(solid.x.w, solid.y.w, solid.z.w); }

fn along_axes(solid: Solid, a: vec3f) -> vec3f {
    return vec3f(dot(solid.x.xyz, a), dot(solid.y.xyz, a), dot(solid.z.xyz, a));
}

fn all_along_axes(solid: Solid, a: Four) -> Four {
    return Four(dots(four(solid.x.xyz), a), dots(four(solid.y.xyz), a), dots(four(solid.z.xyz), a));
}

fn pick(a: vec3f, axis: u32) -> f32 { return select(select(a.z, a.y, axis == 1u), a.x, axis == 0u); }
fn pick4(a: Four, axis: u32) -> vec4f { return select(select(a.z, a.y, axis == 1u), a.x, axis == 0u); }

// A ray's component along an axis, times these, is the nearness at which it crosses that axis's two planes.
// An eye between the planes has no plane to enter by, and may leave by either.
struct Planes { near: vec3f, far: vec3f, is_between: vec3<bool> }

fn planes_of(solid: Solid) -> Planes {
    let eye = eye_in(solid);
    let inwards = select(vec3f(1.0), vec3f(-1.0), eye > vec3f(0.0));
    let gap = abs(eye) - solid.half;
    let is_between = gap <= vec3f(1e-9);
    return Planes(
        reciprocal(max(abs(gap), vec3f(1e-9))) * select(inwards, -inwards, is_between),
        reciprocal(abs(eye) + solid.half) * inwards,
        is_between,
    );
}

const NO_PLANE = 1e30;

// The nearness of the plane that rays enter by, and of the two that they may leave by, for each axis.
struct Crossings { enter: Four, leave: Four, leave_near: Four }

fn crossings_of(planes: Planes, rays: Four) -> Crossings {
    let near = product(rays, four(planes.near));
    let between = planes.is_between;
    let never = vec4f(NO_PLANE);
    let none = vec4f(0.0);
    return Crossings(
        Four(select(near.x, never, between.x), select(near.y, never, between.y), select(near.z, never, between.z)),
        product(rays, four(planes.far)),
        Four(select(none, near.x, between.x), select(none, near.y, between.y), select(none, near.z, between.z)),
    );
}

fn least_of(a: Four) -> vec4f { return min(min(a.x, a.y), a.z); }
fn most_of(a: Four) -> vec4f { return max(max(a.x, a.y), a.z); }

struct Hits { is_hit: vec4<bool>, nearness: vec4f, axis: vec4u }

fn box_hits(crossings: Crossings) -> Hits {
    let enter = crossings.enter;
    let nearness = least_of(enter);
    let leave = max(max(most_of(crossings.leave), most_of(crossings.leave_near)), 1.0 / FAR_M);
    let axis = select(select(vec4u(2u), vec4u(1u), nearness == enter.y), vec4u(0u), nearness == enter.x);
    return Hits(nearness > leave, nearness, axis);
}

// A body as the sun sees it. One narrower than the blur of a shadow's edge is widened, and made faint to match.
// The outline of a box is three strips: |point x sun| <= width, along each axis.
struct Outline { half: vec3f, sun: vec3f, width: vec3f }

fn outline_of(solid: Solid, blur_m: f32) -> Outline {
    let half = max(solid.half, vec3f(blur_m * 0.5));
    let sun = along_axes(solid, settings.towards_sun.xyz);
    return Outline(half, sun, half.yzx * abs(sun.zxy) + half.zxy * abs(sun.yzx));
}
