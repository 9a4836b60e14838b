"""Serves the WebGPU kernels: `python -m kernelparity.ports.webgpu ADAPTER OP...`."""

import os
import sys

from kernelparity import gpu_wgpu
from kernelparity.core.errors import CannotRun
from kernelparity.ports.functions import host
from kernelparity.protocol.messages import Greeting
from kernelparity.protocol.serving import Answerer, serve


def _start(adapter: str, *ops: str) -> tuple[Greeting, Answerer]:
    try:
        if adapter:
            gpu_wgpu.use_adapter(adapter)
        return host(gpu_wgpu, ops, gpu_wgpu.describe())
    except RuntimeError as error:
        raise CannotRun(str(error)) from None


if __name__ == "__main__":
    serve(lambda: _start(*sys.argv[1:]))
    os._exit(0)  # closing the device takes a quarter of a second
