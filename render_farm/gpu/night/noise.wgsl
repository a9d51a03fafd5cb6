// Value noise that drifts and changes, and can repeat in time.
//
// Time is cut into slices, each with a pattern of its own that drifts about that slice's moment. So no number grows
// with the length of the clip. `time` is the seeds of the slices before and after now, and how far now is between them.

fn lattice_noise(place: vec2f, seed: u32) -> vec2f {
    let corner = floor(place);
    let past = place - corner;
    let eased = past * past * (3.0 - 2.0 * past);
    let cell = bitcast<vec2u>(vec2i(corner));
    var bits = vec4u(cell.x * 0x8da6b343u + cell.y * 0xd8163841u + seed) + vec4u(0u, 0x8da6b343u, 0xd8163841u, 0x65bceb84u);
    bits = (bits ^ (bits >> vec4u(15u))) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> vec4u(13u))) * 0x297a2d39u;
    let first = vec4f(bitcast<vec4i>(bits) >> vec4u(20u));
    let second = vec4f(bitcast<vec4i>(bits << vec4u(12u)) >> vec4u(20u));
    let rows = mix(vec4f(first.xz, second.xz), vec4f(first.yw, second.yw), eased.x);
    return mix(rows.xz, rows.yw, eased.y) / 2048.0;
}

// Two numbers of about -1 to 1. The pattern moves by `drift` in one slice.
fn noise(place: vec2f, drift: vec2f, time: vec4u, salt: u32) -> vec2f {
    let past = bitcast<f32>(time.z);
    let held = clamp(place, vec2f(-1e6), vec2f(1e6)) - drift * past;
    // The weights' squares sum to about 1, or the pattern would fade between slices.
    let after = bitcast<f32>(time.w);
    let before = sqrt(1.0 - after * after);
    return lattice_noise(held, time.x + salt) * before + lattice_noise(held + drift, time.y + salt) * after;
}
