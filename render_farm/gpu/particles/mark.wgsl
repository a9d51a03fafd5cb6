// One invocation 32 particles: notes which are alive, so that list.wgsl can close the gaps in a fixed order.
//
// `marks` holds the count of live particles in each of MARK_BLOCKS blocks, and then a bit for each particle.

@group(1) @binding(0) var<storage, read_write> marks: array<atomic<u32>>;

fn run(own_word: u32) {
    load_uniforms(own_word);
    if own_word * 32u >= segment.count { return; }
    var bits = 0u;
    for (var bit = 0u; ; bit++) {
        let number = own_word * 32u + bit;
        bits |= u32(is_alive(number, load_particle(number))) << bit;
        if bit == 31u || number + 1u == segment.count { break; }
    }
    let word = segment.first_word + own_word;
    atomicStore(&marks[MARK_BLOCKS + word], bits);
    atomicAdd(&marks[word / BLOCK_WORDS], countOneBits(bits));
}
