// One invocation a tile of the band: lays the glow, and with HAS_SOURCE the picture that it came from, over the canvas.

@group(1) @binding(0) var<uniform> settings: Settings;
@group(1) @binding(1) var<storage, read> glow: array<vec4f>;
@group(1) @binding(2) var<storage, read> source: array<vec2u>;
@group(1) @binding(3) var<storage, read> source_stamps: array<u32>;

const CELLS = TILE_PX / CELL_PX;

fn node_at(pixel: vec2u) -> u32 {
    return (pixel.y + band.top_px) / CELL_PX * settings.nodes_across + pixel.x / CELL_PX;
}

fn glows_in(corner: vec2u) -> bool {
    var glows = false;
    for (var at = 0u; at < CELLS * CELLS; at++) {
        let first = corner + vec2u(at % CELLS, at / CELLS) * CELL_PX;
        if in_band(first) {
            let node = node_at(first);
            let below = node + settings.nodes_across;
            glows |= max(max(glow[node].a, glow[node + 1u].a), max(glow[below].a, glow[below + 1u].a)) > 0.0;
        }
    }
    return glows;
}

fn glow_at(node: u32) -> vec4f {
    if !HAS_GLOW { return vec4f(0.0); }
    return vec4f(glow[node].rgb, 0.0);
}

// IS_TREATED: there is a gain or an opacity. IS_FIRST: nothing has been drawn on the canvas yet.
fn lay(index: u32, glare: vec4f, blank: vec4f, was_lit: bool) {
    var own = glare;
    if HAS_COPY { own += unpack_pixel(copied_pixel(index)); } else if HAS_SOURCE { own += unpack_pixel(source[index]); }
    if IS_TREATED { own *= vec4f(vec3f(settings.gain), 1.0); }
    if HAS_BURN {
        own = vec4f(burnt(own.rgb, vec3f(max(max(own.r, own.g), own.b)), settings.burn), own.a);
        if HAS_KNEE { own = vec4f(own_knee(own.rgb), own.a); }
    } else if HAS_KNEE {
        own = vec4f((max(own, vec4f(0.0)) * knee_scale(max(max(own.r, own.g), own.b))).rgb, own.a);
    }
    if IS_TREATED { own *= vec4f(vec3f(settings.opacity), settings.cover); }
    var beneath = blank;
    if !IS_FIRST && was_lit { beneath = unpack_pixel(pixels[index]); }
    pixels[index] = pack_pixel(own + beneath * (1.0 - own.a));
}

fn run(tile: u32) {
    let blank = vec4f(0.0, 0.0, 0.0, unpack_pixel(band.blank).a);  // So that the compiler knows it to be black.
    if tile >= tile_count() { return; }
    let corner = tile_corner(tile);
    // A finished canvas has no stale stamps.
    let has_source = HAS_SOURCE && source_stamps[tile] != 0u;
    if !has_source && !(HAS_GLOW && glows_in(corner)) { return; }
    let was_lit = is_lit(tile);
    stamps[tile] = band.stamp;

    for (var at = 0u; at < CELLS * CELLS; at++) {
        let first = corner + vec2u(at % CELLS, at / CELLS) * CELL_PX;
        if !in_band(first) { continue; }
        let node = node_at(first);
        let upper_left = glow_at(node);
        let upper_right = glow_at(node + 1u);
        let lower_left = glow_at(node + settings.nodes_across);
        let lower_right = glow_at(node + settings.nodes_across + 1u);
        let size = min(vec2u(CELL_PX), vec2u(band.width_px, band.height_px) - first);
        for (var y = 0u;; y++) {
            let left = mix(upper_left, lower_left, into_cell(y));
            let right = mix(upper_right, lower_right, into_cell(y));
            for (var x = 0u;; x++) {
                lay(pixel_index(first + vec2u(x, y)), mix(left, right, into_cell(x)), blank, was_lit);
                if x + 1u == size.x { break; }
            }
            if y + 1u == size.y { break; }
        }
    }
}
