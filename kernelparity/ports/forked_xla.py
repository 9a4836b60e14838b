"""Serves xla from a fork that is replaced on request, so that TensorFlow is imported only once.

`python -m kernelparity.ports.forked_xla OP...`. The parent never runs an op or opens a device.
"""

import importlib
import os
import signal
import sys

from kernelparity.ports.functions import host
from kernelparity.protocol.serving import RENEWED, serve


def _import_aside(module: str) -> None:
    """What the import prints goes to stderr, since stdout is the protocol's."""
    replies = os.dup(1)
    os.dup2(2, 1)
    importlib.import_module(module)
    sys.stdout.flush()
    os.dup2(replies, 1)
    os.close(replies)


def _serve_once() -> None:
    serve(lambda: host(importlib.import_module("kernelparity.ports.xla"), sys.argv[1:], {}))
    os._exit(0)


def _end_as(code: int) -> None:
    """The runner reports how its child died, so we die as the fork did."""
    if code < 0:
        if code != -signal.SIGKILL:
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    os._exit(code)


if __name__ == "__main__":
    _import_aside("tensorflow")
    code = RENEWED
    while code == RENEWED:
        fork = os.fork()
        if not fork:
            _serve_once()
        code = os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1])
    _end_as(code)
