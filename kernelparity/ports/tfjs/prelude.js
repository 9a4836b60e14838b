// The functions that the adapter and the reproducers share. A reproducer copies those that it calls,
// so a blank line stands between two functions and never inside one.

/** Runs a model of one node, as the converter writes it, and lists `count` of its outputs. */
async function runNode(op, inputs, attr, count, method = 'execute') {
  const feeds = Object.fromEntries(Object.values(inputs).flat().map((x, i) => [`input${i}`, x]));
  const input = Object.keys(feeds);
  const node = [...input.map((name) => ({name, op: 'Placeholder'})), {name: 'op', op, input, attr}];
  const outputs = Array.from({length: count}, (_, i) => `op:${i}`);
  return [await modelOf(node)[method](feeds, outputs)].flat().filter(Boolean);
}

function modelOf(node) {
  const artifacts = {modelTopology: {node, versions: {}}, weightSpecs: []};
  return tf.loadGraphModelSync(tf.io.fromMemorySync(artifacts));
}

function typeAttr(dtype) {
  return {type: dtype === 'float32' ? 'DT_FLOAT' : `DT_${dtype?.toUpperCase()}`};
}

/** JSON has no NaN or infinity, so a model.json holds them as text. */
function floatAttr(value) {
  const f = Math.fround(value);
  return {f: Number.isFinite(f) ? f : String(f)};
}

function numberOf(tensor) {
  return only(tensor.rank === 0, 'a shape where it takes a plain number') && tensor.dataSync()[0];
}

function numbersOf(tensor) {
  return Array.from(tensor.dataSync());
}

/** Strides or sizes without those of the batch and the channels. */
function spatial(list) {
  return only(list[0] === 1 && list.at(-1) === 1, 'a window over channels') && list.slice(1, -1);
}

function padOf(kind, sizes) {
  return kind === 'EXPLICIT' ? [0, 2, 4, 6].map((i) => sizes.slice(i, i + 2)) : kind.toLowerCase();
}

/** Declines a case that the function or kernel has no argument for. */
function only(condition, feature) {
  if (condition) return true;
  const message = `TensorFlow.js cannot be given ${feature}`;
  throw Object.assign(new Error(message), {unsupported: true});
}

/**
 * A `_malloc` and a `_free` for the wasm module, which make faults of memory show in every call.
 * A new block holds the same junk each time, in case a kernel leaves it unwritten. After it comes a
 * margin, and `hasOverflowed` tells whether anything has written there.
 */
function guardedHeap(wasm) {
  wasm._free(wasm._malloc(1));  // Each of the two replaces itself in its first call.
  const {_malloc: allocate, _free: release} = wasm;
  const blocks = new Map();
  const isSpoilt = ({end, margin}) => margin.some((byte, at) => wasm.HEAPU8[end + at] !== byte);
  let [allocations, freedSpoiltBlock] = [0, false];
  function _malloc(size) {
    if (!(size >= 0 && size < 2 ** 28)) return allocate(size);
    // Each margin is different, or a kernel that copies too much would copy one onto another.
    const margin = Uint8Array.from({length: 64}, (_, at) => 0x41 + at + allocations);
    allocations++;
    const start = allocate(size + margin.length) >>> 0;
    if (!start) return start;
    wasm.HEAPU8.fill(0x4b, start, start + size).set(margin, start + size);
    blocks.set(start, {end: start + size, margin});
    return start;
  }
  function _free(start) {
    freedSpoiltBlock ||= blocks.has(start) && isSpoilt(blocks.get(start));
    blocks.delete(start);
    if (!freedSpoiltBlock) release(start);  // The allocator's own lists may be spoilt too.
  }
  const hasOverflowed = () => freedSpoiltBlock || [...blocks.values()].some(isSpoilt);
  return {_malloc, _free, hasOverflowed};
}

/** The arguments of a request or of a saved case, by name. */
function argumentsOf({inputs, attrs = {}, layout}) {
  const input = (x) => Array.isArray(x) ? x.map(input) : tensorOf(x, layout);
  return Object.fromEntries([
    ...Object.entries(inputs).map(([name, encoded]) => [name, input(encoded)]),
    ...Object.entries(attrs).map(([name, encoded]) => [name, attributeOf(encoded)]),
  ]);
}

/** A plain value. A string has one character for each byte. */
function attributeOf({type, value}) {
  if (type === 'list') return value.map((member) => attributeOf(member));
  if (type === 'string') return atob(value);
  if (type === 'float') return Number(value.replace('inf', 'Infinity'));
  if (type !== 'int') return value;
  only(BigInt(Number(value)) === BigInt(value), 'an integer that is no JavaScript number');
  return Number(value);
}

function tensorOf(encoded, layout) {
  const {dtype, shape} = encoded;
  if (layout === 'reshaped') {
    // A reshaped complex tensor keeps its parts in the old shape, which a kernel must allow for.
    const size = tf.util.sizeFromShape(shape);
    const first = shape.length === 1 ? [size, 1] : [size];
    return tf.reshape(tensorOf({...encoded, shape: first}), shape);
  }
  const elements = elementsOf(encoded);
  if (dtype !== 'complex64') return tf.tensor(elements, shape, dtype.replace('int64', 'int32'));
  // Copied as integers, since a signalling NaN does not survive as a JavaScript number.
  const pairs = new Int32Array(elements.buffer);
  return tf.complex(...[0, 1].map((offset) => {
    const part = new Int32Array(pairs.length / 2);
    for (let index = 0; index < part.length; index++) part[index] = pairs[2 * index + offset];
    return tf.tensor(new Float32Array(part.buffer), shape, 'float32');
  }));
}

/** The elements as TensorFlow.js holds them. An int64 is sent only if it fits an int32. */
function elementsOf({dtype, data, lengths = []}) {
  const bytes = bytesOf(data);
  let end = 0;
  if (dtype === 'string') return lengths.map((length) => bytes.subarray(end, end += length));
  if (dtype === 'int64') return Int32Array.from(new BigInt64Array(bytes.buffer), Number);
  if (dtype === 'int32') return new Int32Array(bytes.buffer);
  if (dtype === 'float32' || dtype === 'complex64') return new Float32Array(bytes.buffer);
  return only(dtype === 'bool', dtype) && bytes;
}

/** The bytes, in a buffer of their own, so that any typed array can view them. */
function bytesOf(base64) {
  if (globalThis.Buffer) return new Uint8Array(Buffer.from(base64, 'base64'));
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(base64);
  const characters = atob(base64);
  return new Uint8Array(characters.length).map((_, index) => characters.charCodeAt(index));
}
