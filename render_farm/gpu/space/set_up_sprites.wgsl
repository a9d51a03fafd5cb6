// One invocation a sprite instance: lights it, and writes its shape on the screen and its footprint.
//
// Each form has a file with a function that sets it up here, and one that shades it in draw_sprites.wgsl.

@group(1) @binding(5) var<storage, read_write> sprites: array<Sprite>;
@group(1) @binding(6) var<uniform> lamps: array<Lamp, MAX_LAMPS>;

// Where a sprite lies on the screen. It is stretched by `length_px` each way along `axis`.
struct Placed { centre_px: vec2f, axis: vec2f, length_px: f32, radius_px: f32, blur_px: f32, depth: f32, rise_m: f32 }

// It reaches `reach_px` along `axis` and across it. If `is_smooth`, it may be shaded at every other pixel or so.
struct Shaped { sprite: Sprite, axis: vec2f, reach_px: vec2f, is_oval: bool, is_smooth: bool, is_seen: bool }

fn across_of(axis: vec2f) -> vec2f { return vec2f(-axis.y, axis.x); }

// Right, down and towards the eye, as the screen has them.
fn on_screen(direction: vec3f) -> vec3f {
    let flat = vec2f(dot(settings.ray_per_x.xyz, direction), dot(settings.ray_per_y.xyz, direction));
    return vec3f(flat * settings.px_per_radian, -dot(settings.forward.xyz, direction));
}

fn to_steps(colour: vec3f) -> vec3f { return clamp(converted(TO_REC2020, colour), 0.0, MAX_LEVEL) * STEPS_PER_WHITE; }

// The lamps' light on a ball, and the side that it comes from, as long as they agree.
struct Lamplight { colour: vec3f, side: vec3f }

fn lamplight_on(position: vec3f, radius: f32) -> Lamplight {
    var light = Lamplight();
    for (var index = 0u; index < settings.lamp_count; index++) {
        let lamp = lamps[index];
        let to_lamp = lamp.position.xyz - position;
        let per_m = inverseSqrt(dot(to_lamp, to_lamp) + (radius * radius + LAMP_RADIUS_M2));
        let lit = lamp.colour.xyz * (per_m * per_m);
        light = Lamplight(light.colour + lit, light.side + to_lamp * (per_m * most3(lit)));
    }
    return Lamplight(light.colour, light.side / max(most3(light.colour), 1e-9));
}

// Each end is projected alone, so that the pieces of a ribbon meet.
fn placed_on_screen(instance: Instance) -> Placed {
    let head = instance.position + instance.reach;
    let tail = instance.position - instance.reach;
    let ends_m = vec2f(dot(settings.forward.xyz, head), dot(settings.forward.xyz, tail));
    let head_px = project(head, reciprocal(max(ends_m.x, NEAR_M)));
    let centre_px = (head_px + project(tail, reciprocal(max(ends_m.y, NEAR_M)))) * 0.5;
    let length_px = min(distance(head_px, centre_px), 1e6);
    let turn = sine_cosine(instance.angle + settings.roll);
    let axis = select(vec2f(turn.y, -turn.x), normalize(head_px - centre_px), length_px > 1e-3);
    let depth = max((ends_m.x + ends_m.y) * 0.5, NEAR_M);
    let radius_px = min(max(instance.size * 0.5, 1e-6) * settings.px_per_radian / depth, 1e6);
    return Placed(centre_px, axis, length_px, radius_px, blur_px_at(depth), depth, (ends_m.x - ends_m.y) * 0.5);
}

// What every form has in common.
fn begun(instance: Instance, placed: Placed, axis: vec2f, reach_px: vec2f) -> Sprite {
    // A spark that lies on a floor would flicker if it sank out of sight within one pixel.
    let thickness_m = max(instance.size * 0.75, placed.depth * settings.radians_per_px * 8.0);
    let variant = instance.variant * 256.0;
    var sprite = Sprite();
    sprite.centre_px = placed.centre_px;
    sprite.along_per_px = axis / reach_px.x;
    sprite.across_per_px = across_of(axis) / reach_px.y;
    sprite.depth = placed.depth;
    sprite.alpha = f32(instance.style.is_additive == 0u);
    sprite.noise_at = vec2f(variant, fract(variant) * 256.0) + 1024.0;
    sprite.per_thickness = reciprocal(thickness_m);
    return sprite;
}

fn work_on(number: u32) {
    if number >= settings.sprite_count { return; }
    var instance = read_instance(settings.body_count + number);
    let placed = placed_on_screen(instance);
    // It thins away as it nears the eye, rather than vanishing at once.
    let nearest_m = dot(settings.forward.xyz, instance.position) - abs(placed.rise_m);
    instance.opacity *= saturate((nearest_m - NEAR_M) / (instance.size * 0.5 + NEAR_M));
    let lamplight = lamplight_on(instance.position, instance.size * 0.5);

    let shading = instance.style.shading;
    var shaped = Shaped();
    if HAS_SOFT && shading == SOFT { shaped = set_up_soft(instance, placed, lamplight); }
    if HAS_FLAKE && shading == FLAKE { shaped = set_up_flake(instance, placed, lamplight); }
    if HAS_SMOKE && shading == SMOKE { shaped = set_up_smoke(instance, placed, lamplight); }
    if HAS_FLAME && shading == FLAME { shaped = set_up_flame(instance, placed); }
    shaped.sprite.shading += f32(i32(shading));
    sprites[number] = shaped.sprite;

    let centre_px = shaped.sprite.centre_px;
    let axis = shaped.axis;
    let across = across_of(axis);
    let box_px = box_around(centre_px, abs(axis) * shaped.reach_px.x + abs(across) * shaped.reach_px.y);
    let tiles = tiles_under(box_px);
    let strips = strips_of(
        tiles,
        centre_px / f32(TILE_PX),
        vec3f(axis.x, across.x, 0.0),
        vec3f(axis.y, across.y, 0.0),
        vec3f(shaped.reach_px, 8.0) / f32(TILE_PX),
    );
    // Depth, in the bits that the number leaves, makes the entry its own key for sorting.
    let order = (bitcast<u32>(min(placed.depth, FAR_M)) - bitcast<u32>(0.0625f)) << 4u;
    let entry = (order & ~settings.sprite_mask) | number;
    let is_seen = shaped.is_seen && instance.opacity > 1e-6 && instance.size > 1e-6 && is_on_screen(box_px);
    var footprint = footprint_of(entry, settings.tile_count, band.tiles_across, tiles, strips, is_seen);
    footprint.is_oval = shaped.is_oval;
    footprint.is_sharp = !shaped.is_smooth;
    footprints[2u * settings.body_count + number] = packed(footprint);
}
