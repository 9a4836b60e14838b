// Between the protocol's tensors and TensorFlow.js's, in Node and in a page.
'use strict';

const {Unsupported} = require('./ops.cjs');

const ARRAYS = {int32: Int32Array, float32: Float32Array, complex64: Float32Array};

/** The bytes, in a buffer of their own, so that any typed array can view them. */
function fromBase64(text) {
  if (globalThis.Buffer) return new Uint8Array(Buffer.from(text, 'base64'));
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(text);
  const characters = atob(text);
  return new Uint8Array(characters.length).map((_, index) => characters.charCodeAt(index));
}

function toBase64({buffer, byteOffset, byteLength}) {
  if (globalThis.Buffer) return Buffer.from(buffer, byteOffset, byteLength).toString('base64');
  const bytes = new Uint8Array(buffer, byteOffset, byteLength);
  if (bytes.toBase64) return bytes.toBase64();
  const step = 2 ** 14;  // Few enough to pass as arguments.
  let characters = '';
  for (let start = 0; start < byteLength; start += step) {
    characters += String.fromCharCode(...bytes.subarray(start, start + step));
  }
  return btoa(characters);
}

function build(tf, {dtype, data, lengths}, shape) {
  const bytes = fromBase64(data);
  if (dtype === 'string') {
    let end = 0;
    return tf.tensor((lengths ?? []).map((n) => bytes.subarray(end, end += n)), shape, dtype);
  }
  if (!(dtype in ARRAYS)) throw new Unsupported(`TensorFlow.js has no ${dtype}`);
  if (dtype !== 'complex64') return tf.tensor(new ARRAYS[dtype](bytes.buffer), shape, dtype);
  // Copied as integers, since a signalling NaN does not survive as a JavaScript number.
  const pairs = new Int32Array(bytes.buffer);
  const [real, imag] = [0, 1].map((offset) => {
    const part = new Int32Array(pairs.length / 2);
    for (let index = 0; index < part.length; index++) part[index] = pairs[2 * index + offset];
    return tf.tensor(new Float32Array(part.buffer), shape, 'float32');
  });
  return tf.complex(real, imag);
}

function decodeTensor(tf, encoded, layout) {
  const {shape} = encoded;
  if (layout !== 'reshaped') return build(tf, encoded, shape);
  // A reshaped complex tensor keeps its parts in the old shape, which a kernel must allow for.
  const size = tf.util.sizeFromShape(shape);
  return tf.reshape(build(tf, encoded, shape.length === 1 ? [size, 1] : [size]), shape);
}

/** Shape and data are passed on as they are: judging them is the runner's job. */
async function encodeTensor(tf, tensor) {
  // On webgl data() polls a fence from a timer, which takes several times as long as the call.
  const values = tf.getBackend() === 'webgl' ? tensor.dataSync() : await tensor.data();
  return {dtype: tensor.dtype, shape: tensor.shape, data: toBase64(values)};
}

/** Whether a tensor in host memory still holds what it was built from. */
function isIntact(tf, tensor, {dtype, data}) {
  const held = tf.backend().readSync(tensor.dataId);
  const original = fromBase64(data);
  if (dtype === 'string') {
    let position = 0;
    return held.every((string) => string.every((byte) => byte === original[position++]));
  }
  const values = new ARRAYS[dtype](original.buffer);
  for (let index = 0; index < values.length; index++) {
    if (!Object.is(values[index], held[index])) return false;
  }
  return true;
}

module.exports = {decodeTensor, encodeTensor, isIntact};
