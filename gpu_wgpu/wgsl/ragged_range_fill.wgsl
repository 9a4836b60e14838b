// RaggedRange, last stage. The work is divided by values, not rows, so one long row is as fast as
// many short ones and no loop grows with the input. An invocation finds the row of its first value
// by bisection, jumps to that value, and steps through a short run, storing 16 bytes at a time.

struct Parameters {
    rows: u32, // in this span
    start_stride: u32, // 0 for a scalar
    delta_stride: u32,
    span: u32, // its number
    page_begin: u32,
    page_end: u32,
    rounds: u32, // runs to an invocation
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read> starts: array<Word>;
@group(0) @binding(2) var<storage, read> deltas: array<Word>;
@group(0) @binding(3) var<storage, read> offsets: array<u32>;
@group(0) @binding(4) var<storage, read> span_ends: array<u32>;
@group(0) @binding(5) var<storage, read_write> output: array<vec4u>;

const GROUP_SIZE = 256u;
const RUNS_IN_A_TILE = 32u;
const TILE = RUNS_IN_A_TILE * RUN;
const TILES_IN_A_ROUND = GROUP_SIZE / RUNS_IN_A_TILE;
const MOST_TILES = TILES_IN_A_ROUND * MOST_ROUNDS;
const PER_STORE = 128u / WORD_BITS;

// Each tile's first value and its row: a head start for the tile's runs. They are found together,
// so the long searches and jumps are waited for once.
var<workgroup> first_values: array<Word, MOST_TILES + 1u>;
var<workgroup> first_rows: array<u32, MOST_TILES + 1u>;

// The last row from `first` to `last` that begins at or before `place`. Empty rows are passed over.
fn row_holding(place: u32, first: u32, last: u32) -> u32 {
    var lower = first;
    var upper = last;
    while lower < upper {
        let middle = (lower + upper + 1u) / 2u;
        if offsets[middle] <= place { lower = middle; } else { upper = middle - 1u; }
    }
    return lower;
}

fn start_of(row: u32) -> Word { return starts[row * parameters.start_stride]; }
fn delta_of(row: u32) -> Word { return deltas[row * parameters.delta_stride]; }

// The last row runs on, to round off the last store. What follows is padding, or is filled later.
fn end_of(row: u32, last_row: u32) -> u32 {
    if row == last_row { return TOO_MANY; }
    return offsets[row + 1u];
}

struct Cursor { place: u32, row: u32, row_end: u32, last_row: u32, value: Word, delta: Word }

var<private> at: Cursor;

fn cursor_at(place: u32, tile: u32, tile_begin: u32) -> Cursor {
    let last_row = first_rows[tile + 1u];
    let row = row_holding(place, first_rows[tile], last_row);
    let known = select(start_of(row), first_values[tile], row == first_rows[tile]);
    let value = value_after(known, delta_of(row), place - max(offsets[row], tile_begin));
    return Cursor(place, row, end_of(row, last_row), last_row, value, delta_of(row));
}

// The value at the cursor, which moves on.
fn take() -> Word {
    if at.place == at.row_end {
        at.row++;
        at.row_end = end_of(at.row, at.last_row);
        if at.place == at.row_end {
            at.row = row_holding(at.place, at.row, at.last_row);
            at.row_end = end_of(at.row, at.last_row);
        }
        at.value = start_of(at.row);
        at.delta = delta_of(at.row);
    }
    let value = at.value;
    at.value = next_value(value, at.delta);
    at.place++;
    return value;
}

fn store_next() {
    let index = (at.place - parameters.page_begin) / PER_STORE;
    // Only a span's first store can begin part of the way in, after the previous span's values.
    let kept = at.place % PER_STORE;
    var words = vec4u();
    if kept > 0u { words = output[index]; }
    if WORD_BITS == 64u {
        if kept < 1u { let value = take(); words.x = low(value); words.y = high(value); }
        let value = take();
        words = vec4u(words.xy, low(value), high(value));
    } else {
        if kept < 1u { words.x = low(take()); }
        if kept < 2u { words.y = low(take()); }
        if kept < 3u { words.z = low(take()); }
        words.w = low(take());
    }
    output[index] = words;
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    // The values of this span's rows that lie in this page.
    var begin = parameters.page_begin;
    if parameters.span > 0u { begin = max(begin, span_ends[parameters.span - 1u]); }
    let end = min(span_ends[parameters.span], parameters.page_end);
    let tiles = parameters.rounds * TILES_IN_A_ROUND;
    let group_begin = begin - begin % RUN + group.x * tiles * TILE;
    if local <= tiles {
        let place = clamp(group_begin + local * TILE, begin, end - 1u);
        let row = row_holding(place, 0u, parameters.rows - 1u);
        first_rows[local] = row;
        first_values[local] = value_after(start_of(row), delta_of(row), place - offsets[row]);
    }
    workgroupBarrier();
    let group_end = min(group_begin + tiles * TILE, end);
    for (var run = group_begin + local * RUN; run < group_end; run += GROUP_SIZE * RUN) {
        let tile = (run - group_begin) / TILE;
        let tile_begin = max(group_begin + tile * TILE, begin);
        at = cursor_at(max(run, begin), tile, tile_begin);
        loop {
            store_next();
            if RUN == PER_STORE || at.place >= min(run + RUN, group_end) { break; }
        }
    }
}
