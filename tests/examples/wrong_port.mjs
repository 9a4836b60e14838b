// The example port with every kind of mistake, and with errors on both sides of each tolerance.

import { Rejected } from "../../examples/judge_vectors/calling.mjs";
import * as right from "../../examples/judge_vectors/port.mjs";
import { zeros } from "../../examples/judge_vectors/tensors.mjs";

function nudge({ dtype, values }, ulps) {
  if (!values.length || !dtype.startsWith("float")) return;
  if (dtype === "float32") new Int32Array(values.buffer)[values.length - 1] += ulps;
  else new BigInt64Array(values.buffer)[values.length - 1] += BigInt(ulps);
}

const MISTAKES = [
  ...[-5, -4, -1, 1, 4, 5].map((ulps) => (outputs) => nudge(outputs.at(-1), ulps)),
  (outputs) => outputs.at(-1).values.forEach((value, at, all) => value === 0 && (all[at] = -value)),
  (outputs) => outputs.at(-1).values.fill(NaN, 0, 1),
  (outputs) => outputs.at(-1).shape = [1, ...outputs.at(-1).shape],
  (outputs) => outputs.at(-1).shape = [7, 7],
  (outputs) => outputs.push(zeros("int8", outputs.pop().shape)),
  (outputs) => outputs.pop(),
  (outputs, input) => input.values.fill(7),
  () => { throw new Rejected("for no reason"); },
  () => { throw new RangeError("by accident"); },
];

let calls = 0;

export function ComplexAbs(args) {
  const outputs = right.ComplexAbs(args);
  MISTAKES[calls++ % MISTAKES.length](outputs, args.x);
  return outputs;
}

export function RaggedRange(args) {
  let outputs;
  try {
    outputs = right.RaggedRange(args);
  } catch (error) {
    if (error instanceof Rejected) return [zeros("int32", [1]), zeros("int32", [0])];
    throw error;
  }
  MISTAKES[calls++ % MISTAKES.length](outputs, args.starts);
  return outputs;
}
