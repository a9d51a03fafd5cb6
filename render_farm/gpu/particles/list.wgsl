// One invocation 32 particles: writes the live ones to the list of instances, and a few to `samples` for the host.

@group(1) @binding(0) var<storage, read> marks: array<u32>;
@group(1) @binding(1) var<storage, read_write> instances: array<StoredInstance>;
@group(1) @binding(2) var<storage, read_write> samples: array<vec4f>;

const NOSE = 0.1;  // The share of a ribbon over which it swells from its head.

fn live_before(word: u32) -> u32 {
    var count = 0u;
    for (var block = 0u; block < word / BLOCK_WORDS; block++) { count += marks[block]; }
    for (var at = word - word % BLOCK_WORDS; at < word; at++) { count += countOneBits(marks[MARK_BLOCKS + at]); }
    return count;
}

// A ribbon's weights reach zero before the ring drops a point.
fn write_ribbon(number: u32, rank: u32, first: StoredInstance) {
    let pieces = emitter.past_points;
    let latest = segment.tick / emitter.ticks_per_point + ring_length();
    let since_s = f32(i32(segment.tick % emitter.ticks_per_point)) * TICK_S + segment.lead_s;
    let lead = since_s / (f32(i32(emitter.ticks_per_point)) * TICK_S);
    var piece = first;
    var head = vec4f(first.position, 0.0);
    for (var past = 0u; ; past++) {
        let along = (f32(i32(past)) + lead) / f32(i32(pieces - 1u));
        var point = bitcast<vec4f>(slots[past_point_at(number, latest - past)]).xyz + segment.carried;
        if SETTLES { point = mix(point, first.position, saturate(2.0 * first.tail)); }
        let tail = vec4f(point, saturate(min(1.0 - along, along / NOSE) / (1.0 - NOSE)));
        piece.position = (head.xyz + tail.xyz) * 0.5;
        piece.reach = (head.xyz - tail.xyz) * 0.5;
        piece.tail = tail.w;
        piece.head = head.w;
        instances[segment.first_instance + rank * pieces + past] = piece;
        head = tail;
        if past + 1u == pieces { break; }
    }
}

fn run(own_word: u32) {
    load_uniforms(own_word);
    if own_word * 32u >= segment.count { return; }
    var bits = marks[MARK_BLOCKS + segment.first_word + own_word];
    if bits == 0u { return; }
    for (var rank = live_before(segment.first_word + own_word); ; rank++) {
        let number = own_word * 32u + firstTrailingBit(bits);
        let own = shown(number, load_particle(number));
        let reach = own.velocity * (emitter.stretch_s * 0.5);
        let instance = StoredInstance(
            own.position, own.size, reach, own.angle, own.tint, own.life,
            segment.style, own.variant, own.settled, own.age_s,
        );
        if IS_RIBBON {
            write_ribbon(number, rank, instance);
        } else {
            instances[segment.first_instance + rank] = instance;
        }
        if segment.sample_stride > 0u && rank % segment.sample_stride == 0u {
            samples[segment.first_sample + rank / segment.sample_stride] = vec4f(own.position, 0.0);
        }
        bits &= bits - 1u;
        if bits == 0u { break; }
    }
}
