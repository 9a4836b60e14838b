// IEEE 754 arithmetic on the bits of a float as wide as Word, in integers alone. It rounds to
// nearest, ties to even, and treats subnormal operands and results as zeros of the same sign, as
// TensorFlow's threads do. WGSL has no float64, and its float32 division may be 2.5 ULP off.

const TOP_EXPONENT = (1u << (WORD_BITS - 1u - FRACTION_BITS)) - 1u; // of infinity and NaN
const BIAS = i32(TOP_EXPONENT / 2u);
const EXPONENT_SHIFT = FRACTION_BITS + 32u - WORD_BITS; // within the high word
const SPARE_BITS = WORD_BITS - 1u - FRACTION_BITS; // that a Word has beyond a significand

fn sign_of(a: Word) -> Word { return a & from_high(0x80000000u); }
fn magnitude(a: Word) -> Word { return a & ~from_high(0x80000000u); }
fn negate(a: Word) -> Word { return a ^ from_high(0x80000000u); }
fn exponent_of(a: Word) -> u32 { return (high(a) >> EXPONENT_SHIFT) & TOP_EXPONENT; }
fn fraction_of(a: Word) -> Word { return a & ~from_high(~((1u << EXPONENT_SHIFT) - 1u)); }
fn significand_of(a: Word) -> Word { return fraction_of(a) | from_high(1u << EXPONENT_SHIFT); }

fn infinity() -> Word { return from_high(TOP_EXPONENT << EXPONENT_SHIFT); }
fn quiet_bit() -> Word { return from_high(1u << (EXPONENT_SHIFT - 1u)); }
fn quiet_nan() -> Word { return infinity() | quiet_bit(); }
fn is_nan(a: Word) -> bool { return less(infinity(), magnitude(a)); }
fn is_finite(a: Word) -> bool { return exponent_of(a) != TOP_EXPONENT; }
fn counts_as_zero(a: Word) -> bool { return exponent_of(a) == 0u; }
fn flush(a: Word) -> Word { return select(a, sign_of(a), counts_as_zero(a)); }

// The float nearest to digits * 2^(exponent - BIAS - FRACTION_BITS). The digits are not zero.
// Where they are inexact their lowest bit is set, two or more places below the last that is kept.
fn round_to_float(sign: Word, exponent: i32, digits: Word) -> Word {
    let zeros = leading_zeros(digits);
    let aligned = shift_left(digits, zeros);
    let kept = shift_right(aligned, SPARE_BITS);
    let dropped = low(aligned) & ((1u << SPARE_BITS) - 1u);
    let rounded = add(kept, word(u32(dropped + (low(kept) & 1u) > (1u << (SPARE_BITS - 1u)))));
    let carry = high(rounded) >> (EXPONENT_SHIFT + 1u);
    let biased = exponent + i32(SPARE_BITS + carry) - i32(zeros);
    let normal = from_high(u32(biased) << EXPONENT_SHIFT) | fraction_of(rounded);
    let capped = select(normal, infinity(), biased >= i32(TOP_EXPONENT));
    return sign | select(capped, Word(), biased < 1);
}

fn float_from_integer(a: Word) -> Word {
    return select(round_to_float(Word(), BIAS + i32(FRACTION_BITS), a), a, equal(a, Word()));
}

fn float_add(a: Word, b: Word) -> Word {
    let swap = less(magnitude(a), magnitude(b));
    let large = select(a, b, swap);
    let small = select(b, a, swap);
    let opposed = !equal(sign_of(a), sign_of(b));

    const GUARD_BITS = SPARE_BITS - 1u; // the top bit is left for a carry
    let gap = min(exponent_of(large) - exponent_of(small), WORD_BITS - 1u);
    let unshifted = shift_left(significand_of(small), GUARD_BITS);
    let shifted = shift_right(unshifted, gap);
    let addend = shifted | word(u32(!equal(shift_left(shifted, gap), unshifted)));
    let base = shift_left(significand_of(large), GUARD_BITS);
    let digits = select(add(base, addend), subtract(base, addend), opposed);

    var sum = round_to_float(sign_of(large), i32(exponent_of(large)) - i32(GUARD_BITS), digits);
    sum = select(sum, Word(), equal(digits, Word()));
    sum = select(sum, large, counts_as_zero(small) | !is_finite(large));
    sum = select(sum, sign_of(a & b), counts_as_zero(large));
    return select(sum, quiet_nan(), is_nan(large) | (opposed & !is_finite(small)));
}

fn float_subtract(a: Word, b: Word) -> Word { return float_add(a, negate(b)); }

fn float_divide(a: Word, b: Word) -> Word {
    let sign = sign_of(a ^ b);
    let vanishes = counts_as_zero(a) | !is_finite(b);
    let explodes = counts_as_zero(b) | !is_finite(a);
    if is_nan(a) | is_nan(b) | (vanishes & explodes) { return quiet_nan(); }
    if vanishes | explodes { return sign | select(Word(), infinity(), explodes); }

    const EXTRA_BITS = 3u; // one that a quotient below 1 loses, and two to round by
    var quotient = Word();
    var rest = significand_of(a);
    let divisor = significand_of(b);
    for (var bit = 0u; bit <= FRACTION_BITS + EXTRA_BITS; bit++) {
        let fits = !less(rest, divisor);
        rest = shift_left(select(rest, subtract(rest, divisor), fits), 1u);
        quotient = shift_left(quotient, 1u) | word(u32(fits));
    }
    let exponent = i32(exponent_of(a)) - i32(exponent_of(b)) + BIAS - i32(EXTRA_BITS);
    return round_to_float(sign, exponent, quotient | word(u32(!equal(rest, Word()))));
}
