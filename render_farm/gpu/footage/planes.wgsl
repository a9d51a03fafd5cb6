// Reads a frame's planes, whose texels are four bytes of a row each.

@group(1) @binding(0) var<uniform> uploaded: Settings;
@group(1) @binding(2) var first_plane: texture_storage_2d<r32uint, read>;
@group(1) @binding(3) var second_plane: texture_storage_2d<r32uint, read>;
@group(1) @binding(4) var third_plane: texture_storage_2d<r32uint, read>;
@group(1) @binding(5) var alpha_plane: texture_storage_2d<r32uint, read>;

// A copy, since under any branch llvmpipe loads a uniform lane by lane.
var<private> own: Settings;

const PER_WORD = 32u / SAMPLE_BITS;

fn word_of(sample: vec2u) -> vec2u { return vec2u(sample.x / PER_WORD, sample.y); }

fn from_words(words: uints, x: uints) -> floats {
    let bits = (words >> (x % PER_WORD * SAMPLE_BITS)) & ((1u << SAMPLE_BITS) - 1u);
    if IS_FLOAT { return from_half(bits); }
    return floats(ints(bits));
}

fn first_at(sample: vec2u) -> f32 { return from_words(textureLoad(first_plane, word_of(sample)).x, sample.x); }
fn alpha_at(sample: vec2u) -> f32 { return from_words(textureLoad(alpha_plane, word_of(sample)).x, sample.x); }

fn chroma_words(word: vec2u) -> vec2u {
    return vec2u(textureLoad(second_plane, word).x, textureLoad(third_plane, word).x);
}

fn chroma_at(sample: vec2u) -> vec2f { return from_words(chroma_words(word_of(sample)), vec2u(sample.x)); }
