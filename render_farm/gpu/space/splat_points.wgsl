// LANES invocations a particle: adds its light straight to `sums`, in integers, so that order cannot matter.
//
// A point is some taps, each shared among four pixels. One that is wide, blurred or stretched has more of them.
// They come in runs, which the lanes take in turn.

@group(1) @binding(5) var<storage, read_write> sums: array<atomic<u32>>;
@group(1) @binding(6) var<storage, read> depths: array<vec2u>;
@group(1) @binding(7) var<storage, read> veils: array<u32>;

const GOLDEN_TURN = vec2f(-0.73736888, 0.67549029);
const GOLDEN_TURNS = 0.38196601;
const MOST_TAP_STEPS = 0x1p30f;

// Gives a bit for each channel that overflowed.
fn add_steps(word: u32, steps: vec3f) -> u32 {
    let added = vec3u(vec3i(steps));
    let old = vec3u(
        atomicAdd(&sums[word], added.x), atomicAdd(&sums[word + 1u], added.y), atomicAdd(&sums[word + 2u], added.z),
    );
    let flags = (old | (old + added)) >> 31u;
    return flags.x | flags.y << 1u | flags.z << 2u;
}

// `dither` is from 0 to 1, so that light too faint for a step still counts on average.
fn tap(place_px: vec2f, steps: vec3f, dither: f32) {
    let corner = floor(place_px + 0.5);
    let low = vec2f(0.0, f32(i32(band.top_px)));
    if any(corner < low) || any(corner > low + vec2f(vec2i(vec2u(band.width_px, band.height_px)))) { return; }
    let into = place_px + 0.5 - corner;
    let shares = vec4f(1.0 - into.x, into.x, 1.0 - into.x, into.x) * vec4f(vec2f(1.0 - into.y), vec2f(into.y));
    let pixel = vec2u(vec2i(corner - low));
    let tile = (max(pixel, vec2u(1u)) - 1u) / TILE_PX;
    atomicStore(&sums[tile.y * band.tiles_across + tile.x], 1u);
    let word = first_word(pixel);
    var overflows = add_steps(word, steps * shares.x + dither)
        | add_steps(word + 3u, steps * shares.y + dither) << 3u
        | add_steps(word + row_words(), steps * shares.z + dither) << 6u
        | add_steps(word + row_words() + 3u, steps * shares.w + dither) << 9u;
    // Whoever carries a sum past its top bit sets that bit again, so it ends up set in any order.
    while overflows != 0u {
        let bit = firstTrailingBit(overflows);
        atomicOr(&sums[word + bit / 6u * row_words() + bit % 6u], OVERFLOWED);
        overflows &= overflows - 1u;
    }
}

// The share of a point's light that solids and smoke let through.
fn seen_share(place_px: vec2f, depth: f32) -> f32 {
    let low = vec2f(0.0, f32(i32(band.top_px)));
    let held = clamp(place_px, low, low + vec2f(vec2i(vec2u(band.width_px, band.height_px))) - 0.5);
    let pixel = vec2u(vec2i(held));
    var share = 1.0;
    if HAS_BODIES {
        let verdict = cells[pixel.y / TILE_PX * band.tiles_across + pixel.x / TILE_PX].w;
        var solid = vec3f(FAR_M, FAR_M, 0.0);
        if verdict >= MIXED {
            let words = depths[pixel_index(to_band(pixel))];
            solid = vec3f(bitcast<vec2f>(words), f32(i32(words.y & 15u)) * 0.125);
        } else if verdict >= PLAIN {
            let rays = rays_through(Square(vec4f(held.x), vec4f(held.y)));
            solid.y = reciprocal(face_nearness(load_solid(verdict - PLAIN), verdict - PLAIN, rays).x);
        }
        let before = saturate((solid.xy - depth) / (depth * settings.radians_per_px * 8.0) + 0.5);
        share = mix(before.y, before.x, solid.z);
    }
    if HAS_VEIL {
        let word = veils[pixel_index(to_band(pixel))];
        let veil = from_half(vec2u(word, word >> 16u));
        share *= 1.0 - veil.x * saturate((depth - veil.y) / (depth * 0.06) + 0.5);
    }
    return share;
}

