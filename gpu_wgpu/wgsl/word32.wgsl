// Unsigned 32-bit arithmetic, under the names that word64.wgsl gives to 64-bit arithmetic.
// WGSL has no generics, so this is how one shader text serves both widths.

alias Word = u32;
const WORD_BITS = 32u;
const FRACTION_BITS = 23u; // of the float that is this wide

fn word(a: u32) -> Word { return a; }
fn low(a: Word) -> u32 { return a; }
fn high(a: Word) -> u32 { return a; } // the 32 bits that hold the sign
fn from_high(a: u32) -> Word { return a; }
fn fits_u32(a: Word) -> bool { return true; }

fn equal(a: Word, b: Word) -> bool { return a == b; }
fn less(a: Word, b: Word) -> bool { return a < b; }
fn add(a: Word, b: Word) -> Word { return a + b; }
fn subtract(a: Word, b: Word) -> Word { return a - b; }
fn multiply(a: Word, b: Word) -> Word { return a * b; }
fn divide(a: Word, b: Word) -> Word { return a / b; }
fn shift_left(a: Word, bits: u32) -> Word { return a << bits; }
fn shift_right(a: Word, bits: u32) -> Word { return a >> bits; }
fn leading_zeros(a: Word) -> u32 { return countLeadingZeros(a); }
