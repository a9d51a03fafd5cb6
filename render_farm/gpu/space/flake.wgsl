// Flakes: flat pieces that tumble and catch the light, or show an image. A billboard with one never tips.
//
// A flake is a little curled, so its light runs from `first.rgb` at one end to `steps` at the other. `first.w` is its
// opacity. `second` is the sharpness of its edges each way and its roundness, and `third` says where its image is.

@group(1) @binding(17) var images: texture_storage_2d<rgba32uint, read>;

fn turned(point: vec2f, turn: vec2f) -> vec2f { return point.x * turn + point.y * across_of(turn); }
fn turn_of(radians: f32) -> vec2f { return vec2f(cos(radians), sin(radians)); }

// `normal` and `to_eye` are as `on_screen` gives them.
fn flake_colour(instance: Instance, lamplight: Lamplight, normal: vec3f, to_eye: vec3f) -> vec3f {
    let facing = normal * select(-1.0, 1.0, dot(normal, to_eye) >= 0.0);
    let to_sun = on_screen(settings.towards_sun.xyz);
    let sunward = dot(facing, to_sun);
    let lampward = 0.5 + 0.5 * dot(facing, on_screen(lamplight.side));
    // Paper lets some light through.
    let paper = settings.ambient.xyz + settings.sun.xyz * max(sunward, -0.35 * sunward) + lamplight.colour * lampward;
    // Foil mirrors the sun, a sky round it, and a few soft patches that stand for the rest of a room.
    let mirrored = 2.0 * dot(facing, to_eye) * facing - to_eye;
    let off_sun = 1.0 - dot(mirrored, to_sun);
    let glint = 1.0 / (1.0 + off_sun * 30.0);
    let patches = 0.5 + 0.5 * sin(4.0 * mirrored.x + 1.0) * sin(5.0 * mirrored.y);
    let foil = settings.ambient.xyz * (0.3 + 2.5 * patches * patches) + lamplight.colour * (lampward * patches)
        + settings.sun.xyz * (9.0 * glint * glint + 0.9 * exp2(-2.2 * off_sun) * (0.3 + patches));
    let gloss = glint * glint * glint * (0.15 + 1.5 * instance.style.metal);
    let sheen = settings.sun.xyz * (gloss * most3(instance.albedo));
    return instance.emitted + instance.albedo * mix(paper, foil, instance.style.metal) + sheen;
}

fn set_up_flake(instance: Instance, placed: Placed, lamplight: Lamplight) -> Shaped {
    let style = instance.style;
    let loose = 1.0 - instance.tail;
    let luck = unit_float(pcg3d(vec3u(bitcast<u32>(instance.variant), 0u, 0u)));
    let tumbles = style.form == FLAKE_FORM;
    // It is tipped about `hinge`, which wanders, and turned in its own plane. Once settled it lies flat and upright.
    let tip = turn_of(select(0.0, (instance.angle + 6.2831853 * luck.x) * loose, tumbles));
    let wander = select(-instance.angle, 0.23 * instance.angle + 6.2831853 * luck.y, tumbles);
    let hinge = turn_of(wander * loose - settings.roll);
    let own = turn_of(select(0.0, (0.11 * instance.angle + 6.2831853 * luck.z) * loose, tumbles));

    // One thinner than the blur is widened, and made faint to match.
    let blur_px = 0.6 + placed.blur_px * loose;
    let is_round = fract(luck.z * 17.0) < style.round;
    let sides = style.proportions.xy;
    let true_px = placed.radius_px * select(sides, vec2f(sqrt(sides.x * sides.y)), is_round);
    let half_px = max(true_px, vec2f(blur_px));
    let squash = max(abs(tip.x), min(blur_px / min(half_px.x, half_px.y), 1.0));
    let opacity = instance.opacity * (true_px.x / half_px.x) * (true_px.y / half_px.y) * abs(tip.x) / squash;
    let squashes = vec2f(1.0, squash * select(-1.0, 1.0, tip.x >= 0.0));

    var sprite = begun(instance, placed, hinge, half_px);
    sprite.along_per_px = turned(own / squashes, hinge) / half_px.x;
    sprite.across_per_px = turned(across_of(own) / squashes, hinge) / half_px.y;
    let slopes = 0.5 / (vec2f(length(sprite.along_per_px), length(sprite.across_per_px)) * blur_px);
    let to_eye = on_screen(-normalize(instance.position));
    let normal = vec3f(across_of(hinge) * tip.y, tip.x);
    let curl = vec3f(turned(own, hinge) * (0.22 * loose), 0.0);
    sprite.steps = to_steps(flake_colour(instance, lamplight, normalize(normal + curl), to_eye));
    sprite.first = vec4f(to_steps(flake_colour(instance, lamplight, normalize(normal - curl), to_eye)), opacity);
    sprite.second = vec4f(slopes, max(f32(is_round), saturate(1.2 - min(slopes.x, slopes.y))), 0.0);
    sprite.per_thickness *= 4.0;
    if HAS_IMAGES && style.image > 0u {
        // Each level of an image is half as wide as the one before, and they lie side by side.
        let halvings = log2(f32(IMAGE_SIDE) / (4.0 * min(slopes.x, slopes.y))) + 0.3;
        let level = min(u32(i32(max(halvings, 0.0))), IMAGE_LEVELS - 1u);
        let side = IMAGE_SIDE >> level;
        let first_row = (style.image - 1u) * IMAGE_SIDE;
        sprite.third = vec4f(vec4i(vec4u(2u * (IMAGE_SIDE - side), first_row, side, 0u)));
    }
    let outer_px = half_px * (1.0 + 0.5 / slopes);
    let reach_px = (abs(own) * outer_px.x + abs(own.yx) * outer_px.y) * vec2f(1.0, squash);
    return Shaped(sprite, hinge, reach_px, false, false, opacity > 1e-6);
}

