// The SDR knee that a glowing layer applies to its own light. Twin: tests/oracle.py.

// A colour's scale, given its max(R, G, B): 1 up to 0.8, then so that the peak follows 1 - 0.04 / (peak - 0.6),
// which leaves 0.8 with slope 1 and tends to white. Scaling all channels alike keeps the hue.
fn knee_scale(peak: floats) -> floats {
    let above = max(peak, 0.8);
    return select(1.0, (above - 0.64) / ((above - 0.6) * above), peak > 0.8);
}
