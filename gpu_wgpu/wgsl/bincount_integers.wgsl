// Counts and integer sums, by atomic addition. A workgroup adds its first keys up in a tile of its
// own memory and hands on each total once, which spares device memory nearly all the contention;
// keys past the tile go there directly. WGSL has no 64-bit atomics, so an int64 is two additions:
// the low one returns what it added to, which tells its own carry. Addition commutes, so the
// halves need not move together.

@group(0) @binding(4) var<storage, read_write> output: array<atomic<u32>>;

const WIDE = WORD_BITS == 64u;
const WIDE_TILE = WIDE && WEIGHTED; // one workgroup's counts fit 32 bits

var<workgroup> tile: array<atomic<u32>, TILE_WORDS>;
var<private> tile_key: u32; // the window's key for the tile's first

fn carried_high(addend: Word, low_before: u32) -> u32 {
    return high(addend) + u32(low_before + low(addend) < low_before);
}

fn add_to_output(key: u32, addend: Word) {
    if key >= parameters.window { return; }
    if WIDE {
        let upper = carried_high(addend, atomicAdd(&output[2u * key], low(addend)));
        if upper != 0u { atomicAdd(&output[2u * key + 1u], upper); }
    } else {
        atomicAdd(&output[key], low(addend));
    }
}

fn deposit(key: u32, addend: Word) {
    if key >= parameters.tile {
        add_to_output(tile_key + key, addend);
    } else if WIDE_TILE {
        atomicAdd(&tile[2u * key + 1u], carried_high(addend, atomicAdd(&tile[2u * key], low(addend))));
    } else {
        atomicAdd(&tile[key], low(addend));
    }
}

fn tile_total(key: u32) -> Word {
    if WIDE_TILE { return word(atomicLoad(&tile[2u * key])) | from_high(atomicLoad(&tile[2u * key + 1u])); }
    return word(atomicLoad(&tile[key]));
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    tile_key = parameters.first_key + row_of(group.x * parameters.share) * parameters.size;
    // Workgroup memory should start at zero, but on several adapters does not.
    for (var i = local; i < parameters.tile << u32(WIDE_TILE); i += GROUP_SIZE) {
        atomicStore(&tile[i], 0u);
    }
    workgroupBarrier();
    walk(group.x, local);
    workgroupBarrier();
    for (var key = local; key < parameters.tile; key += GROUP_SIZE) {
        let total = tile_total(key);
        if !equal(total, Word()) { add_to_output(tile_key + key, total); }
    }
}
