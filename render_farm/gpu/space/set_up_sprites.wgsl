// One invocation a sprite instance: lights it, and writes its shape on the screen and its footprint.

@group(1) @binding(5) var<storage, read_write> sprites: array<Sprite>;
@group(1) @binding(6) var<uniform> lamps: array<Lamp, MAX_LAMPS>;

// Anything narrower would flicker as it crossed pixel centres, so it is widened and dimmed to match.
fn widened(radius_px: f32) -> f32 {
    let square = radius_px * radius_px;
    return sqrt(sqrt(square * square + 6.5));
}

// The colour of a cloud at its centre, and the side that its light comes from, as long as the contrast is strong.
struct Cloud { colour: vec3f, lit_side: vec3f }

fn light_cloud(instance: Instance) -> Cloud {
    let sunlit = instance.albedo * (settings.sun.xyz * 0.5);
    var colour = instance.emitted + instance.albedo * settings.ambient.xyz + sunlit;
    var side = settings.towards_sun.xyz * most3(sunlit);
    let radius = instance.size * 0.5;
    for (var index = 0u; index < settings.lamp_count; index++) {
        let lamp = lamps[index];
        let to_lamp = lamp.position.xyz - instance.position;
        let per_m = inverseSqrt(dot(to_lamp, to_lamp) + (radius * radius + LAMP_RADIUS_M2));
        let lit = instance.albedo * (lamp.colour.xyz * (per_m * per_m * 0.5));
        colour += lit;
        side += to_lamp * (per_m * most3(lit));
    }
    return Cloud(colour, side / max(most3(colour), 1e-9));
}

fn work_on(number: u32) {
    if number >= settings.sprite_count { return; }
    let index = settings.body_count + number;
    let instance = read_instance(index);
    let style = instance.style;
    let is_ribbon = style.form == RIBBON;

    // Each end is projected alone, so that the pieces of a ribbon meet.
    let reach = held_near(vector(index, REACH_ROW));
    let head = instance.position + reach;
    let tail = instance.position - reach;
    let head_depth = dot(settings.forward.xyz, head);
    let tail_depth = dot(settings.forward.xyz, tail);
    let head_px = project(head, reciprocal(max(head_depth, NEAR_M)));
    let tail_px = project(tail, reciprocal(max(tail_depth, NEAR_M)));
    let centre_px = ((head_px.xyxy + tail_px.xyxy) * 0.5).xy;
    let span_px = vec3f((head_px.xyxy - centre_px.xyxy).xy, 0.0);
    let length_px = min(length(span_px), 1e6);
    let turn = sine_cosine(field(index, ANGLE_ROW) + settings.roll);
    let axis = select(vec3f(turn.y, -turn.x, 0.0), normalize(span_px), length_px > 1e-3);

    let depth = max((head_depth + tail_depth) * 0.5, NEAR_M);
    let radius_m = max(instance.size * 0.5, 1e-6);
    let radius_px = min(radius_m * settings.px_per_radian / depth, 1e6);
    let across_px = widened(radius_px);
    // A piece of ribbon fades over one radius about each end.
    let along_px = select(widened(radius_px + length_px), length_px + across_px * 0.5, is_ribbon);
    let per_across = reciprocal(across_px);
    let per_along = reciprocal(along_px);
    let kept = radius_px * per_across * select((radius_px + length_px) * per_along, 1.0, is_ribbon);
    // It thins away as it nears the eye, rather than vanishing at once.
    let nearby = saturate((min(head_depth, tail_depth) - NEAR_M) / (radius_m + NEAR_M));
    let opacity = instance.opacity * kept * nearby;

    // A spark that lies on a floor would flicker if it sank out of sight within one pixel.
    let thickness_m = max(radius_m * 1.5, depth * settings.radians_per_px * 8.0);

    let cloud = light_cloud(instance);
    let wide = converted(TO_REC2020, cloud.colour);
    let steps = clamp(wide, vec3f(0.0), vec3f(MAX_LEVEL)) * (opacity * STEPS_PER_WHITE);
    let side = vec3f(dot(settings.ray_per_x.xyz, cloud.lit_side), dot(settings.ray_per_y.xyz, cloud.lit_side), 0.0)
        * (settings.px_per_radian * 0.9);
    let normal = vec3f(-axis.y, axis.x, 0.0);

    let tail_fade = field(index, FADE_ROW);
    let head_fade = field(index, FADE_ROW + 1u);
    let along_per_length = along_px / max(length_px, across_px * 0.5);
    let variant = field(index, VARIANT_ROW) * 256.0;
    let drift = saturate(field(index, LIFE_ROW)) * (0.2 * f32(NOISE_SIDE));
    sprites[number] = Sprite(
        centre_px,
        (axis * per_along).xy,
        (normal * per_across).xy,
        depth,
        (head_depth - tail_depth) * 0.5 * min(along_per_length, 1.0),
        steps,
        select(opacity, 0.0, style.is_additive != 0u),
        vec2f(dot(side, axis), dot(side, normal)),
        reciprocal(thickness_m),
        (head_fade + tail_fade) * 0.5,
        vec2f(variant + 512.0 - drift, fract(variant) * 256.0 + 512.0),
        style.noise,
        style.noise * saturate(most3(instance.emitted) / max(most3(cloud.colour), 1e-9)),
        select(1.0, 0.0, is_ribbon),
        select(1e6, along_px * per_across, is_ribbon),
        select(1.0, min((length_px + length_px) * per_across, 1.0), is_ribbon),
        (head_fade - tail_fade) * 0.5 * along_per_length,
    );

    let box_px = box_around(centre_px, (abs(axis) * along_px + abs(normal) * across_px).xy);
    let tiles = tiles_under(box_px);
    let per_tile = 1.0 / f32(TILE_PX);
    let strips = strips_of(
        tiles,
        (centre_px.xyxy * per_tile).xy,
        vec3f(axis.x, normal.x, 0.0),
        vec3f(axis.y, normal.y, 0.0),
        vec3f(along_px, across_px, 8.0) * per_tile,
    );
    // Depth, in the bits that the number leaves, makes the entry its own key for sorting.
    let order = (bitcast<u32>(min(depth, FAR_M)) - bitcast<u32>(0.0625f)) << 4u;
    let entry = (order & ~settings.sprite_mask) | number;
    let is_seen = opacity > 1e-6 && instance.size > 1e-6 && max(head_fade, tail_fade) > 1e-6 && is_on_screen(box_px);
    var footprint = footprint_of(entry, settings.tile_count, band.tiles_across, tiles, strips, is_seen);
    footprint.is_oval = !is_ribbon;
    footprints[2u * settings.body_count + number] = packed(footprint);
}
