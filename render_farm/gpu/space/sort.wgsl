// One invocation four entries of a list: copies each to its rank, which puts sprites nearest the eye first, and shadows
// nearest the sun. No two entries of a list are equal.

@group(1) @binding(1) var<storage, read> cells: array<vec4u>;
@group(1) @binding(2) var<storage, read> entries: array<vec4u>;
@group(1) @binding(3) var<storage, read> owners: array<u32>;
@group(1) @binding(4) var<storage, read_write> sorted: array<u32>;

// Places past the end of the list read as the farthest.
fn four_from(place: u32, list: Cell) -> vec4u {
    return select(vec4u(0xffffffffu), entries[place / 4u], place + vec4u(0u, 1u, 2u, 3u) < vec4u(list.end));
}

fn work_on(index: u32) {
    let place = 4u * index;
    if place >= settings.entry_count { return; }
    let cell = owners[index];
    let is_sprite = cell - settings.tile_count < settings.tile_count;
    let is_shadow = cell - first_shadow_cell() < settings.shadow_side * settings.shadow_side;
    if !(SORTS_SPRITES && is_sprite) && !(SORTS_SHADOWS && is_shadow) { return; }
    let list = cell_of(cells[cell]);
    // Thinning leaves places unused, whose owners are stale.
    if place < list.first || place >= list.end { return; }
    if list.end - list.first > MAX_LOOP_TURNS { return; }  // A frame that needs this list is refused.
    let own = four_from(place, list);
    var rank = vec4u(list.first);
    for (var at = list.first; at < list.end; at += 4u) {
        let other = four_from(at, list);
        rank += vec4u(other.xxxx < own) + vec4u(other.yyyy < own) + vec4u(other.zzzz < own) + vec4u(other.wwww < own);
    }
    sorted[rank.x] = own.x;
    if place + 1u < list.end { sorted[rank.y] = own.y; }
    if place + 2u < list.end { sorted[rank.z] = own.z; }
    if place + 3u < list.end { sorted[rank.w] = own.w; }
}
