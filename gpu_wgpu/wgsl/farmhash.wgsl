// FarmHash's Fingerprint64 of bytes in `text`, which the including shader binds. Strings are
// packed without padding, so reads are put together from aligned words. Up to 64 bytes there is a
// formula for each class of length; a longer string is one round for each 64-byte block but the
// last, then a closing round on its final 64 bytes. The constants are FarmHash's.

const K0 = Word(0x97cb3127u, 0xc3a5c85cu);
const K1 = Word(0xbe98f273u, 0xb492b66fu);
const K2 = Word(0x2f90404fu, 0x9ae16a3bu);
const SEED = Word(81u, 0u);

fn read_byte(at: u32) -> u32 {
    return (text[at / 4u] >> (at % 4u * 8u)) & 0xffu;
}

// The four bytes at `at`, given the word that holds the first and the word after it.
fn splice(first: u32, next: u32, at: u32) -> u32 {
    let bits = at % 4u * 8u;
    return (first >> bits) | ((next << 1u) << (31u - bits));
}

fn read4(at: u32) -> Word {
    return word(splice(text[at / 4u], text[at / 4u + 1u], at));
}

fn read8(at: u32) -> Word {
    let middle = text[at / 4u + 1u];
    return Word(splice(text[at / 4u], middle, at), splice(middle, text[at / 4u + 2u], at));
}

struct Pair { first: Word, second: Word }

fn read16(at: u32) -> Pair {
    let i = at / 4u;
    let w = vec4u(text[i], text[i + 1u], text[i + 2u], text[i + 3u]);
    return Pair(
        Word(splice(w.x, w.y, at), splice(w.y, w.z, at)),
        Word(splice(w.z, w.w, at), splice(w.w, text[i + 4u], at)),
    );
}

fn add3(a: Word, b: Word, c: Word) -> Word { return add(add(a, b), c); }
fn shift_mix(a: Word) -> Word { return a ^ shift_right(a, 47u); }

// Two words and the multiplier that mixes them into one: how nearly every class ends.
struct Mix { u: Word, v: Word, factor: Word }

fn mixed(m: Mix) -> Word {
    let a = shift_mix(multiply(m.u ^ m.v, m.factor));
    return multiply(shift_mix(multiply(m.v ^ a, m.factor)), m.factor);
}

fn length_factor(size: u32) -> Word { return add(K2, word(2u * size)); }

fn hash_0_to_3(at: u32, size: u32) -> Word {
    if size == 0u { return K2; }
    let y = read_byte(at) + (read_byte(at + size / 2u) << 8u);
    let z = size + (read_byte(at + size - 1u) << 2u);
    return multiply(shift_mix(multiply(word(y), K2) ^ multiply(word(z), K0)), K2);
}

fn mix_4_to_7(at: u32, size: u32) -> Mix {
    let u = add(word(size), shift_left(read4(at), 3u));
    return Mix(u, read4(at + size - 4u), length_factor(size));
}

fn mix_8_to_16(at: u32, size: u32) -> Mix {
    let factor = length_factor(size);
    let a = add(read8(at), K2);
    let b = read8(at + size - 8u);
    let u = add(multiply(rotate_right(b, 37u), factor), a);
    return Mix(u, multiply(add(rotate_right(a, 25u), b), factor), factor);
}

fn mix_four(a: Word, b: Word, c: Word, d: Word, salt: Word, factor: Word) -> Mix {
    let u = add3(rotate_right(add(a, b), 43u), rotate_right(c, 30u), d);
    return Mix(u, add3(a, rotate_right(add(b, salt), 18u), c), factor);
}

fn mix_17_to_64(at: u32, size: u32) -> Mix {
    let factor = length_factor(size);
    let head = read16(at);
    let tail = read16(at + size - 16u);
    let a = multiply(head.first, select(K1, K2, size > 32u));
    let c = multiply(tail.second, factor);
    let outer = mix_four(a, head.second, c, multiply(tail.first, K2), K2, factor);
    if size <= 32u { return outer; }
    let after_head = read16(at + 16u);
    let before_tail = read16(at + size - 32u);
    let e = multiply(after_head.first, factor);
    let g = multiply(add(outer.u, before_tail.first), factor);
    let h = multiply(add(mixed(outer), before_tail.second), factor);
    return mix_four(e, after_head.second, g, h, a, factor);
}

struct State { x: Word, y: Word, z: Word, v: Pair, w: Pair }

fn first_state(at: u32) -> State {
    let y = add(multiply(SEED, K1), word(113u));
    let z = multiply(shift_mix(add(multiply(y, K2), word(113u))), K2);
    return State(add(multiply(SEED, K2), read8(at)), y, z, Pair(), Pair());
}

fn weak_hash(front: Pair, back: Pair, seed_a: Word, seed_b: Word) -> Pair {
    let a = add(seed_a, front.first);
    let b = rotate_right(add3(seed_b, a, back.second), 21u);
    let sum = add3(a, front.second, back.first);
    return Pair(add(sum, back.second), add3(b, rotate_right(sum, 44u), a));
}

// One block. The closing round has a factor of its own and a weight of 9; the others K1 and 1.
fn block_round(s: State, at: u32, factor: Word, weight: Word) -> State {
    let p0 = read16(at);
    let p1 = read16(at + 16u);
    let p2 = read16(at + 32u);
    let p3 = read16(at + 48u);
    var x = multiply(rotate_right(add(add3(s.x, s.y, s.v.first), p0.second), 37u), factor);
    var y = multiply(rotate_right(add3(s.y, s.v.second, p3.first), 42u), factor);
    x ^= multiply(s.w.second, weight);
    y = add3(y, multiply(s.v.first, weight), p2.second);
    let z = multiply(rotate_right(add(s.z, s.w.first), 33u), factor);
    let v = weak_hash(p0, p1, multiply(s.v.second, factor), add(x, s.w.first));
    let w = weak_hash(p2, p3, add(z, s.w.second), add(y, p1.first));
    return State(z, y, x, v, w);
}

fn after_blocks(before: State, at: u32, blocks: u32) -> State {
    var s = before;
    for (var block = 0u; block < blocks; block++) {
        s = block_round(s, at + 64u * block, K1, word(1u));
    }
    return s;
}

// `at` is where the final 64 bytes begin. Only the low six bits of `size` matter.
fn closing_mix(before: State, at: u32, size: u32) -> Mix {
    var s = before;
    let factor = add(K1, word((low(s.z) & 0xffu) << 1u));
    s.w.first = add(s.w.first, word((size - 1u) & 63u));
    s.v.first = add(s.v.first, s.w.first);
    s.w.first = add(s.w.first, s.v.first);
    s = block_round(s, at, factor, word(9u));
    let u = add3(mixed(Mix(s.v.first, s.w.first, factor)), multiply(shift_mix(s.y), K0), s.z);
    return Mix(u, add(mixed(Mix(s.v.second, s.w.second, factor)), s.x), factor);
}

fn fingerprint(at: u32, size: u32) -> Word {
    if size <= 3u { return hash_0_to_3(at, size); }
    var last: Mix;
    if size <= 7u {
        last = mix_4_to_7(at, size);
    } else if size <= 16u {
        last = mix_8_to_16(at, size);
    } else if size <= 64u {
        last = mix_17_to_64(at, size);
    } else {
        let s = after_blocks(first_state(at), at, (size - 1u) / 64u);
        last = closing_mix(s, at + size - 64u, size);
    }
    return mixed(last);
}
