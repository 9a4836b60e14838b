"""The WebGPU kernels beside PyTorch and CuPy, and the reference beside TensorFlow."""