fn image_texel(level: vec4f, place: vec2f) -> vec4f {
    if any(place < vec2f(0.0)) || any(place >= vec2f(level.z)) { return vec4f(0.0); }
    let at = vec2u(vec2i(level.xy + place));
    let texel = at.y * (2u * IMAGE_SIDE) + at.x;
    return bitcast<vec4f>(textureLoad(images, texel_place(texel)));
}

fn image_at(level: vec4f, u: f32, v: f32) -> vec4f {
    let place = (clamp(vec2f(u, v), -4.0, 4.0) + 1.0) * (0.5 * level.z) - 0.5;
    let corner = floor(place);
    let into = place - corner;
    let upper = mix(image_texel(level, corner), image_texel(level, corner + vec2f(1.0, 0.0)), into.x);
    let lower = mix(image_texel(level, corner + vec2f(0.0, 1.0)), image_texel(level, corner + 1.0), into.x);
    return mix(upper, lower, into.y);
}

fn shade_flake(sprite: Sprite, u: vec4f, v: vec4f) -> Shaded {
    let slopes = sprite.second.xy;
    let square = saturate((1.0 - abs(u)) * slopes.x + 0.5) * saturate((1.0 - abs(v)) * slopes.y + 0.5);
    let disc = saturate((1.0 - (u * u + v * v)) * (0.5 * min(slopes.x, slopes.y)) + 0.5);
    var alpha = mix(square, min(disc, 2.0 * square), sprite.second.z);
    var colour = Four(alpha, alpha, alpha);
    if HAS_IMAGES && sprite.third.z > 0.0 {
        let a = image_at(sprite.third, u.x, v.x);
        let b = image_at(sprite.third, u.y, v.y);
        let c = image_at(sprite.third, u.z, v.z);
        let d = image_at(sprite.third, u.w, v.w);
        colour = Four(vec4f(a.r, b.r, c.r, d.r), vec4f(a.g, b.g, c.g, d.g), vec4f(a.b, b.b, c.b, d.b));
        alpha = vec4f(a.a, b.a, c.a, d.a);
    }
    let opacity = sprite.first.w;
    let rise = four((sprite.steps - sprite.first.rgb) * opacity);
    let light = plus(four(sprite.first.rgb * opacity), times(rise, saturate(0.5 * u + 0.5)));
    return Shaded(product(light, colour), alpha * (opacity * sprite.alpha));
}
