// idle-screens' hash of a lattice point, which its field and its grain are made of.

fn lattice_hash(i: vec4u, j: vec4u, seed: u32) -> vec4u {
    var h = (i * 0x27d4eb2du) ^ (j * 0x165667b1u) ^ vec4u(seed * 0x9e3779b1u);
    h = (h ^ (h >> 15u)) * 0x85ebca6bu;
    h = (h ^ (h >> 13u)) * 0xc2b2ae35u;
    return h ^ (h >> 16u);
}
