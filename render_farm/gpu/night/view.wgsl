// What every kernel of the night pass knows: the camera, and the size of the frame's grid of nodes.
//
// Soft light is worked out at nodes, which stand at the corners of cells of CELL_PX pixels, and are interpolated.

@group(1) @binding(0) var<uniform> uploaded: View;

// A copy, since under any branch llvmpipe loads a uniform lane by lane.
var<private> view: View;

fn run(index: u32) {
    view = uploaded;
    work_on(index);
}

fn as_floats(whole: vec2u) -> vec2f { return vec2f(vec2i(whole)); }

fn through(x: vec4f, y: vec4f, w: vec4f, place: vec2f) -> vec2f {
    let point = vec3f(place, 1.0);
    return vec2f(dot(x.xyz, point), dot(y.xyz, point)) / max(dot(w.xyz, point), 1e-3);
}

// Where a pixel's ray meets the far shore's plane, in metres.
fn on_shore(pixel: vec2f) -> vec2f { return through(view.to_shore_x, view.to_shore_y, view.to_shore_w, pixel); }

// The same for the plane in which shells break.
fn on_display(pixel: vec2f) -> vec2f { return through(view.to_display_x, view.to_display_y, view.to_display_w, pixel); }

fn peak(colour: vec3f) -> f32 { return max(max(colour.r, colour.g), colour.b); }
