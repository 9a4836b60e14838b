"""Serves a Python port: `python -m kernelparity.ports.python_module PATH_OR_MODULE OP...`."""

import hashlib
import sys
from collections.abc import Callable
from types import ModuleType

from kernelparity.core.errors import CannotRun
from kernelparity.core.importing import load_module
from kernelparity.ports.discovery import is_our_module
from kernelparity.ports.functions import host
from kernelparity.ports.sources import source_of
from kernelparity.protocol.messages import Greeting, Reply, Request
from kernelparity.protocol.serving import Answerer, serve

_LATE_SHADER = (
    "it makes a Shader during a call. Make each as the port is imported, so that the report can "
    "name it and its adapter"
)


def start_module(
    target: str, *ops: str, on_error: Callable[[Exception], None] | None = None
) -> tuple[Greeting, Answerer]:
    """`on_error` is given each exception that a kernel raises. Raises CannotRun."""
    earlier = set(sys.modules)
    module = _load(target)
    hashes, versions = _shaders()
    # `merge` tells by this that its shards checked the same port. Our own have our version.
    if not is_our_module(target) and (source := source_of(module, {*sys.modules} - earlier)):
        source += "".join(hashes.values()).encode()
        versions["source"] = hashlib.sha256(source).hexdigest()[:8]
    greeting, call = host(module, ops, versions | hashes)
    call.on_error = on_error

    def answer(request: Request) -> Reply:
        reply = call(request)
        if _shaders()[0] == hashes:
            return reply
        failure = f". The call gave {reply.message}" if reply.status == "crashed" else ""
        return Reply(request.id, "crashed", fatal=_LATE_SHADER + failure)

    return greeting, answer


def _load(target: str) -> ModuleType:
    try:
        return load_module(target)
    except CannotRun as error:
        # A shader's error already names its own file and line.
        raise error.__context__ if isinstance(error.__context__, CannotRun) else error from None


def _shaders() -> tuple[dict[str, str], dict[str, str]]:
    """The hash of each file that a `Shader` has read, and what they run on."""
    # Looked up and not imported, so that other ports do not load wgpu.
    module = sys.modules.get("kernelparity.gpu_wgpu.user_shader")
    if module is None:
        return {}, {}
    adapters = module.descriptions
    keys = adapters[0] if adapters else ()
    versions = {key: " and ".join(dict.fromkeys(one[key] for one in adapters)) for key in keys}
    return dict(module.hashes), versions


if __name__ == "__main__":
    serve(lambda: start_module(*sys.argv[1:]))
