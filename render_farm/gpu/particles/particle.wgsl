// What the kernels of particles share. A segment is a run of particles with consecutive indices and slots.
//
// A slot holds two vectors, and for a ribbon a ring of past positions. All else is a hash of its index.

struct Described { segment: Segment, emitter: Emitter }

@group(1) @binding(21) var<uniform> described: Described;
@group(1) @binding(22) var<storage, read_write> slots: array<vec4u>;
@group(1) @binding(23) var ages: texture_storage_2d<r32float, read>;
@group(1) @binding(24) var ink: texture_storage_2d<rgba32uint, read>;

// Copies, since under any branch llvmpipe loads a uniform lane by lane.
var<private> emitter: Emitter;
var<private> segment: Segment;

fn load_uniforms(invocation: u32) {
    emitter = described.emitter;
    segment = described.segment;
    let zero = zero_unlike_a_uniform(invocation);
    emitter.starts_on_ink |= zero;
    emitter.takes_ink_colour |= zero;
    emitter.past_points |= zero;
    segment.pose_count |= zero;
    segment.sample_stride |= zero;
    segment.palette_count |= zero;
}

struct Motion { position: vec3f, velocity: vec3f, spun_s: f32, grip: f32 }

// `age` is in ticks, at `segment.tick`.
struct Particle { motion: Motion, age: u32 }

fn ring_length() -> u32 { return select(0u, emitter.past_points + 1u, emitter.past_points > 0u); }
fn slot_of(number: u32) -> u32 { return (segment.first_slot + number) * (2u + ring_length()); }
fn past_point_at(number: u32, point: u32) -> u32 { return slot_of(number) + 2u + point % ring_length(); }

fn load_particle(number: u32) -> Particle {
    let a = bitcast<vec4f>(slots[slot_of(number)]);
    let b = slots[slot_of(number) + 1u];
    let motion = Motion(a.xyz, bitcast<vec3f>(b.xyz), a.w, f32(i32(b.w >> 16u)));
    return Particle(motion, (segment.tick - b.w) & 0xffffu);
}

fn store_particle(number: u32, particle: Particle) {
    let motion = particle.motion;
    let word = u32(i32(motion.grip)) << 16u | ((segment.tick - particle.age) & 0xffffu);
    slots[slot_of(number)] = bitcast<vec4u>(vec4f(motion.position, motion.spun_s));
    slots[slot_of(number) + 1u] = vec4u(bitcast<vec3u>(motion.velocity), word);
}

fn random(number: u32, stream: u32) -> vec3f {
    return unit_float(pcg3d(vec3u(emitter.seed, segment.first_index + number, stream)));
}

fn within(span: vec2f, share: f32) -> f32 { return mix(span.x, span.y, share); }
fn age_s_after(ticks: u32) -> f32 { return textureLoad(ages, vec2u(ticks % 1024u, ticks / 1024u)).x; }

fn is_alive(number: u32, particle: Particle) -> bool {
    return age_s_after(particle.age) < within(emitter.lifetime, random(number, BODY_STREAM).x);
}

// `place` is in shares of the frame.
struct InkPoint { place: vec2f, colour: vec3f }

fn ink_point(number: u32) -> InkPoint {
    let index = segment.first_index + number;
    let at = index / emitter.ink_run % emitter.ink_count;
    let texel = textureLoad(ink, texel_place(at));
    // Those that must share a place stand round it.
    let shift = select(vec2f(0.0), (random(number, SWAY_STREAM).xy - 0.5) * emitter.ink_spacing, index != at);
    return InkPoint(bitcast<vec2f>(texel.xy) + shift, unpack_pixel(texel.zw).rgb);
}
