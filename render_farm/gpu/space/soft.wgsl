// Soft sprites: glows, streaks and the pieces of ribbons, which noise may make ragged.
//
// `first` is the side that is lit, the noise and how it mottles the light. `second` is for ribbons: the roundness, the
// slope and peak of the ends, and the fade along it. `third` is the fade at the centre, and how a blur hardens the rim.

const TEXELS_PER_RADIUS = 0.17 * f32(NOISE_SIDE);
const MOST_BRIGHTNESS = 2.9;

// Anything narrower would flicker as it crossed pixel centres, so it is widened and dimmed to match.
fn widened(radius_px: f32) -> f32 {
    let square = radius_px * radius_px;
    return sqrt(sqrt(square * square + 6.5));
}

fn set_up_soft(instance: Instance, placed: Placed, lamplight: Lamplight) -> Shaped {
    let is_ribbon = instance.style.form == RIBBON_FORM;
    let noise = instance.style.noise;
    let radius_px = placed.radius_px;
    let length_px = placed.length_px;
    let blurred_px = length(vec2f(radius_px, placed.blur_px));
    let across_px = widened(blurred_px);
    // A piece of ribbon fades over one radius about each end.
    let along_px = select(widened(blurred_px + length_px), length_px + across_px * 0.5, is_ribbon);
    let opacity = instance.opacity * radius_px / across_px * select((radius_px + length_px) / along_px, 1.0, is_ribbon);

    let sunlit = instance.albedo * (settings.sun.xyz * 0.5);
    let lamplit = instance.albedo * (lamplight.colour * 0.5);
    let colour = instance.emitted + instance.albedo * settings.ambient.xyz + sunlit + lamplit;
    let per_peak = reciprocal(max(most3(colour), 1e-9));
    let towards_light = settings.towards_sun.xyz * most3(sunlit) + lamplight.side * most3(lamplit);
    let side = on_screen(towards_light).xy * (0.9 * per_peak);

    var sprite = begun(instance, placed, placed.axis, vec2f(along_px, across_px));
    let along_per_length = along_px / max(length_px, across_px * 0.5);
    sprite.depth_along = placed.rise_m * min(along_per_length, 1.0);
    sprite.steps = to_steps(colour) * opacity;
    sprite.alpha *= opacity;
    sprite.noise_at.x -= saturate(instance.life) * (0.2 * f32(NOISE_SIDE));
    let mottle = noise * saturate(most3(instance.emitted) * per_peak);
    sprite.first = vec4f(dot(side, placed.axis), dot(side, across_of(placed.axis)), noise, mottle);
    let fades = select(vec2f(1.0), vec2f(instance.tail, instance.head), is_ribbon);
    let ends = vec3f(0.0, along_px / across_px, min(2.0 * length_px / across_px, 1.0));
    sprite.second = vec4f(select(vec3f(1.0, 1e6, 1.0), ends, is_ribbon), (fades.y - fades.x) * 0.5 * along_per_length);
    // Out of focus, a small light takes the shape of the lens.
    let hardness = select(saturate(1.0 - 2.0 * radius_px / across_px) * placed.blur_px / across_px, 0.0, is_ribbon);
    let rim_slope = max(across_px / (2.0 * radius_px + 2.5), 1.0);
    sprite.third = vec4f((fades.x + fades.y) * 0.5, 1.0 - hardness, rim_slope, hardness / (3.0 - 1.5 / rim_slope));
    let is_smooth = across_px > select(16.0, 64.0, noise > 0.0) && hardness < 0.1;
    return Shaped(sprite, placed.axis, vec2f(along_px, across_px), !is_ribbon, is_smooth, max(fades.x, fades.y) > 1e-6);
}

fn shade_soft(sprite: Sprite, u: vec4f, v: vec4f) -> Shaded {
    let lit_side = sprite.first.xy;
    let noise = sprite.first.z;
    var u2 = u * u;
    var fullness = vec4f(1.0);
    if HAS_RIBBONS {
        u2 *= sprite.second.x;
        fullness = saturate(u * sprite.second.w + sprite.third.x);
    }
    var inside = max(fullness - (u2 + v * v), 0.0);
    var brightness = vec4f(1.0);
    if IS_LIT { brightness = u * lit_side.x + 1.0 + v * lit_side.y; }
    if HAS_NOISE {
        let x = clamp(u, -1.0, 1.0) * TEXELS_PER_RADIUS + sprite.noise_at.x;
        let level = channel_of(noise_around(x, clamp(v, -1.0, 1.0) * TEXELS_PER_RADIUS + sprite.noise_at.y), CLOUD);
        // Noise eats inwards from the rim, and where it is thick it also catches more of the light.
        let bitten = inside * (level * 0.9 + 0.75) - (1.0 - level) * 0.6;
        inside = saturate(mix(inside, bitten, noise));
        if IS_LIT { brightness += (level - 0.6) * ((abs(lit_side.x) + abs(lit_side.y)) * noise); }
        // A flame is hottest where it is thickest.
        brightness *= mix(1.0, level * level * (level * 4.0), sprite.first.w);
    }
    var weight = inside * inside;
    if HAS_BLUR { weight = weight * sprite.third.y + min(inside * sprite.third.z, 1.0) * sprite.third.w; }
    if HAS_RIBBONS { weight *= clamp((1.0 - abs(u)) * sprite.second.y, 0.0, sprite.second.z); }
    var light = weight;
    if IS_LIT || HAS_NOISE { light *= clamp(brightness, 0.0, MOST_BRIGHTNESS); }
    return Shaded(times(four(sprite.steps), light), weight * sprite.alpha);
}
