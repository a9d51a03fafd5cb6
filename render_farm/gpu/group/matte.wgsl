// A filter whose first image is the matte. Light covers nothing, so it counts by its brightness, as in a file's alpha.

fn filtered(source: Split, at: Place) -> Split {
    let matte = unpack_split(textureLoad(first_image, texel_of(vec2i(at.frame), own.first)));
    let shown = select(encode(joined(matte).rgb), matte.paint.rgb, all(matte.light == vec3f(0.0)));
    let luma = dot(shown, vec3f(0.2126, 0.7152, 0.0722));
    let share = saturate(select(max(matte.paint.a, peak_of(shown)), luma, own.by_luma != 0u));
    return dissolved(source, select(share, 1.0 - share, own.is_inverted != 0u));
}
