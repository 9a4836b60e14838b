"""Where a call runs and where its results end up: on the host, or on the device between calls."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kernelparity.core.arguments import (
    COMPLEX_DTYPES,
    NUMBER_DTYPES,
    as_strings,
    as_tensor,
    require_dtype,
)
from kernelparity.gpu_wgpu.device import Device
from kernelparity.gpu_wgpu.selection import current_device
from kernelparity.gpu_wgpu.strings import DeviceStrings
from kernelparity.gpu_wgpu.tensor import (
    DeviceTensor,
    device_of,
    download,
    set_verdict,
    upload,
    verdict_on,
)
from kernelparity.gpu_wgpu.verdict import Verdict

Operand = NDArray[Any] | DeviceTensor
OperandLike = ArrayLike | DeviceTensor


def to_device(value: Any) -> Any:
    """Copy numbers into a `DeviceTensor`, or strings into `DeviceStrings`.

    An array keeps its dtype. Plain numbers take the first of int32, int64, float32 and complex128
    that suits them.
    """
    if isinstance(value, DeviceTensor | DeviceStrings):
        return value
    device = current_device()
    with device.lock:
        if _holds_strings(value):
            return DeviceStrings(device, *as_strings(value))
        return upload(device, as_tensor("value", value, NUMBER_DTYPES + COMPLEX_DTYPES[::-1]))


def _holds_strings(value: Any) -> bool:
    while isinstance(value, list | tuple) and value:
        value = value[0]
    is_array = isinstance(value, np.ndarray)
    return value.dtype.kind in "OSUT" if is_array else isinstance(value, str | bytes)


@contextmanager
def batch() -> Iterator[None]:
    """Queue the calls on device tensors in this block, and wait for them once, as it ends.

    A negative bin is found on the device, so inside a batch its ValueError comes later: from each
    read of that call's result, or of anything computed from it. The end of the block raises the
    first rejection that no read has raised.
    """
    device = current_device()
    with device.lock:
        device.batches.append([])
        try:
            yield
        finally:
            rejections = device.batches.pop()
            device.wait()
    for rejection in rejections:
        if not rejection.was_raised:
            raise rejection.error()


def as_operand(name: str, value: OperandLike, dtypes: Sequence[str]) -> Operand:
    if isinstance(value, DeviceTensor):
        require_dtype(name, value, dtypes)
        return value
    return as_tensor(name, value, dtypes)


def run(compute: Callable[..., Sequence[DeviceTensor]], *operands: Operand) -> list[Any]:
    """Call `compute(device, verdict, *tensors)`. Results stay on the device if an operand was."""
    devices = {device_of(operand) for operand in operands if isinstance(operand, DeviceTensor)}
    if len(devices) > 1:
        raise ValueError("the tensors are on different adapters: call to_device after use_adapter")
    device = next(iter(devices), None) or current_device()
    with device.lock:
        tensors = [x if isinstance(x, DeviceTensor) else upload(device, x) for x in operands]
        verdict = verdict_on(tensors)
        results = compute(device, verdict, *tensors)
        del tensors  # the uploads can be freed before the downloads are allocated
        return deliver(device, verdict, results, stay=bool(devices))


def deliver(
    device: Device, verdict: Verdict, results: Sequence[DeviceTensor], stay: bool
) -> list[Any]:
    for result in results:
        set_verdict(result, verdict)
    if not stay:
        return download(*results)
    device.end_call(verdict)
    return list(results)
