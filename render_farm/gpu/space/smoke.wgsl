// Smoke: balls of billows, lit by the sun and the lamps, in the shadow of the smoke around them. Where it emits, the
// light shows in the creases first, as a fireball's does through its crust.
//
// `steps` is the ambient light. `first` is the sunlight and the opacity, `second` the lamps' light and the heat,
// `third` the emitted light and how far the sun faces the eye, and `fourth` the sides of the sun and the lamps.

@group(1) @binding(16) var<storage, read> puffs: array<Puff>;

const BILLOW_TEXELS = 0.16 * f32(NOISE_SIDE);

// How much smoke a ray passes through, given the offset to a puff in that puff's radii.
fn smoke_along(offset: vec3f, direction: vec3f) -> f32 {
    let ahead = dot(offset, direction);
    let inside = max(1.0 - dot(offset, offset) + ahead * ahead, 0.0);
    return inside * saturate(ahead * 0.8 - 0.1);
}

// The shares of the sun's light, and of the sky's, that reach a place.
fn daylight_at(position: vec3f) -> vec2f {
    var thickness = vec2f(0.0);
    for (var index = 0u; ; index++) {
        let offset = (puffs[index].position - position) * puffs[index].per_radius;
        let crossed = vec2f(smoke_along(offset, settings.towards_sun.xyz), smoke_along(offset, vec3f(0.0, 1.0, 0.0)));
        thickness += crossed * puffs[index].density;
        if index + 1u >= settings.puff_count { break; }
    }
    // Light that scatters on falls off more slowly than a beam does.
    return vec2f(0.0, 0.35) + vec2f(1.0, 0.65) / (1.0 + thickness * vec2f(1.1, 0.5));
}

fn set_up_smoke(instance: Instance, placed: Placed, lamplight: Lamplight) -> Shaped {
    let reach_px = vec2f(max(placed.radius_px, 2.0));
    let opacity = instance.opacity * (placed.radius_px / reach_px.x) * (placed.radius_px / reach_px.x);
    // The side that the eye sees is what counts.
    let daylight = daylight_at(instance.position - settings.forward.xyz * (instance.size * 0.15));
    let sun = on_screen(settings.towards_sun.xyz);
    let lamp = on_screen(lamplight.side);
    let along = placed.axis;
    let across = across_of(along);
    let level = most3(instance.emitted);

    var sprite = begun(instance, placed, placed.axis, reach_px);
    // The billows roll over it as it ages.
    sprite.noise_at.x -= saturate(instance.life) * (0.9 * BILLOW_TEXELS);
    sprite.steps = to_steps(instance.albedo * settings.ambient.xyz * daylight.y);
    sprite.first = vec4f(to_steps(instance.albedo * settings.sun.xyz * daylight.x), opacity);
    sprite.second = vec4f(to_steps(instance.albedo * lamplight.colour * (0.6 + 0.3 * lamp.z)), level / (level + 2.0));
    sprite.third = vec4f(to_steps(instance.emitted), sun.z);
    sprite.fourth = vec4f(dot(sun.xy, along), dot(sun.xy, across), dot(lamp.xy, along), dot(lamp.xy, across));
    // Out of focus, or too small to show them, it loses its billows.
    sprite.shading = 0.5 * saturate(placed.radius_px / (14.0 * placed.blur_px + 10.0));
    return Shaped(sprite, placed.axis, reach_px, true, placed.radius_px > 56.0, true);
}

fn shade_smoke(sprite: Sprite, free_u: vec4f, free_v: vec4f) -> Shaded {
    let u = clamp(free_u, -1.0, 1.0);
    let v = clamp(free_v, -1.0, 1.0);
    let detail = 2.0 * fract(sprite.shading);
    let out = u * u + v * v;
    // The pattern crowds towards the rim, as on a ball.
    let texels = BILLOW_TEXELS * (1.0 + 0.35 * out);
    let around = noise_around(u * texels + sprite.noise_at.x, v * texels + sprite.noise_at.y);
    let height = mix(0.6, channel_of(around, HEIGHT), detail);
    let wisp = mix(0.55, channel_of(around, CLOUD), detail);

    // Dense smoke has a hard edge, and thin smoke frays.
    let opacity = sprite.first.w;
    let firmness = opacity * opacity * detail;
    let inside = 1.0 - out - (1.0 - height) * 0.62 - (1.0 - wisp) * (0.6 - 0.35 * firmness);
    let edge = saturate(inside * (1.5 + 2.6 * firmness));
    let alpha = edge * edge * (3.0 - 2.0 * edge) * opacity;

    let relief = detail * (0.5 + 1.7 * opacity * opacity);
    let x = 0.8 * u - (channel_of(around, SLOPE_X) - 0.5) * relief;
    let y = 0.8 * v - (channel_of(around, SLOPE_Y) - 0.5) * relief;
    let z = max(1.0 - 0.6 * (x * x + y * y), 0.0);
    let open = mix(0.8, 0.3 + height * 0.85, opacity * opacity);
    let sunward = saturate(0.45 + 0.55 * (x * sprite.fourth.x + y * sprite.fourth.y + z * sprite.third.w));
    // From behind, the sun shines through the thin edges.
    let sunlit = sunward * sunward * open * 1.25 + (1.0 - edge) * (0.9 * max(-sprite.third.w, 0.0));
    let lampward = saturate(0.55 + 0.55 * (x * sprite.fourth.z + y * sprite.fourth.w));
    var light = plus(times(four(sprite.steps), open), times(four(sprite.first.rgb), sunlit));
    light = plus(light, times(four(sprite.second.rgb), lampward * lampward * open));
    if HAS_EMBERS {
        // Cooler is redder, as well as dimmer.
        let in_creases = 0.55 + 0.75 * sprite.second.w - 0.9 * height;
        let heat = clamp(in_creases + 0.85 * (wisp - 0.5) + 0.35 * (z - 0.6), 0.0, 1.15);
        let red = heat * heat * heat;
        light = plus(light, product(four(sprite.third.rgb), Four(red, red * (0.35 + 0.65 * heat), red * heat)));
    }
    return Shaded(times(light, alpha), alpha * sprite.alpha);
}
