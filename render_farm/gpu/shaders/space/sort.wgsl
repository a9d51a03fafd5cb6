// One invocation an entry: copies a sprite's to its rank in its list, nearest first. No two entries are equal.

@group(1) @binding(1) var<storage, read> cells: array<Cell>;
@group(1) @binding(2) var<storage, read> entries: array<u32>;
@group(1) @binding(3) var<storage, read> owners: array<u32>;
@group(1) @binding(4) var<storage, read_write> sorted: array<u32>;
@group(1) @binding(5) var<storage, read> totals: array<u32>;

fn run(place: u32) {
    if place >= totals[ENTRIES] { return; }
    let cell = owners[place];
    if cell - settings.tile_count >= settings.tile_count { return; }
    let list = cells[cell];
    // Thinning leaves places unused, whose owners are stale.
    if place < list.first || place >= list.end { return; }
    let entry = entries[place];
    var rank = list.first;
    for (var other = list.first; other < list.end; other++) { rank += u32(entries[other] < entry); }
    sorted[rank] = entry;
}
