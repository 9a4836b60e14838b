// What the Bincount and DenseBincount kernels share. A dispatch reads one span of the input and
// adds into one window of the output, each small enough to bind. An element's key is its place in
// that window, row * size + value; a key before the window wraps round, and so is outside it too.

struct Parameters {
    count: u32, // elements in the span
    head: u32, // how many of them are in the span's first row
    columns: u32,
    size: u32,
    first_key: u32, // of the span's first row
    window: u32, // its length
    slot: u32, // this call's word in `status`
    keeps_negative_zero: u32,
    // Each algorithm's own:
    share: u32, // elements to a workgroup, or partial sums to a bin
    tile: u32, // keys that a workgroup keeps in its own memory
    lanes: u32, // how many share the last stage's work on a key
}

@group(0) @binding(0) var<uniform> parameters: Parameters;

const NEGATIVE = 0x80000000u;
const PAST_EVERY_SIZE = 0x7fffffffu;

// An int64 value as an int32 that is dropped or rejected whenever the original is.
fn narrowed(value: vec2u) -> u32 {
    let out_of_range = PAST_EVERY_SIZE | (value.y & NEGATIVE);
    return select(out_of_range, min(value.x, PAST_EVERY_SIZE), value.y == 0u);
}

// Counted from the span's first row.
fn row_of(index: u32) -> u32 {
    if index < parameters.head { return 0u; }
    return 1u + (index - parameters.head) / parameters.columns;
}

fn first_index_of(row: u32) -> u32 {
    return select(parameters.head + (row - 1u) * parameters.columns, 0u, row == 0u);
}
