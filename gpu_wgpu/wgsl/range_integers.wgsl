// One row of an integer range. The span between two signed words always fits an unsigned one, so
// sizing on magnitudes cannot overflow, and avoids signed division, which some drivers get wrong.

fn is_negative(a: Word) -> bool { return high(a) >= 0x80000000u; }

fn is_zero_delta(delta: Word) -> bool { return equal(delta, Word()); }

fn row_length(start: Word, limit: Word, delta: Word) -> u32 {
    let falls = is_negative(delta);
    let lower = select(start, limit, falls);
    let upper = select(limit, start, falls);
    let sign_bit = from_high(0x80000000u);
    if !less(lower ^ sign_bit, upper ^ sign_bit) { return 0u; }
    let stride = select(delta, subtract(Word(), delta), falls);
    let steps = divide(subtract(subtract(upper, lower), word(1u)), stride);
    return select(TOO_MANY, low(steps) + 1u, less(steps, word(TOO_MANY)));
}

fn next_value(value: Word, delta: Word) -> Word { return add(value, delta); }

fn value_after(value: Word, delta: Word, steps: u32) -> Word {
    return add(value, multiply(delta, word(steps)));
}
