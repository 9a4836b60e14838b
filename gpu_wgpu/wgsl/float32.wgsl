// The addition that the hot float32 loops use: the adapter's own, with subnormals flushed on the
// bits because some adapters keep them. It is one instruction where float_add is about fifty.
// WGSL would let it round either way, so the tests hold it to float_add on each adapter.

// For operands that are already flushed.
fn fast_add(a: Word, b: Word) -> Word {
    return flush(bitcast<u32>(bitcast<f32>(a) + bitcast<f32>(b)));
}
