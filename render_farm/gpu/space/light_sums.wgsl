// Turns sums of light, in steps of Rec.2020, into pixels of the band.

fn not_negative(a: Four) -> Four { return Four(max(a.x, 0.0), max(a.y, 0.0), max(a.z, 0.0)); }

// `alpha` is how much of what lies beneath is hidden.
fn to_light(steps: Four, alpha: vec4f, burn: f32) -> Quad {
    var light = Four(
        dots(four(STEPS_TO_REC709[0]), steps),
        dots(four(STEPS_TO_REC709[1]), steps),
        dots(four(STEPS_TO_REC709[2]), steps),
    );
    let peak = max(max(light.x, light.y), light.z);
    if HAS_BURN {
        light = Four(burnt(light.x, peak, burn), burnt(light.y, peak, burn), burnt(light.z, peak, burn));
        if HAS_KNEE { light = Four(own_knee(light.x), own_knee(light.y), own_knee(light.z)); }
    } else if HAS_KNEE {
        light = times(not_negative(light), knee_scale(peak));
    }
    return Quad(light.x, light.y, light.z, alpha);
}

// Over four pixels of a row, or if they are not `is_drawn` over blank ones.
fn lay_light(light: Quad, first: vec2u, is_drawn: bool) {
    if !in_band(first) { return; }
    let last = band.width_px - 1u - first.x;
    let at = pixel_index(first) + min(vec4u(0u, 1u, 2u, 3u), last);
    var beneath = flat_quad(unpack_pixel(band.blank));
    if is_drawn { beneath = unpack_quad(pixels[at.x], pixels[at.y], pixels[at.z], pixels[at.w]); }
    let words = pack_quad(summed(light, weighted(beneath, 1.0 - light.a)));
    // Past the row's end these repeat its last pixel, so the first must come last.
    pixels[at.w] = vec2u(words[0].w, words[1].w);
    pixels[at.z] = vec2u(words[0].z, words[1].z);
    pixels[at.y] = vec2u(words[0].y, words[1].y);
    pixels[at.x] = vec2u(words[0].x, words[1].x);
}
