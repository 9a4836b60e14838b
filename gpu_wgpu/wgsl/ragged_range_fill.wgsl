// RaggedRange, last stage. The work is divided by values, not rows, so one long row is as fast as
// many short ones and no loop grows with the input. An invocation finds the row of its first value
// by bisection, jumps to that value, and steps through a short run. The runs pass through
// workgroup memory, so that neighbouring invocations write neighbouring words.

struct Parameters {
    rows: u32, // in this span
    start_stride: u32, // 0 for a scalar
    delta_stride: u32,
    begin: u32, // the values to fill, all from these rows and in this page
    end: u32,
    page_begin: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read> starts: array<Word>;
@group(0) @binding(2) var<storage, read> deltas: array<Word>;
@group(0) @binding(3) var<storage, read> offsets: array<u32>;
@group(0) @binding(4) var<storage, read_write> output: array<Word>;

const GROUP_SIZE = 256u;
const TILE = GROUP_SIZE * RUN;

var<workgroup> tile: array<Word, TILE>;
// The rows of the tile's first and last values, and the first value: a head start for the rest.
var<workgroup> outer_rows: array<u32, 2>;
var<workgroup> first_value: Word;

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

fn end_of(row: u32) -> u32 {
    if row + 1u == parameters.rows { return parameters.end; }
    return offsets[row + 1u];
}

fn fill_run(tile_begin: u32, begin: u32, end: u32) {
    let last_row = outer_rows[1];
    var row = row_holding(begin, outer_rows[0], last_row);
    var row_end = end_of(row);
    var delta = delta_of(row);
    let known = select(start_of(row), first_value, row == outer_rows[0]);
    var value = value_after(known, delta, begin - max(offsets[row], tile_begin));
    for (var place = begin; place < end; place++) {
        if place == row_end {
            row++;
            row_end = end_of(row);
            if place == row_end {
                row = row_holding(place, row, last_row);
                row_end = end_of(row);
            }
            value = start_of(row);
            delta = delta_of(row);
        }
        tile[place - tile_begin] = value;
        value = next_value(value, delta);
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let begin = parameters.begin + group.x * TILE;
    let end = min(begin + TILE, parameters.end);
    if local < 2u {
        let row = row_holding(select(begin, end - 1u, local == 1u), 0u, parameters.rows - 1u);
        outer_rows[local] = row;
        if local == 0u { first_value = value_after(start_of(row), delta_of(row), begin - offsets[row]); }
    }
    workgroupBarrier();
    let run = begin + local * RUN;
    if run < end { fill_run(begin, run, min(run + RUN, end)); }
    workgroupBarrier();
    for (var place = begin + local; place < end; place += GROUP_SIZE) {
        output[place - parameters.page_begin] = tile[place - begin];
    }
}
