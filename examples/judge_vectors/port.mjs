// A JavaScript port of two ops. It keeps subnormals, which the portable profile allows.

import { Rejected, Unsupported } from "./calling.mjs";
import { zeros } from "./tensors.mjs";

export function ComplexAbs({ x }) {
  const y = zeros(x.dtype === "complex64" ? "float32" : "float64", x.shape);
  for (let at = 0; at < y.values.length; at++) {
    y.values[at] = Math.hypot(x.values[2 * at], x.values[2 * at + 1]);
  }
  return [y];
}

export function RaggedRange({ starts, limits, deltas, Tsplits }) {
  if (starts.dtype === "int64") throw new Unsupported("int64 does not fit in a number");
  const round = starts.dtype === "float32" ? Math.fround : Number;
  const rows = broadcast([starts, limits, deltas]);
  const lengths = rows.map((row) => rowLength(...row, round));
  const total = lengths.reduce((sum, length) => sum + length, 0);
  if (!(total < (Tsplits === "int32" ? 2 ** 31 : 2 ** 63))) throw new Rejected("too many values");

  const splits = zeros(Tsplits, [rows.length + 1]);
  const flat = zeros(starts.dtype, [total]);
  let end = 0;
  for (let [row, [value, , delta]] of rows.entries()) {
    for (let step = 0; step < lengths[row]; step++, value = round(value + delta)) {
      flat.values[end++] = value;
    }
    splits.values[row + 1] = Tsplits === "int64" ? BigInt(end) : end;
  }
  return [splits, flat];
}

function broadcast(tensors) {
  const lengths = new Set(tensors.flatMap((tensor) => tensor.shape));
  if (lengths.size > 1 || tensors.some((tensor) => tensor.shape.length > 1)) {
    throw new Rejected("the inputs must be scalars, or vectors of one length");
  }
  const [length = 1] = lengths;
  return Array.from({ length }, (_, row) =>
    tensors.map(({ shape, values }) => values[shape.length ? row : 0]),
  );
}

function rowLength(start, limit, delta, round) {
  if (delta === 0) throw new Rejected("a delta is zero");
  if ((delta > 0 && limit < start) || (delta < 0 && limit > start)) return 0;
  return Math.ceil(Math.abs(round(round(limit - start) / delta)));
}
