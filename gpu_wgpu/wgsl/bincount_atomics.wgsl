// Atomic addition into the output, and into a tile of workgroup memory. WGSL has no 64-bit atomics,
// so an int64 is two additions: the low one returns what it added to, which tells its own carry.
// Addition commutes, so the halves need not move together.

@group(0) @binding(4) var<storage, read_write> output: array<atomic<u32>>;

const WIDE = WORD_BITS == 64u;
const WIDE_TILE = WIDE && WEIGHTED; // one workgroup's counts fit 32 bits

var<workgroup> tile: array<atomic<u32>, TILE_WORDS>;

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

// Workgroup memory should start at zero, but on several adapters does not.
fn clear_tile(local: u32) {
    let length = parameters.tile << u32(WIDE_TILE);
    for (var i = local; i < length; i += GROUP_SIZE) { atomicStore(&tile[i], 0u); }
}

fn add_to_tile(place: u32, addend: Word) {
    if WIDE_TILE {
        let low_before = atomicAdd(&tile[2u * place], low(addend));
        atomicAdd(&tile[2u * place + 1u], carried_high(addend, low_before));
    } else {
        atomicAdd(&tile[place], low(addend));
    }
}

fn hand_on(place: u32, key: u32) {
    var total = word(atomicLoad(&tile[place << u32(WIDE_TILE)]));
    if WIDE_TILE { total |= from_high(atomicLoad(&tile[2u * place + 1u])); }
    if !equal(total, Word()) { add_to_output(key, total); }
}
