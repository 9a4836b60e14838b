// Adds the tiles of bincount_tiles.wgsl into the output. A key is in the tile of every workgroup
// whose share met its row: up to a thousand, so several lanes split them and pool their sums.
// Neighbouring invocations take neighbouring keys, which keeps their reads together.

@group(0) @binding(1) var<storage, read> tiles: array<Word>;
@group(0) @binding(2) var<storage, read_write> output: array<Word>;

const GROUP_SIZE = 256u;

var<workgroup> pooled: array<Word, GROUP_SIZE>;

fn lane_sum(row: u32, value: u32, lane: u32) -> Word {
    let end = min(first_index_of(row + 1u), parameters.count);
    var sum = Word();
    var group = first_index_of(row) / parameters.share + lane;
    for (; group * parameters.share < end; group += parameters.lanes) {
        let key = (row - row_of(group * parameters.share)) * parameters.size + value;
        sum = combine(sum, tiles[group * parameters.tile + key]);
    }
    return sum;
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let keys_here = GROUP_SIZE / parameters.lanes;
    // The first key of the window that the span can reach.
    let first = u32(max(bitcast<i32>(parameters.first_key), 0));
    let key = first + group.x * keys_here + local % keys_here;
    let row = (key - parameters.first_key) / parameters.size;
    let reached = key < parameters.window && row <= row_of(parameters.count - 1u);
    let value = (key - parameters.first_key) % parameters.size;
    var sum = Word();
    if reached { sum = lane_sum(row, value, local / keys_here); }
    pooled[local] = sum;
    workgroupBarrier();
    if reached && local < keys_here {
        for (var i = local + keys_here; i < GROUP_SIZE; i += keys_here) {
            sum = combine(sum, pooled[i]);
        }
        output[key] = as_output(combine(output[key], sum));
    }
}
