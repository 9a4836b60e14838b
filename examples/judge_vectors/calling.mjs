// Puts one vector to a port, and words what happens as a reply of the protocol.

import { decode, decodeAttr, encode } from "./tensors.mjs";

/** The op refuses its arguments, as TensorFlow would. */
export class Rejected extends Error {}
/** The port cannot take this case. It is counted, and not compared. */
export class Unsupported extends Error {}

export function call(port, { id, op, inputs, attrs }) {
  if (!port[op]) return { id, status: "unsupported", message: "the port lacks this op" };
  const args = Object.fromEntries([
    ...Object.entries(inputs).map(([name, input]) => [name, decode(input)]),
    ...Object.entries(attrs).map(([name, attr]) => [name, decodeAttr(attr)]),
  ]);
  const dataOf = (tensors) => `${[tensors].flat().map((tensor) => tensor.data)}`;
  const changed = (name) => dataOf([args[name]].flat().map(encode)) !== dataOf(inputs[name]);
  return { id, ...outcomeOf(port[op], args), mutated: Object.keys(inputs).filter(changed) };
}

function outcomeOf(kernel, args) {
  let results;
  try {
    results = kernel(args);
  } catch (error) {
    if (error instanceof Rejected) return { status: "rejected", message: error.message };
    if (error instanceof Unsupported) return { status: "unsupported", message: error.message };
    return { status: "crashed", message: String(error) };
  }
  try {
    return { status: "ok", outputs: results.map(encode) };
  } catch (error) {
    return { status: "malformed", message: String(error) };
  }
}
