// Between the encoding of docs/protocol.md and typed arrays, on a little-endian machine.

// A complex number is two floats in a row.
const ARRAYS = {
  bool: Uint8Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  float16: Uint16Array, // as bits
  bfloat16: Uint16Array, // as bits
  float32: Float32Array,
  float64: Float64Array,
  complex64: Float32Array,
  complex128: Float64Array,
};

export const bytesOf = (encoded) => Buffer.from(encoded.data, "base64");
const countOf = (shape) => shape.reduce((count, length) => count * length, 1);

/** A tensor `{dtype, shape, values}` of zeros. */
export function zeros(dtype, shape) {
  const parts = dtype.startsWith("complex") ? 2 : 1;
  return { dtype, shape, values: new ARRAYS[dtype](countOf(shape) * parts) };
}

/** The values of a string tensor are an array of Buffers. */
export function decode(encoded) {
  if (Array.isArray(encoded)) return encoded.map(decode);
  const { dtype, shape, lengths } = encoded;
  const bytes = bytesOf(encoded);
  if (dtype === "string") {
    let end = 0;
    return { dtype, shape, values: lengths.map((length) => bytes.subarray(end, (end += length))) };
  }
  // Copied, because a Buffer need not be aligned.
  return { dtype, shape, values: new ARRAYS[dtype](new Uint8Array(bytes).buffer) };
}

/** Throws if the values do not have the tensor's dtype, or do not fill its shape. */
export function encode({ dtype, shape, values }) {
  const parts = dtype.startsWith("complex") ? 2 : 1;
  if (!(values instanceof (ARRAYS[dtype] ?? Array)) || values.length !== countOf(shape) * parts) {
    throw new TypeError(`these are not the values of a ${dtype} tensor of shape [${shape}]`);
  }
  if (dtype === "string") {
    const lengths = values.map((string) => string.length);
    return { dtype, shape, data: Buffer.concat(values).toString("base64"), lengths };
  }
  const bytes = Buffer.from(values.buffer, values.byteOffset, values.byteLength);
  return { dtype, shape, data: bytes.toString("base64") };
}

export function decodeAttr({ type, value }) {
  if (type === "int") return BigInt(value);
  if (type === "float") return Number(value.replace("inf", "Infinity"));
  if (type === "string") return Buffer.from(value, "base64");
  return type === "list" ? value.map(decodeAttr) : value;
}
