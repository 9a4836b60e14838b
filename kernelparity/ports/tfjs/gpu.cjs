// What each GPU backend runs on, and the errors that its API reports without throwing.
// `watch()` starts listening, and returns a function that gives the first error since.
'use strict';

const WEBGL_ERRORS = [
  'INVALID_ENUM', 'INVALID_VALUE', 'INVALID_OPERATION', 'INVALID_FRAMEBUFFER_OPERATION',
  'OUT_OF_MEMORY', 'CONTEXT_LOST_WEBGL',
];
const WEBGPU_ERROR_KINDS = ['validation', 'out-of-memory', 'internal'];

function webgl(tf) {
  const {gl} = tf.backend().getGPGPUContext();
  const names = gl.getExtension('WEBGL_debug_renderer_info');
  const firstError = async () => {
    const code = gl.isContextLost() ? gl.CONTEXT_LOST_WEBGL : gl.getError();
    const name = WEBGL_ERRORS.find((each) => gl[each] === code) ?? code;
    return code === gl.NO_ERROR ? null : `WebGL reports the error ${name}`;
  };
  return {
    versions: {
      webgl: String(tf.env().getNumber('WEBGL_VERSION')),
      renderer: gl.getParameter(names?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER),
      // Not floatPrecision(), which gives 16 wherever float32 textures are enabled.
      textures: tf.env().getBool('WEBGL_RENDER_FLOAT32_ENABLED') ? 'float32' : 'float16',
    },
    watch: () => firstError,
  };
}

function webgpu(tf) {
  const backend = tf.backend();
  const {device, adapterInfo} = backend;
  const {vendor, architecture, description} = device.adapterInfo ?? adapterInfo;
  let lost = null;
  device.lost.then(({message}) => lost = `WebGPU device lost: ${message}`);
  const firstError = async () => {
    // A call that throws can leave commands behind, whose errors would fall to the next call.
    if (backend.commandEncoder) {
      backend.endComputePassEncoder();
      backend.submitQueue();
    }
    const errors = await Promise.all(WEBGPU_ERROR_KINDS.map(() => device.popErrorScope()));
    const error = errors.findLast(Boolean);
    return error ? `${error.constructor.name}: ${error.message}` : lost;
  };
  return {
    versions: {adapter: [vendor, architecture, description].filter(Boolean).join(' ')},
    watch() {
      for (const kind of WEBGPU_ERROR_KINDS) device.pushErrorScope(kind);
      return firstError;
    },
  };
}

const GPUS = {webgl, webgpu};

/** Null for a backend that runs on the host. */
const gpuOf = (tf, backend) => GPUS[backend]?.(tf) ?? null;

module.exports = {gpuOf};
