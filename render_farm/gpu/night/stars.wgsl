// Stars in flight, and the batches that say what to draw of them. The layouts are in drawing/night.py.
//
// A kernel defines `draw(batch, star, part)`. Each workgroup has one batch, which a texel of `batches` names.
// The first texel counts them.

@group(1) @binding(1) var stars: texture_storage_2d<rgba32uint, read>;
@group(1) @binding(2) var batches: texture_storage_2d<rgba32uint, read>;

const NEAREST_M = 20.0;

struct Batch { at: u32, parts: u32, clock_s: f32, hold_s: f32, gravity: f32, own: u32 }
struct Star { origin: vec3f, velocity: vec3f, light: vec3f, age_s: f32, life_s: f32, drag: f32, over_drag: f32, seed: u32 }
struct Seen { pixel: vec2f, nearness: f32, gain: f32 }

fn batch_floats(batch: Batch, texel: u32) -> vec4f { return bitcast<vec4f>(textureLoad(batches, texel_place(batch.at + texel))); }

// How far a body gets in `time_s` for each unit of its first speed.
fn coasted(drag: f32, over_drag: f32, time_s: f32) -> f32 { return (1.0 - exp(-min(drag * time_s, 30.0))) * over_drag; }

// The velocity at which wind, gravity and drag balance.
fn terminal(gravity: f32, over_drag: f32) -> vec3f { return view.wind.xyz - vec3f(0.0, gravity * over_drag, 0.0); }

struct Flight { place: vec3f, velocity: vec3f }

fn flight(batch: Batch, star: Star, age_s: f32) -> Flight {
    let thrown = coasted(star.drag, star.over_drag, age_s);
    let free_s = max(age_s - batch.hold_s, 0.0);
    let slowed = coasted(star.drag, star.over_drag, free_s);
    let drift = terminal(batch.gravity, star.over_drag);
    return Flight(
        star.origin + star.velocity * thrown + drift * (free_s - slowed),
        star.velocity * (1.0 - star.drag * thrown) + drift * (star.drag * slowed),
    );
}

// `gain` is the inverse square law, and lets nothing pop as it meets the water or the lens.
fn see(place: vec3f) -> Seen {
    let depth = dot(view.to_depth.xyz, place) + view.to_depth.w;
    let nearness = reciprocal(max(depth, NEAREST_M));
    let pixel = vec2f(dot(view.to_x.xyz, place) + view.to_x.w, dot(view.to_y.xyz, place) + view.to_y.w) * nearness;
    let closeness = nearness * VIEWER_M;
    let shown = saturate(min(place.y - view.floor_m, depth / NEAREST_M - 1.0));
    return Seen(clamp(pixel, vec2f(-1e5), vec2f(1e5)), nearness, closeness * closeness * shown);
}

// Like a sine of period 1, from two parabolas.
fn wave(x: floats) -> floats {
    let t = fract(x) - 0.5;
    return t * 16.0 * (0.5 - abs(t));
}

// A flow with no divergence: each component ignores its own axis.
fn eddy(place: vec3f) -> vec3f { return wave(place.yzx * 0.21 + place.zxy * 0.08) + wave(place.zxy * 0.27 + 0.3); }

// Three numbers in [0, 1) from the lowest 30 bits.
fn thirds(word: u32) -> vec3f { return (vec3f(vec3i((vec3u(word) >> vec3u(0u, 10u, 20u)) & vec3u(1023u))) + 0.5) / 1024.0; }

// Close to 2^x, which is all that a spread of sizes needs.
fn rough_exp2(x: f32) -> f32 { return bitcast<f32>(i32(x * 8388608.0) + 0x3f800000); }

@compute @workgroup_size(GROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    view = uploaded;
    let number = flat_group(group, groups);
    if number >= textureLoad(batches, vec2u(0u)).x { return; }
    // The batch's first texel, the workgroup's first job in it, the jobs for each star, and the step between stars.
    let task = textureLoad(batches, texel_place(1u + number));
    let counts = textureLoad(batches, texel_place(task.x));
    let job = task.y + lane;
    let member = job / task.z;
    if member >= counts.y { return; }
    let words = textureLoad(batches, texel_place(task.x + 1u));
    let times = bitcast<vec3f>(words.xyz);
    let batch = Batch(task.x, counts.z, times.x, times.y, times.z, words.w);

    let at = 3u * (counts.x + member * task.w);
    let start = bitcast<vec4f>(textureLoad(stars, texel_place(at)));
    let motion = bitcast<vec4f>(textureLoad(stars, texel_place(at + 1u)));
    let look = bitcast<vec4f>(textureLoad(stars, texel_place(at + 2u)));
    let seed = counts.w + member * 0x9e3779b9u;
    let star = Star(start.xyz, motion.xyz, look.xyz, batch.clock_s - start.w, motion.w, look.w, reciprocal(look.w), seed);
    draw(batch, star, job - member * task.z);
}
