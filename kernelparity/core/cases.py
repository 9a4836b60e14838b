"""What is asked of a backend, and what comes back."""

import hashlib
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Layout = Literal["contiguous", "strided", "reversed", "transposed", "reshaped", "mixed"]
LAYOUTS: tuple[Layout, ...] = get_args(Layout)
VIEWS = LAYOUTS[1:]
Status = Literal["ok", "rejected", "unsupported", "crashed", "timeout", "malformed"]
Kind = Literal[
    "value", "shape", "dtype", "accepted", "rejected", "mutated", "malformed", "crashed", "timeout"
]
# From the gravest down.
Severity = Literal["crash", "wrong answer", "refused", "too lenient", "inaccurate"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
# Wrong values that are all close to the right ones are only "inaccurate".
SEVERITY_OF_KIND: dict[Kind, Severity] = {
    "value": "wrong answer",
    "shape": "wrong answer",
    "dtype": "wrong answer",
    "mutated": "wrong answer",
    "accepted": "too lenient",
    "rejected": "refused",
    "malformed": "crash",
    "crashed": "crash",
    "timeout": "crash",
}
# When a port failed, if it was not during the call.
AT_EXIT, AT_LOAD = "at exit", "at load"
Profile = Literal["portable", "strict"]
Tier = Literal["quick", "standard", "deep"]

# A string costs about as much as one more element for each this many bytes.
_BYTES_PER_ELEMENT = 8


def function_name(op: str) -> str:
    """The Python function for an op: `DenseBincount` is `dense_bincount`, `Conv2D` is `conv2d`."""
    word_start = r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z]|V[0-9])"
    return re.sub(word_start, "_", op).lower()


def input_name(tensor: str) -> str:
    """The input that a tensor belongs to: `values` for the member `values[2]`."""
    return tensor.partition("[")[0]


@cache  # NumPy works `dtype.name` out anew each time, which shows in profiles
def dtype_name(dtype: np.dtype[Any]) -> str:
    return "string" if dtype.kind == "O" else dtype.name


_dtype_text = cache(str)


def string_array(strings: Sequence[bytes]) -> Array:
    """An object array, since NumPy's own string dtypes drop trailing NULs."""
    return np.fromiter(strings, object, len(strings))


def join_strings(strings: Iterable[bytes]) -> bytes:
    """Four times as fast as `b"".join` on millions of short strings."""
    joined = io.BytesIO()
    joined.writelines(strings)
    return joined.getvalue()


def split_strings(joined: bytes, lengths: Sequence[int]) -> Array:
    return np.fromiter(map(io.BytesIO(joined).read, lengths), object, len(lengths))


def is_utf8(string: bytes) -> bool:
    return string.decode(errors="replace").encode() == string


def string_lengths(strings: Array) -> NDArray[np.int64]:
    lengths = np.fromiter(map(len, strings.ravel().tolist()), np.int64, strings.size)
    return lengths.reshape(strings.shape)


def fingerprint(array: Array) -> bytes:
    """Equal for arrays of equal dtype, shape and bits, and for no others."""
    digest = hashlib.sha1(
        f"{_dtype_text(array.dtype)}{array.shape}".encode(), usedforsecurity=False
    )
    if array.dtype.kind == "O":
        digest.update(string_lengths(array).tobytes() + join_strings(array.ravel().tolist()))
    else:
        digest.update(array.ravel().view(np.uint8).data)
    return digest.digest()


@dataclass(frozen=True, eq=False)
class Case:
    """One call of an op.

    An input is an array, or a list of arrays. An attribute is an int, float, bool, bytes, NumPy
    dtype, or a list of those. `layout` says how the port's copy of the inputs lies in memory.
    """

    inputs: Mapping[str, Any]
    attrs: Mapping[str, Any] = field(default_factory=dict)
    layout: Layout = "contiguous"

    def __getitem__(self, name: str) -> Any:
        return self.inputs[name] if name in self.inputs else self.attrs[name]

    def tensors(self) -> Iterator[tuple[str, Array]]:
        """Every input tensor by name. The members of a list are `name[0]`, `name[1]` and so on."""
        for name, value in self.inputs.items():
            if isinstance(value, list):
                yield from ((f"{name}[{index}]", member) for index, member in enumerate(value))
            else:
                yield name, value

    def having(self, **changes: Any) -> Self:
        """A copy with some attributes or tensors (named as in `tensors`) replaced."""
        inputs = {
            name: [changes.get(f"{name}[{index}]", member) for index, member in enumerate(value)]
            if isinstance(value, list) and name not in changes
            else changes.get(name, value)
            for name, value in self.inputs.items()
        }
        attrs = {name: changes.get(name, value) for name, value in self.attrs.items()}
        return replace(self, inputs=inputs, attrs=attrs)

    @cached_property
    def elements(self) -> int:
        return sum(tensor.size for _, tensor in self.tensors())

    @cached_property
    def work(self) -> int:
        """The elements, with long strings counted by their length."""
        strings = (tensor for _, tensor in self.tensors() if tensor.dtype.kind == "O")
        text = sum(sum(map(len, tensor.ravel().tolist())) for tensor in strings)
        return self.elements + text // _BYTES_PER_ELEMENT

    @cached_property
    def key(self) -> str:
        """Equal for equal cases, in every process and on every machine."""
        tensors = [(name, fingerprint(tensor)) for name, tensor in self.tensors()]
        described = repr((sorted(tensors), sorted(self.attrs.items()), self.layout))
        return hashlib.sha256(described.encode()).hexdigest()


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a backend did with a case. The members of a list output are spread in `outputs`.

    A failure `at_load` came as the port loaded the model that it had made for the case. Where
    the oracle's outputs were narrowed for a port, `narrowed_from` has the dtype that each had.
    """

    status: Status
    outputs: tuple[Array, ...] = ()
    message: str = ""
    mutated: tuple[str, ...] = ()
    stderr: str = ""
    at_load: bool = False
    narrowed_from: tuple[str, ...] = ()
