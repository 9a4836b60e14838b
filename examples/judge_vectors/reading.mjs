// Reads what `kernelparity export` wrote, a line at a time.

import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";

const FORMAT = 1;

/** Yields each vector. Throws unless the file turns out to hold one whole export. */
export async function* readVectors(path) {
  const file = createReadStream(path);
  // An error of either stream reaches the loop below.
  const input = path.endsWith(".gz") ? pipeline(file, createGunzip(), () => {}) : file;
  const ids = new Set();
  let origin;
  for await (const line of createInterface({ input, crlfDelay: Infinity })) {
    if (!line.trim()) continue;
    const vector = parse(line.trim(), ids.size + 1); // trim drops a byte-order mark too
    origin ??= vector.origin;
    if (ids.has(vector.id) || JSON.stringify(vector.origin) !== JSON.stringify(origin)) {
      throw new Error("it holds the vectors of more than one export");
    }
    ids.add(vector.id);
    yield vector;
  }
  if (origin && ids.size < origin.count) {
    throw new Error(`it is cut off, with ${ids.size} of its ${origin.count} vectors`);
  }
}

function parse(line, number) {
  let vector;
  try {
    vector = JSON.parse(line);
  } catch {
    throw new Error(`vector ${number} is cut off, or is not JSON`);
  }
  if (vector?.format !== FORMAT) throw new Error(`vector ${number} is not of format ${FORMAT}`);
  return vector;
}
