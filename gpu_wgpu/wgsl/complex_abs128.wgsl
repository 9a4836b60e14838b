// ComplexAbs of complex128, in emulated float64: the root of the summed squares, then Borges's
// correction for hypot without a fused multiply-add. TensorFlow calls the C library, and glibc
// has used this algorithm since 2.35. It is not always correctly rounded, so taking the same
// rounded steps is the one way to overflow on exactly the same inputs.

struct Parameters { count: u32 }

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read> input: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> output: array<Word>;

// Well past the gap at which the small square falls under half an ULP of the large one.
const NEGLIGIBLE_GAP = 54u;

// a * 2^power, for a result that is zero or normal.
fn scaled(a: Word, power: i32) -> Word {
    return select(a + from_high(u32(power) << EXPONENT_SHIFT), a, counts_as_zero(a));
}

// For 1 <= x < 2 and y <= x.
fn corrected_hypot(x: Word, y: Word) -> Word {
    let root = float_sqrt(float_add(float_multiply(x, x), float_multiply(y, y)));
    // root^2 - x^2 - y^2, by whichever of two expansions cancels least, with d = root - y or - x:
    //   near:  x (2d - x) + (d - 2 (x - y)) d
    //   far:   2d (x - 2y) + ((4d - y) y + d d)
    // Choosing operands, not branches, halves the emulated code.
    let near = !less(scaled(y, 1), root);
    let d = float_subtract(root, select(x, y, near));
    let x_minus = float_subtract(x, select(scaled(y, 1), y, near));
    let d_minus = float_subtract(scaled(d, select(2, 1, near)), select(y, x, near));
    let first = float_multiply(d_minus, select(y, x, near));
    let second = float_multiply(d, select(d, float_subtract(d, scaled(x_minus, 1)), near));
    let third = select(float_multiply(scaled(d, 1), x_minus), Word(), near);
    let excess = float_add(third, float_add(first, second));
    return float_subtract(root, float_divide(excess, scaled(root, 1)));
}

fn complex_abs(re: Word, im: Word) -> Word {
    let large = select(re, im, less(re, im));
    let small = select(im, re, less(re, im));
    if is_special(large, small, NEGLIGIBLE_GAP) { return special_abs(large, small); }
    let power = i32(exponent_of(large)) - BIAS;
    let result = scaled(corrected_hypot(scaled(large, -power), scaled(small, -power)), power);
    return select(infinity(), result, is_finite(result));
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= parameters.count { return; }
    let z = input[id.x];
    output[id.x] = complex_abs(magnitude(z.xy), magnitude(z.zw));
}
