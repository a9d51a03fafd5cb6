// Runs a filter's `fn filtered(source: Split, at: Place) -> Split`, which may call `first_blur` and `second_blur`.

// A pixel's centre: in the frame, and in the space that the layer had before it was moved.
struct Place { frame: vec2f, layer: vec2f }

@group(1) @binding(3) var source_image: texture_storage_2d<rgba32uint, read>;
@group(1) @binding(4) var first_image: texture_storage_2d<rgba32uint, read>;
@group(1) @binding(5) var second_image: texture_storage_2d<rgba32uint, read>;

fn between(a: Split, b: Split, t: f32) -> Split { return Split(mix(a.paint, b.paint, t), mix(a.light, b.light, t)); }

// The left and top, then the right and bottom, of the four texels round a point.
fn neighbours(point: vec2f, window: vec4i) -> vec4i {
    let first = vec2i(floor(point));
    return vec4i(texel_of(first, window), texel_of(first + 1, window));
}

fn bilinear(a: vec4u, b: vec4u, c: vec4u, d: vec4u, t: vec2f) -> Split {
    let upper = between(unpack_steps(a), unpack_steps(b), t.x);
    return from_steps(between(upper, between(unpack_steps(c), unpack_steps(d), t.x), t.y));
}

// Of a point in the frame.
fn first_blur(at: vec2f) -> Split {
    let point = (at - own.shift) * own.first_scale - 0.5;
    let n = neighbours(point, own.first);
    return bilinear(
        textureLoad(first_image, n.xy), textureLoad(first_image, n.zy),
        textureLoad(first_image, n.xw), textureLoad(first_image, n.zw), fract(point),
    );
}

fn second_blur(at: vec2f) -> Split {
    let point = (at - own.shift) * own.second_scale - 0.5;
    let n = neighbours(point, own.second);
    return bilinear(
        textureLoad(second_image, n.xy), textureLoad(second_image, n.zy),
        textureLoad(second_image, n.xw), textureLoad(second_image, n.zw), fract(point),
    );
}

// The linear light that a blur would hold had it been made in linear light, which is exact for a flat colour.
fn spread_light(blur: Split) -> vec3f {
    return decode(saturate(blur.paint.rgb / max(blur.paint.a, 1e-6))) * blur.paint.a + blur.light;
}

// Lets a glow end, so that distant tiles stay clear.
fn less_a_trace(light: vec3f) -> vec3f { return light * max(1.0 - 1e-4 / max(peak_of(light), 1e-9), 0.0); }

fn texel_at(pixel: vec2i) -> vec4u {
    let frame = vec2f(pixel) + 0.5;
    let layer = frame.x * own.to_layer.xy + frame.y * own.to_layer.zw + own.layer_origin;
    let source = unpack_split(textureLoad(source_image, texel_of(pixel, own.source)));
    return pack_split(filtered(source, Place(frame, layer)));
}
