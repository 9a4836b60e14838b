// How float weights are summed in an order that the device chooses. Every partial sum starts at
// +0, as TensorFlow's one sum does, and a +0 is passed over, so that the many empty partial sums
// cannot erase the sign of a sum that was flushed to -0.

fn as_partial_sum(weight: Word) -> Word {
    return select(weight, Word(), counts_as_zero(weight));
}

fn combine(a: Word, b: Word) -> Word {
    return select(fast_add(a, b), a | b, equal(a, Word()) | equal(b, Word()));
}

// Below rank 2 TensorFlow adds the finished sums to zero, which turns -0 into +0.
fn as_output(sum: Word) -> Word {
    return select(as_partial_sum(sum), sum, parameters.keeps_negative_zero != 0u);
}
