// After bincount_native.wgsl, below rank 2: turns a sum that was flushed to -0 into +0, as
// TensorFlow's last addition does. Atomics leave no last writer that could have done it.

struct Parameters { count: u32 }

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> output: array<u32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < parameters.count && output[id.x] == 0x80000000u { output[id.x] = 0u; }
}
