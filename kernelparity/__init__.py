"""Differential testing of tensor kernels against TensorFlow.

The public modules are `kernelparity.reference` and `kernelparity.gpu_wgpu` (the kernels) and
`kernelparity.ops` (for adding an op). Every other module is internal.
"""

__version__ = "0.1.0"
__all__ = ["__version__"]
