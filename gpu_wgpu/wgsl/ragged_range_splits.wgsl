// RaggedRange, second stage: one workgroup turns the blocks' totals into the blocks' offsets,
// carrying on from the span before, and then each row adds its block's offset to its own.
// A span has few enough blocks for that one workgroup, so there is no third level.

struct Parameters {
    count: u32, // splits in this span
    span: u32, // its number
    wide_splits: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> offsets: array<u32>;
@group(0) @binding(2) var<storage, read_write> blocks: array<u32>;
@group(0) @binding(3) var<storage, read_write> span_ends: array<u32>;
@group(0) @binding(4) var<storage, read_write> splits: array<u32>;

fn groups_for(count: u32) -> u32 { return (count + GROUP_SIZE - 1u) / GROUP_SIZE; }

@compute @workgroup_size(GROUP_SIZE)
fn scan_blocks(@builtin(local_invocation_index) local: u32) {
    let count = groups_for(parameters.count);
    let begin = local * groups_for(count);
    let end = min(begin + groups_for(count), count);
    var sum = 0u;
    for (var i = begin; i < end; i++) { sum = capped_add(sum, blocks[i]); }
    sum = sum_before(sum, local);
    if parameters.span > 0u { sum = capped_add(sum, span_ends[parameters.span - 1u]); }
    for (var i = begin; i < end; i++) {
        let next = capped_add(sum, blocks[i]);
        blocks[i] = sum;
        sum = next;
    }
    if local == GROUP_SIZE - 1u { span_ends[parameters.span] = sum; }
}

@compute @workgroup_size(GROUP_SIZE)
fn write_splits(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= parameters.count { return; }
    let split = capped_add(blocks[id.x / GROUP_SIZE], offsets[id.x]);
    offsets[id.x] = split;
    if parameters.wide_splits != 0u {
        splits[2u * id.x] = split;
        splits[2u * id.x + 1u] = 0u;
    } else {
        splits[id.x] = split;
    }
}
