// The SDR knee that a glowing layer applies to its own light. Twin: tests/oracle.py.

// A colour's scale, given its max(R, G, B): 1 up to 0.8, then so that the peak follows 1 - 0.04 / (peak - 0.6),
// which leaves 0.8 with slope 1 and tends to white. Scaling all channels alike keeps the hue.
fn knee_scale(peak: floats) -> floats {
    let above = max(peak, 0.8);
    return select(1.0, (above - 0.64) / ((above - 0.6) * above), peak > 0.8);
}

// One channel of a colour whose max(R, G, B) is `peak`, run towards white as on film. The peak is kept.
// Such light takes the knee in each channel apart, so that adding to it never darkens one.
fn burnt(channel: floats, peak: floats, burn: f32) -> floats {
    return channel * (max(peak, 0.0) * burn + 1.0) * reciprocal(max(channel, 0.0) * burn + 1.0);
}

fn own_knee(channel: floats) -> floats { return max(channel, 0.0) * knee_scale(channel); }
