// StringToHashBucketFast of one long string, a piece to each dispatch, with the hash's state kept
// in a buffer between them. So no string is too long for a binding, and no loop comes near the
// 65,535 passes at which Mesa 22 silently stops it.

struct Parameters {
    buckets: Word,
    reciprocal: Word,
    size: u32, // of this piece; every piece but the last is whole blocks
    place: u32, // the string's, in `output`
    is_first: u32,
    is_last: u32, // the last piece has more than 64 bytes, so it holds the closing round's
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read> text: array<u32>;
@group(0) @binding(2) var<storage, read_write> saved: State;
@group(0) @binding(3) var<storage, read_write> output: array<Word>;

@compute @workgroup_size(1)
fn main() {
    var state = saved;
    if parameters.is_first != 0u { state = first_state(0u); }
    let size = parameters.size;
    state = after_blocks(state, 0u, (size - parameters.is_last) / 64u);
    saved = state;
    if parameters.is_last != 0u {
        let hash = mixed(closing_mix(state, size - 64u, size));
        output[parameters.place] = remainder(hash, parameters.buckets, parameters.reciprocal);
    }
}
