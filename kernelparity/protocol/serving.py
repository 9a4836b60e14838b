"""The child's side of the pipe, for the backends that are written in Python."""

import os
import sys
from collections.abc import Callable
from io import BufferedReader, BufferedWriter

import numpy as np

from kernelparity.core.errors import CannotRun
from kernelparity.protocol.framing import HEADER, RENEW, SizedMessagePack
from kernelparity.protocol.messages import PROTOCOL, Greeting, Reply, Request

Answerer = Callable[[Request], Reply]
RENEWED = 75  # the exit status of a fork that is to be replaced


def serve(start: Callable[[], tuple[Greeting, Answerer]]) -> None:
    """Greet, then answer requests until there are no more."""
    (requests, replies), framing = _take_pipes(), SizedMessagePack()

    def send(message: Greeting | Reply) -> None:
        replies.writelines(framing.pack(message))
        replies.flush()

    try:
        greeting, answer = start()
    except CannotRun as error:
        send(Greeting(PROTOCOL, error=printable(error)))
        return
    send(greeting)
    while header := requests.read(HEADER.size):
        if header == RENEW:
            os._exit(RENEWED)
        send(answer(framing.unpack(_rest_of_frame(header, requests), Request)))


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
