// A workgroup's walk over its share of the span, four values to a load, looking for negative ones
// on the way. The including shader supplies `deposit`, which is given a key counted from the
// share's first row, so that the keys in use fit a tile of workgroup memory.

@group(0) @binding(1) var<storage, read> input: array<vec4u>;
@group(0) @binding(2) var<storage, read> weights: array<array<Word, 4>>;
@group(0) @binding(3) var<storage, read_write> status: array<atomic<u32>>;

const GROUP_SIZE = 256u;

fn read_values(quad: u32) -> vec4u {
    if !WIDE_INPUT { return input[quad]; }
    let p = input[2u * quad];
    let q = input[2u * quad + 1u];
    return vec4u(narrowed(p.xy), narrowed(p.zw), narrowed(q.xy), narrowed(q.zw));
}

fn read_weights(quad: u32) -> array<Word, 4> {
    if WEIGHTED { return weights[quad]; }
    return array(word(1u), word(1u), word(1u), word(1u));
}

fn walk(group: u32, local: u32) {
    let size = parameters.size;
    let begin = group * parameters.share;
    let end = min(begin + parameters.share, parameters.count);
    let first_row = row_of(begin);
    let one_row = row_of(end - 1u) == first_row;
    var signs = vec4u();
    for (var index = begin + 4u * local; index < end; index += 4u * GROUP_SIZE) {
        let indices = index + vec4u(0u, 1u, 2u, 3u);
        let values = select(vec4u(PAST_EVERY_SIZE), read_values(index / 4u), indices < vec4u(end));
        let addends = read_weights(index / 4u);
        signs |= values;
        var keys = values;
        if !one_row {
            let rows = vec4u(row_of(indices.x), row_of(indices.y), row_of(indices.z), row_of(indices.w));
            keys += (rows - first_row) * size;
        }
        if values.x < size { deposit(keys.x, addends[0]); }
        if values.y < size { deposit(keys.y, addends[1]); }
        if values.z < size { deposit(keys.z, addends[2]); }
        if values.w < size { deposit(keys.w, addends[3]); }
    }
    if any(signs >= vec4u(NEGATIVE)) { atomicOr(&status[parameters.slot], 1u); }
}
