// Counts and integer sums, by atomic addition. A workgroup adds its first keys up in a tile of its
// own memory and hands on each total once, which spares device memory nearly all the contention.
// Keys past the tile go there directly.

var<private> tile_key: u32; // the window's key for the tile's first

fn deposit(key: u32, addend: Word) {
    if key < parameters.tile {
        add_to_tile(key, addend);
    } else {
        add_to_output(tile_key + key, addend);
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    tile_key = parameters.first_key + row_of(group.x * parameters.share) * parameters.size;
    clear_tile(local);
    workgroupBarrier();
    walk(group.x, local);
    workgroupBarrier();
    for (var key = local; key < parameters.tile; key += GROUP_SIZE) {
        hand_on(key, tile_key + key);
    }
}
