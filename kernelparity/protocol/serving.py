"""The child's side of the pipe, for the backends that are written in Python."""

import ctypes
import os
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from io import BufferedReader, BufferedWriter

import numpy as np

from kernelparity.core.dtypes import numpy_dtype
from kernelparity.core.encoding import decode_case
from kernelparity.core.errors import CannotRun
from kernelparity.core.notation import format_call
from kernelparity.protocol.framing import HEADER, LOAD_BFLOAT16, RENEW, SizedMessagePack
from kernelparity.protocol.messages import PROTOCOL, Greeting, Reply, Request

Answerer = Callable[[Request], Reply]
RENEWED = 75  # the exit status of a fork that is to be replaced
_DEBUGGERS = ("bdb", "pdb", "ipdb", "IPython", __name__)
_C_LIBRARY = ctypes.CDLL(None)


def serve(start: Callable[[], tuple[Greeting, Answerer]], *, greets: bool = True) -> None:
    """Greet, then answer requests until there are no more."""
    (requests, replies), framing = _take_pipes(), SizedMessagePack()
    request: Request | None = None

    def send(message: Greeting | Reply) -> None:
        flush_output()
        replies.writelines(framing.pack(message))
        replies.flush()

    def refuse_debugger(event: str, _: object) -> None:
        """It would read the end of its input and quit, which looks like the kernel's crash."""
        if event == "pdb.Pdb":
            why = _how_to_debug(request)
            send(
                Reply(request.id, "crashed", fatal=why)
                if request
                else Greeting(PROTOCOL, error=why)
            )
            os._exit(0)

    sys.addaudithook(refuse_debugger)
    try:
        greeting, answer = start()
    except CannotRun as error:
        send(Greeting(PROTOCOL, error=printable(error)))
        return
    if greets:
        send(greeting)
    while header := requests.read(HEADER.size):
        if header == RENEW:
            os._exit(RENEWED)
        if header == LOAD_BFLOAT16:
            numpy_dtype("bfloat16")
            continue
        request = framing.unpack(_rest_of_frame(header, requests), Request)
        send(answer(request))
        request = None  # a large one is not held while the next is read


def flush_output() -> None:
    """What a call printed, from Python or from C, must arrive before its reply."""
    for stream in sys.stdout, sys.stderr, sys.__stdout__:
        with suppress(AttributeError, OSError, ValueError):  # a port may close or replace them
            stream.flush()  # type: ignore[union-attr]
    _C_LIBRARY.fflush(None)


def _how_to_debug(request: Request | None) -> str:
    places = (
        f" at {frame.f_code.co_filename}:{line}"
        for frame, line in traceback.walk_stack(sys._getframe())
        if not frame.f_globals.get("__name__", "").startswith(_DEBUGGERS)
    )
    call = f", in the call {format_call(request.op, decode_case(request))}" if request else ""
    return printable(
        f"it started a debugger{next(places, '')}{call}, and has no terminal here. Remove the "
        "breakpoint, or debug one finding with `kernelparity replay ID PORT --in-process`. From "
        "Python, pass in_process=True"
    )


def _rest_of_frame(header: bytes, requests: BufferedReader) -> memoryview:
    frame = np.empty(HEADER.unpack(header)[0], np.uint8).data
    frame[: len(header)] = header
    if len(header) + requests.readinto(frame[len(header) :]) < len(frame):
        sys.exit()  # the runner is gone
    return frame


def printable(value: object) -> str:
    """Text that can be sent: a lone surrogate has no UTF-8 form."""
    return str(value).encode(errors="backslashreplace").decode()


def _take_pipes() -> tuple[BufferedReader, BufferedWriter]:
    """Keep the pipes for the protocol. What a port prints, even from C, then goes to stderr."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, replies
