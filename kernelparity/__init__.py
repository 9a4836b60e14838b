"""Differential testing of tensor kernels against TensorFlow."""
