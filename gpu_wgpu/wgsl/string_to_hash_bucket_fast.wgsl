// StringToHashBucketFast: one invocation a string, since each block's round needs the one before.
// The remainder is a multiplication by the reciprocal of num_buckets; a 64-bit long division would
// cost more than the hash of a short string.

struct Parameters {
    buckets: Word,
    reciprocal: Word,
    count: u32,
    first: u32, // the first string's place in `output`
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read> text: array<u32>;
@group(0) @binding(2) var<storage, read> offsets: array<u32>;
@group(0) @binding(3) var<storage, read_write> output: array<Word>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= parameters.count { return; }
    let at = offsets[id.x];
    let hash = fingerprint(at, offsets[id.x + 1u] - at);
    output[parameters.first + id.x] = remainder(hash, parameters.buckets, parameters.reciprocal);
}
