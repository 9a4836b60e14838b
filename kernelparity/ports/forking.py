"""Serves a port from a fork that is replaced on request, so that its imports are paid only once.

The parent must never run an op or open a device: a fork does not inherit its threads.
"""

import gc
import importlib
import mmap
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

from kernelparity.protocol.framing import RENEW, SizedMessagePack
from kernelparity.protocol.messages import Greeting, Reply, Request, ending_of
from kernelparity.protocol.serving import RENEWED, Answerer, serve

# Elsewhere a fork is not safe once system libraries have been loaded.
CAN_FORK = sys.platform == "linux"
# Memory shared with the fork. If it dies while this holds a text, the case is declined with that.
_reason_to_decline = mmap.mmap(-1, 256)


@contextmanager
def declining_if_it_dies(reason: str) -> Iterator[None]:
    """For a step that is not the port's own work. It has no effect where there is no fork."""
    _set_reason(reason)
    try:
        yield
    finally:
        _set_reason("")


def _set_reason(reason: str) -> None:
    _reason_to_decline[:] = reason.encode().ljust(len(_reason_to_decline), b"\0")


def serve_from_forks(module: str, start: Callable[[], tuple[Greeting, Answerer]]) -> NoReturn:
    """Import `module` here, and call `start` in each fork."""
    _import_aside(module)
    gc.freeze()  # or each fork's collector would walk, and so copy, all that the import made
    # The id of the request that the fork is computing, or 0. This memory is shared with it.
    in_progress = memoryview(mmap.mmap(-1, 8)).cast("q")

    def start_noting_requests() -> tuple[Greeting, Answerer]:
        greeting, answer = start()

        def noted(request: Request) -> Reply:
            in_progress[0] = request.id
            reply = answer(request)
            in_progress[0] = 0
            return reply

        return greeting, noted

    reason = ""
    while True:
        in_progress[0] = 0
        _set_reason("")
        if not (fork := os.fork()):
            # The runner awaits no greeting after a case that was only declined.
            serve(start_noting_requests, greets=not reason)
            os._exit(0)
        code = os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1])
        if reason := _reason_to_decline[:].rstrip(b"\0").decode():
            _send(Reply(in_progress[0], "unsupported", message=reason))
        elif not (_report_death(in_progress[0], code) if in_progress[0] else code == RENEWED):
            _end_as(code)


def _report_death(request_id: int, code: int) -> bool:
    """True if a new fork is then asked for."""
    _send(Reply(request_id, "crashed", message=ending_of(code)))
    return os.read(0, len(RENEW)) == RENEW


def _send(reply: Reply) -> None:
    """In the place of a fork that died as it computed, so that no message is half sent."""
    os.write(1, b"".join(SizedMessagePack().pack(reply)))


def _import_aside(module: str) -> None:
    """What the import prints goes to stderr, since stdout is the protocol's."""
    replies = os.dup(1)
    os.dup2(2, 1)
    importlib.import_module(module)
    sys.stdout.flush()
    os.dup2(replies, 1)
    os.close(replies)


def _end_as(code: int) -> NoReturn:
    """The runner reports how its child died, so we die as the fork did."""
    if code < 0:
        if code != -signal.SIGKILL:
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    os._exit(code)
