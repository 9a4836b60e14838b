// A workgroup's walk over its share of the span, four values to a load, looking for negative ones
// on the way. The including shader supplies `deposit`, which is given a key counted from the
// share's first row, so that the keys in use fit a tile of workgroup memory.

@group(0) @binding(1) var<storage, read> input: array<vec4u>;
@group(0) @binding(2) var<storage, read> weights: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> status: array<atomic<u32>>;

const GROUP_SIZE = 256u;

// Four elements: the values, and the low and high words of the weights.
struct Quad { values: vec4u, lower: vec4u, upper: vec4u }

fn read_quad(index: u32) -> Quad {
    let i = index / 4u;
    var quad = Quad(vec4u(), vec4u(1u), vec4u());
    if WIDE_INPUT {
        let p = input[2u * i];
        let q = input[2u * i + 1u];
        quad.values = vec4u(narrowed(p.xy), narrowed(p.zw), narrowed(q.xy), narrowed(q.zw));
    } else {
        quad.values = input[i];
    }
    if WEIGHTED && WORD_BITS == 64u {
        let p = weights[2u * i];
        let q = weights[2u * i + 1u];
        quad.lower = vec4u(p.xz, q.xz);
        quad.upper = vec4u(p.yw, q.yw);
    } else if WEIGHTED {
        quad.lower = weights[i];
    }
    return quad;
}

struct Share { end: u32, first_row: u32, first_row_end: u32 }

// Deposits four elements. Returns their values, with any past the share's end made harmless.
fn visit(quad: Quad, index: u32, share: Share) -> vec4u {
    let size = parameters.size;
    var values = quad.values;
    var keys = values;
    if index + 4u > share.first_row_end {
        let at = index + vec4u(0u, 1u, 2u, 3u);
        values = select(vec4u(PAST_EVERY_SIZE), values, at < vec4u(share.end));
        let rows = vec4u(row_of(at.x), row_of(at.y), row_of(at.z), row_of(at.w));
        keys += (rows - share.first_row) * size;
    }
    if values.x < size { deposit(keys.x, word(quad.lower.x) | from_high(quad.upper.x)); }
    if values.y < size { deposit(keys.y, word(quad.lower.y) | from_high(quad.upper.y)); }
    if values.z < size { deposit(keys.z, word(quad.lower.z) | from_high(quad.upper.z)); }
    if values.w < size { deposit(keys.w, word(quad.lower.w) | from_high(quad.upper.w)); }
    return values;
}

fn walk(group: u32, local: u32) {
    const STRIDE = 4u * GROUP_SIZE;
    let begin = group * parameters.share;
    let end = min(begin + parameters.share, parameters.count);
    let first_row = row_of(begin);
    let share = Share(end, first_row, min(first_index_of(first_row + 1u), end));
    var signs = vec4u();
    for (var index = begin + 4u * local; index < end; index += 2u * STRIDE) {
        // Two loads in flight: with one, a card waits on memory for a third of the time.
        let first = read_quad(index);
        let second = read_quad(min(index + STRIDE, end - 1u));
        signs |= visit(first, index, share);
        if index + STRIDE < end { signs |= visit(second, index + STRIDE, share); }
    }
    if any(signs >= vec4u(NEGATIVE)) { atomicOr(&status[parameters.slot], 1u); }
}
