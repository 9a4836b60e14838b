// One row of a float range, as TensorFlow has it: the length is ceil(|(limit - start) / delta|)
// with each step rounded, and the values come from repeated addition. That looks serial, but floats
// are evenly spaced within a binade, so there each addition moves the bits by the same amount, and
// many are one multiplication. A value far along a row costs a few passes for each binade crossed.

fn is_zero_delta(delta: Word) -> bool { return counts_as_zero(delta); }

// Bits that order as the floats do, with both zeros alike.
fn ordered(a: Word) -> Word {
    let size = magnitude(flush(a));
    let middle = from_high(0x80000000u);
    return select(subtract(middle, size), add(middle, size), equal(sign_of(a), Word()));
}

// Of a magnitude. Infinity and NaN are TOO_MANY as well.
fn ceiling(a: Word) -> u32 {
    let power = i32(exponent_of(a)) - BIAS;
    if power < 0 { return u32(!counts_as_zero(a)); }
    if power >= 30 { return TOO_MANY; }
    let digits = shift_left(significand_of(a), SPARE_BITS);
    let has_fraction = !equal(shift_left(digits, u32(power + 1)), Word());
    return (high(digits) >> u32(31 - power)) + u32(has_fraction);
}

fn row_length(start: Word, limit: Word, delta: Word) -> u32 {
    if is_nan(start) | is_nan(limit) | is_nan(delta) { return TOO_MANY; }
    let rises = equal(sign_of(delta), Word());
    let lower = select(limit, start, rises);
    let upper = select(start, limit, rises);
    if less(ordered(upper), ordered(lower)) { return 0u; }
    return ceiling(magnitude(float_divide(float_subtract(limit, start), delta)));
}

fn next_value(value: Word, delta: Word) -> Word { return fast_add(flush(value), delta); }

// How many more moves like the one from `before` to `after` stay inside their binade. Going down
// they stop short of its first float, since the spacing below that is finer.
fn moves_left(before: Word, after: Word) -> Word {
    let grows = less(before, after);
    let fraction = fraction_of(after);
    let below = subtract(fraction, word(u32(!equal(fraction, Word()))));
    let room = select(below, fraction_of(~after), grows);
    return divide(room, select(subtract(before, after), subtract(after, before), grows));
}

fn value_after(start: Word, delta: Word, steps: u32) -> Word {
    if steps == 0u { return start; } // a copy, so a subnormal start survives
    var value = flush(start);
    var left = steps;
    // Where delta ends in half a spacing, the first move in a binade depends on the parity that it
    // starts from. It lands on an even float, and so do all later ones.
    var settled = false;
    while left > 0u {
        let next = fast_add(value, delta);
        if equal(next, value) { break; }
        left--;
        let same_binade = (high(next ^ value) >> EXPONENT_SHIFT) == 0u;
        var skipped = 0u;
        if same_binade & settled {
            let moves = moves_left(value, next);
            skipped = select(left, low(moves), less(moves, word(left)));
        }
        value = add(next, multiply(subtract(next, value), word(skipped)));
        left -= skipped;
        settled = same_binade;
    }
    return value;
}
