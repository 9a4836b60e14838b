// RaggedRange, first of three stages: sizes each row of a span, and sums the lengths within each
// block of 256 rows. WGSL cannot wait on another workgroup, so the sums between blocks are left to
// ragged_range_splits.wgsl.

struct Parameters {
    rows: u32,
    start_stride: u32, // 0 for a scalar
    limit_stride: u32,
    delta_stride: u32,
    slot: u32, // this call's word in `status`
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read> starts: array<Word>;
@group(0) @binding(2) var<storage, read> limits: array<Word>;
@group(0) @binding(3) var<storage, read> deltas: array<Word>;
@group(0) @binding(4) var<storage, read_write> status: array<atomic<u32>>;
@group(0) @binding(5) var<storage, read_write> offsets: array<u32>;
@group(0) @binding(6) var<storage, read_write> blocks: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(workgroup_id) block: vec3u, @builtin(local_invocation_index) local: u32) {
    let row = block.x * GROUP_SIZE + local;
    var count = 0u;
    if row < parameters.rows {
        let delta = deltas[row * parameters.delta_stride];
        if is_zero_delta(delta) {
            atomicOr(&status[parameters.slot], 1u);
        } else {
            let start = starts[row * parameters.start_stride];
            count = row_length(start, limits[row * parameters.limit_stride], delta);
        }
    }
    let before = sum_before(count, local);
    offsets[row] = before;
    if local == GROUP_SIZE - 1u { blocks[block.x] = capped_add(before, count); }
}
