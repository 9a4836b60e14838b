// Answers requests with a given TensorFlow.js, in Node or in a page.
'use strict';

const {gpuOf} = require('./gpu.cjs');
const {Unsupported, opsOf} = require('./ops.cjs');
const {decodeTensor, encodeTensor, isIntact} = require('./tensors.cjs');

const mapValues = (object, change) =>
    Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

async function selectBackend(tf, backend) {
  // After a failure getBackend() may still give the name, so only this result tells.
  if (!tf.findBackendFactory(backend) || !await tf.setBackend(backend)) {
    throw new Error(
        `TensorFlow.js could not start its ${backend} backend; check that its version matches ` +
        "tfjs-core's and, for a GPU backend, that KERNELPARITY_CHROMIUM_FLAGS is unset or right");
  }
  // Otherwise small tensors are handed to the cpu backend's code.
  if (backend === 'webgl' || backend === 'webgpu') {
    tf.env().set(`${backend.toUpperCase()}_CPU_FORWARD`, false);
  }
}

/** The greeting's fields, and `answer`, which turns a request's line into its reply's. */
async function startAdapter(tf, backend) {
  await selectBackend(tf, backend);
  const gpu = gpuOf(tf, backend);
  const ops = Object.fromEntries(
      Object.entries(opsOf(tf, backend)).filter(([name]) => tf.getKernel(name, backend)));

  async function run({op, inputs, attrs = {}, layout}) {
    if (!(op in ops)) throw new Unsupported(`the ${backend} backend has no ${op} kernel`);
    const tensors = mapValues(inputs, (encoded) => decodeTensor(tf, encoded, layout));
    let results;
    try {
      results = ops[op].call(tensors, attrs);
    } catch (error) {
      // TensorFlow.js refuses an argument with a plain Error. A TypeError, a RangeError or a
      // WebAssembly trap is the engine stopping code that went wrong.
      if (error?.constructor !== Error) throw error;
      return {status: 'rejected', message: error.message};
    }
    const outputs = await Promise.all(results.map((tensor) => encodeTensor(tf, tensor)));
    // Shaders get their inputs read-only, and a trip through a texture may itself change bits.
    const mutated =
        gpu ? [] : Object.keys(inputs).filter((name) => !isIntact(tf, tensors[name], inputs[name]));
    return {status: 'ok', outputs, mutated};
  }

  async function answer(line) {
    const request = JSON.parse(line);
    const firstGpuError = gpu?.watch();
    tf.engine().startScope();
    const reply = await run(request).catch((error) => error instanceof Unsupported ?
        {status: 'unsupported', message: error.message} :
        {status: 'crashed', message: String(error?.stack ?? error)});
    tf.engine().endScope();
    // After a GPU error the values are whatever a pooled buffer held, and may look right.
    const message = await firstGpuError?.();
    return JSON.stringify({id: request.id, ...(message ? {status: 'crashed', message} : reply)});
  }

  const greeting = {
    name: `tfjs-${tf.getBackend()}`,
    versions: {...gpu?.versions},
    // A wasm kernel that writes out of bounds spoils the heap for every later call.
    ops: mapValues(ops, ({capabilities}) => ({...capabilities, fragile: backend === 'wasm'})),
  };
  return {greeting, answer};
}

module.exports = {startAdapter};
