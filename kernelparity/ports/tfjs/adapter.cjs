// Answers requests with a given TensorFlow.js, in Node or in a page.
'use strict';

const {gpuOf} = require('./gpu.cjs');
const {Malformed, encodeTensor, isIntact} = require('./tensors.cjs');

const NEEDS_CONVERTER = 'run: npm install @tensorflow/tfjs-converter';
const PAST_THE_END = 'memory past the end of a tensor';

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

function replyTo(error) {
  if (error?.unsupported) return {status: 'unsupported', message: error.message};
  if (error instanceof Malformed) return {status: 'malformed', message: error.message};
  return {status: 'crashed', message: String(error?.stack ?? error)};
}

/** The ops among `names` that the converter has an executor for. */
function knownToConverter(names, modelOf) {
  const {executor} = modelOf(names.map((op) => ({name: op, op})));
  return new Set(names.filter((op) => executor.graph.nodes[op].category));
}

/** The offers that this TensorFlow.js can meet, and the ops that lack only the converter. */
function sortOffers(tf, backend, offers, modelOf) {
  const hasKernel = (name) =>
      !name || tf.getKernel(name, backend) || tf.getKernel(name.replace(/V\d$/, ''), backend);
  const possible = Object.keys(offers).filter((op) => hasKernel(offers[op].kernel));
  const converted = possible.filter((op) => offers[op].needs_converter);
  const known = tf.loadGraphModelSync ? knownToConverter(converted, modelOf) : new Set();
  const met = possible.filter((op) => !offers[op].needs_converter || known.has(op));
  return {
    ops: Object.fromEntries(met.map((op) => [op, offers[op]])),
    lacking: tf.loadGraphModelSync ? [] : converted,
  };
}

/**
 * The greeting's fields, and `answer`, which turns a request's line into its reply's. `offers` come
 * from offers.py, and `prelude` is the source of prelude.js.
 */
async function startAdapter(tf, backend, offers, prelude) {
  await selectBackend(tf, backend);
  const gpu = gpuOf(tf, backend);
  const evaluate = (source) => new Function('tf', `${prelude}\nreturn ${source};`)(tf);
  const {argumentsOf, elementsOf, guardedHeap, modelOf, only} =
      evaluate('{argumentsOf, elementsOf, guardedHeap, modelOf, only}');
  const {ops, lacking} = sortOffers(tf, backend, offers, modelOf);
  const calls = {};

  /** Guards the heap for one call. The result ends that, and says whether it has overflowed. */
  function guardWasm() {
    const {wasm} = tf.backend();
    const {hasOverflowed, ...guarded} = guardedHeap(wasm);
    const {_malloc, _free} = wasm;
    Object.assign(wasm, guarded);
    return () => {
      Object.assign(wasm, {_malloc, _free});
      return hasOverflowed();
    };
  }

  /** A new instance of the WebAssembly module, and so a new heap. */
  async function renewWasm() {
    const factory = tf.findBackendFactory(backend);
    tf.backend().dispose = () => {};  // It would walk the old heap, which may be spoilt.
    tf.removeBackend(backend);
    tf.registerBackend(backend, factory);
    await selectBackend(tf, backend);
  }

  async function run(request) {
    const {op, inputs} = request;
    only(Object.hasOwn(ops, op), `${op} on the ${backend} backend`);
    calls[op] ??= evaluate(ops[op].function);
    const values = argumentsOf(request);
    let results;
    try {
      results = await calls[op](values);
    } catch (error) {
      // TensorFlow.js refuses an argument with a plain Error. A TypeError, a RangeError or a
      // WebAssembly trap is the engine stopping code that went wrong.
      if (error?.constructor !== Error || error.unsupported) throw error;
      return {status: 'rejected', message: error.message};
    }
    const outputs = [];
    for (const tensor of results) outputs.push(await encodeTensor(tf, tensor));
    // Shaders get their inputs read-only, and a trip through a texture may itself change bits.
    const isChanged = (name) => [inputs[name]].flat().some(
        (encoded, index) => !isIntact(tf, [values[name]].flat()[index], elementsOf(encoded)));
    return {status: 'ok', outputs, mutated: gpu ? [] : Object.keys(inputs).filter(isChanged)};
  }

  async function answer(line) {
    const request = JSON.parse(line);
    const firstGpuError = gpu?.watch();
    const hasOverflowed = backend === 'wasm' ? guardWasm() : null;
    tf.engine().startScope();
    const reply = await run(request).catch(replyTo);
    // Freeing the tensors of a heap that has overflowed could crash, and hide the cause.
    if (hasOverflowed?.()) reply.mutated = [...reply.mutated ?? [], PAST_THE_END];
    else tf.engine().endScope();
    // After a GPU error the values are whatever a pooled buffer held, and may look right.
    const message = await firstGpuError?.();
    return JSON.stringify({id: request.id, ...(message ? {status: 'crashed', message} : reply)});
  }

  const greeting = {
    name: `tfjs-${tf.getBackend()}`,
    versions: {...gpu?.versions},
    ops: mapValues(ops, ({capabilities}) => capabilities),
    needs: Object.fromEntries(lacking.map((op) => [op, NEEDS_CONVERTER])),
  };
  return {greeting, answer, renewWasm};
}

module.exports = {startAdapter};
