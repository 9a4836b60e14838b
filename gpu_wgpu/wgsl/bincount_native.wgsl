// float32 sums in bins too many for a tile, by the adapter's own float atomics. They are not
// standard WGSL, but far faster than bincount_sort.wgsl, and are used only on a device where they
// are seen to round and flush as that does.

@group(0) @binding(4) var<storage, read_write> output: array<atomic<f32>>;

var<private> share_key: u32; // the window's key for the start of the share's first row

fn deposit(key: u32, weight: Word) {
    if share_key + key < parameters.window && !counts_as_zero(weight) {
        atomicAdd(&output[share_key + key], bitcast<f32>(weight));
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    share_key = parameters.first_key + row_of(group.x * parameters.share) * parameters.size;
    walk(group.x, local);
}
