// Unsigned 64-bit arithmetic on pairs of u32, low word first, wrapping modulo 2^64.
// Standard WGSL has no 64-bit integer, no carry flag and no high half of a product, so carries
// come from comparisons and products from 16-bit limbs.

alias Word = vec2u;
const WORD_BITS = 64u;
const FRACTION_BITS = 52u; // of the float that is this wide

fn word(a: u32) -> Word { return Word(a, 0u); }
fn low(a: Word) -> u32 { return a.x; }
fn high(a: Word) -> u32 { return a.y; }
fn from_high(a: u32) -> Word { return Word(0u, a); }
fn fits_u32(a: Word) -> bool { return a.y == 0u; }

fn equal(a: Word, b: Word) -> bool { return all(a == b); }
fn less(a: Word, b: Word) -> bool { return (a.y < b.y) | ((a.y == b.y) & (a.x < b.x)); }

fn add(a: Word, b: Word) -> Word {
    let sum = a.x + b.x;
    return Word(sum, a.y + b.y + u32(sum < a.x));
}

fn subtract(a: Word, b: Word) -> Word {
    return Word(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

fn multiply_u32(a: u32, b: u32) -> Word {
    let a0 = a & 0xffffu;
    let a1 = a >> 16u;
    let b0 = b & 0xffffu;
    let b1 = b >> 16u;
    // A product of limbs plus a limb still fits 32 bits.
    let first = a1 * b0 + ((a0 * b0) >> 16u);
    let second = a0 * b1 + (first & 0xffffu);
    return Word(a * b, a1 * b1 + (first >> 16u) + (second >> 16u));
}

fn multiply(a: Word, b: Word) -> Word {
    let product = multiply_u32(a.x, b.x);
    return Word(product.x, product.y + a.x * b.y + a.y * b.x);
}

// Bits 64 to 127 of the product.
fn multiply_high(a: Word, b: Word) -> Word {
    let first = add(multiply_u32(a.y, b.x), word(multiply_u32(a.x, b.x).y));
    let second = add(multiply_u32(a.x, b.y), word(first.x));
    return add(add(multiply_u32(a.y, b.y), word(first.y)), word(second.y));
}

// Long division, one pass for each bit of the quotient. b is not zero.
fn divide(a: Word, b: Word) -> Word {
    if (a.y | b.y) == 0u { return word(a.x / b.x); }
    var quotient = Word();
    var rest = a;
    let top = i32(leading_zeros(b)) - i32(leading_zeros(a));
    var divisor = shift_left(b, u32(max(top, 0)));
    for (var bit = top; bit >= 0; bit--) {
        let fits = !less(rest, divisor);
        rest = select(rest, subtract(rest, divisor), fits);
        quotient = shift_left(quotient, 1u) | word(u32(fits));
        divisor = shift_right(divisor, 1u);
    }
    return quotient;
}

// Barrett's reduction. With reciprocal = floor((2^64 - 1) / b) the quotient is short by at most 1.
fn remainder(a: Word, b: Word, reciprocal: Word) -> Word {
    let rest = subtract(a, multiply(multiply_high(a, reciprocal), b));
    return select(subtract(rest, b), rest, less(rest, b));
}

// Shifts and rotations take 0 to 63 bits. A u32 shift by 32 is a shift by 0, so the bits that
// cross between the words move in two steps.
fn shift_left(a: Word, bits: u32) -> Word {
    let n = bits & 31u;
    let near = Word(a.x << n, (a.y << n) | ((a.x >> 1u) >> (31u - n)));
    return select(near, Word(0u, near.x), bits >= 32u);
}

fn shift_right(a: Word, bits: u32) -> Word {
    let n = bits & 31u;
    let near = Word((a.x >> n) | ((a.y << 1u) << (31u - n)), a.y >> n);
    return select(near, Word(near.y, 0u), bits >= 32u);
}

fn rotate_right(a: Word, bits: u32) -> Word {
    let n = bits & 31u;
    let near = (a >> vec2u(n)) | ((a.yx << vec2u(1u)) << vec2u(31u - n));
    return select(near, near.yx, bits >= 32u);
}

fn leading_zeros(a: Word) -> u32 {
    return select(countLeadingZeros(a.y), 32u + countLeadingZeros(a.x), a.y == 0u);
}
