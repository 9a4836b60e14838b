// TensorFlow's ops as calls of TensorFlow.js's public functions, which check their arguments
// before a kernel sees them.
'use strict';

/** The case cannot be put to TensorFlow.js at all. */
class Unsupported extends Error {}

const NUMBERS = ['int32', 'float32'];

// Shaders index at most six axes, and both GPU backends say so when given more.
const SHADER_RANK = 6;

function exactNumber(digits) {
  if (BigInt(Number(digits)) === BigInt(digits)) return Number(digits);
  throw new Unsupported(`${digits} is not a JavaScript number`);
}

function sizeOf(tensor) {
  if (tensor.rank === 0) return tensor.dataSync()[0];
  throw new Unsupported('size is a plain number in TensorFlow.js, so it has no shape');
}

/** Each op's capabilities on a backend, and `call(inputs, attrs)`, which lists its outputs. */
const opsOf = (tf, backend) => ({
  StringToHashBucketFast: {
    capabilities: {dtypes: ['string'], narrowed: {output: 'int32'}},
    call: ({input}, {num_buckets}) =>
        [tf.string.stringToHashBucketFast(input, exactNumber(num_buckets.value))],
  },
  Bincount: {
    capabilities: {dtypes: NUMBERS, max_rank: backend === 'webgpu' ? SHADER_RANK : undefined},
    call: ({arr, size, weights}) => [tf.bincount(arr, weights, sizeOf(size))],
  },
  DenseBincount: {
    capabilities: {dtypes: NUMBERS},
    call: ({input, size, weights}, {binary_output}) =>
        [tf.denseBincount(input, weights, sizeOf(size), binary_output?.value)],
  },
  RaggedRange: {
    capabilities: {dtypes: NUMBERS, narrowed: {rt_nested_splits: 'int32'}},
    call: ({starts, limits, deltas}) => {
      const {rtNestedSplits, rtDenseValues} = tf.raggedRange(starts, limits, deltas);
      return [rtNestedSplits, rtDenseValues];
    },
  },
  ComplexAbs: {
    capabilities: {
      dtypes: ['complex64'],
      // WebGL compiles three shaders for each shape. WEBGL_USE_SHAPES_UNIFORMS would spare two,
      // but it reuses them for shapes that they do not fit.
      max_shapes: backend === 'webgl' ? 120 : undefined,
      max_rank: ['webgl', 'webgpu'].includes(backend) ? SHADER_RANK : undefined,
    },
    call: ({x}) => [tf.abs(x)],
  },
});

module.exports = {Unsupported, opsOf};
