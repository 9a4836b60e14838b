// Turns integer counts into the output, in place. Adding ones in float32 stops at 2^24, and a
// binary output at 1, so both are a ceiling on an exact count, which needs no float atomics.

struct Parameters { count: u32, to_float: u32, ceiling: vec2u }

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> output: array<Word>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= parameters.count { return; }
    let ceiling = word(parameters.ceiling.x) | from_high(parameters.ceiling.y);
    let count = output[id.x];
    let capped = select(ceiling, count, less(count, ceiling));
    output[id.x] = select(capped, float_from_integer(capped), parameters.to_float != 0u);
}