fn work_on(invocation: u32) {
    let number = invocation / LANES;
    load_uniforms(number);
    if number >= segment.count { return; }
    let particle = load_particle(number);
    let own = shown(number, particle);
    let look = look_at(segment.style, own.life);
    let position = held_near(own.position - settings.eye.xyz);
    let depth = dot(settings.forward.xyz, position);
    if own.size <= 0.0 || depth < NEAR_M || !is_alive(number, particle) { return; }
    let nearness = reciprocal(depth);
    let centre_px = project(position, nearness);
    var radius_px = min(min(own.size * look.size, 1e4) * 0.5 * settings.px_per_radian * nearness, 1e4);
    var span_px = vec2f(0.0);
    var length_px = 0.0;
    var share = seen_share(centre_px, depth);
    if IS_STRETCHED {
        let head = held_near(position + own.velocity * (emitter.stretch_s * 0.5));
        span_px = clamp(project(head, reciprocal(max(dot(settings.forward.xyz, head), NEAR_M))) - centre_px, -1e4, 1e4);
        length_px = length(span_px);
    }

    // As much light as a soft sprite of this shape has.
    var light = look.emitted * own.tint * (1.0471976 * radius_px * (radius_px + length_px));
    if SETTLES && emitter.takes_ink_colour != 0u {
        // Once all have landed they add up to the ink's own colours.
        let across_px = dot(settings.to_x.xyz, segment.right) * nearness;
        let downwards_px = dot(settings.to_x.xyz, segment.down) * nearness;
        let area_px = length(vec2f(across_px, dot(settings.to_y.xyz, segment.right) * nearness))
            * length(vec2f(downwards_px, dot(settings.to_y.xyz, segment.down) * nearness)) * emitter.ink_share;
        // Only at the very end, or a cloud as bright as the ink would seethe, and could fail the flash screening.
        let near = saturate(own.settled * 25.0 - 24.0);
        let landed = near * near;
        light = mix(light, own.ink_colour * area_px, landed);
        radius_px = mix(radius_px, sqrt(area_px), landed);
    }
    let blur_px = blur_px_at(depth) * (1.0 - own.settled);
    let reach_px = sqrt(0.5 * radius_px * radius_px + blur_px * blur_px);
    let covered_px = (3.0 * reach_px + 4.0 * length_px) * reach_px;
    let taps = clamp(floor(covered_px * segment.taps_per_px + 2.0 * length_px), 1.0, f32(i32(segment.most_taps)));
    let per_tap = reciprocal(taps);
    let gain = look.opacity * share * saturate((depth - NEAR_M) / NEAR_M) * per_tap * STEPS_PER_WHITE;
    let steps = clamp(converted(TO_REC2020, min(light, vec3f(1e20))) * gain, 0.0, MOST_TAP_STEPS);
    let extent_px = abs(span_px) + radius_px + blur_px + 1.0;
    if most3(steps) < 1e-4 || !is_on_screen(box_around(centre_px, extent_px)) { return; }

    // The taps lie on a sunflower's spiral, or evenly along a streak. A lone tap on a small point stays at its centre.
    let spread = saturate(2.0 * reach_px - 1.0);
    let taper = saturate(0.25 * (length_px - reach_px));
    let luck = random(number, SWAY_STREAM);
    let aside = vec2f(-span_px.y, span_px.x) * (1.2 * spread * reach_px / max(length_px, 1e-3));
    var count = f32(i32(invocation % LANES * RUN_TAPS));
    if count >= taps { return; }
    loop {
        let turns = luck.z + count * GOLDEN_TURNS;
        var direction = vec2f(sin_turns(turns), sin_turns(turns + 0.25));
        let end = min(count + f32(RUN_TAPS), taps);
        loop {
            let even = (count + mix(0.5, own.variant, per_tap)) * per_tap;
            let scattered = fract(count * 0.41421356 + own.variant);
            let along = select(scattered, even, length_px > reach_px) * 2.0 - 1.0;
            let out = select(even, scattered, length_px > reach_px);
            let out_px = sqrt(out * (radius_px * radius_px * (0.33 + 0.4 * out * out) + blur_px * blur_px)) * spread;
            // A streak is brightest near its head.
            let weight = 1.0 + taper * ((1.0 - along * along) * (1.5 + along) - 1.0);
            // A spiral would clump along a long streak. There they are a lattice, which thins towards the sides.
            let side = 2.0 * scattered - 1.0;
            let across_px = aside * (side * (0.62 + 0.38 * side * side));
            let off_px = select(direction * out_px, across_px, length_px > 2.0 * reach_px);
            let place_px = centre_px + span_px * along + off_px;
            tap(place_px, min(steps * weight, MOST_TAP_STEPS), fract(luck.x + scattered) * 0.999);
            direction = direction.x * GOLDEN_TURN + direction.y * vec2f(-GOLDEN_TURN.y, GOLDEN_TURN.x);
            count += 1.0;
            if count >= end { break; }
        }
        count += f32((LANES - 1u) * RUN_TAPS);
        if count >= taps { break; }
    }
}
