// Zeroes the start of a buffer. As a dispatch it shares a compute pass with the kernels around it,
// which costs the host less than ending the pass for a clear command.

struct Parameters { quads: u32 }

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> output: array<vec4u>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < parameters.quads { output[id.x] = vec4u(); }
}
