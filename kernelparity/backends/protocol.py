"""The messages between the runner and a backend. docs/protocol.md is the reference."""

from typing import Literal

from msgspec import Struct

from kernelparity.capabilities import Capabilities
from kernelparity.encoding import EncodedCase, Tensor

PROTOCOL = 1

# Bytes that one call may write to stderr.
MAX_LOG_BYTES = 2**24
# A reply may hold this many bytes, and four times TensorFlow's answer on top.
MAX_REPLY_SLACK = 2**25


class Greeting(Struct, frozen=True, omit_defaults=True):
    """A backend's first message. One that cannot start gives `error` instead of `ops`."""

    protocol: int
    name: str = ""
    versions: dict[str, str] = {}
    ops: dict[str, Capabilities] = {}
    error: str = ""


class Request(EncodedCase, frozen=True, kw_only=True):
    """One case. Its reply repeats the `id`."""

    id: int


class Reply(Struct, frozen=True, omit_defaults=True):
    """The answer to one request. `mutated` names the inputs that the call changed."""

    id: int
    status: Literal["ok", "rejected", "unsupported", "crashed"]
    outputs: list[Tensor] = []
    message: str = ""
    mutated: list[str] = []
