"""The child's side of the pipe, for the backends that are written in Python."""

import os
import sys
from collections.abc import Callable
from typing import BinaryIO

import msgspec

from kernelparity.errors import CannotRun
from kernelparity.protocol.framing import HEADER_BYTES, SizedMessagePack
from kernelparity.protocol.messages import PROTOCOL, Greeting, Reply, Request

Answerer = Callable[[Request], Reply]


def serve(start: Callable[[], tuple[Greeting, Answerer]]) -> None:
    """Greet, then answer requests until there are no more."""
    requests, replies = _take_pipes()

    def send(message: Greeting | Reply) -> None:
        replies.write(SizedMessagePack().pack(message))
        replies.flush()

    try:
        greeting, answer = start()
    except CannotRun as error:
        send(Greeting(PROTOCOL, error=printable(error)))
        return
    send(greeting)
    decoder = msgspec.msgpack.Decoder(Request)
    while header := requests.read(HEADER_BYTES):
        send(answer(decoder.decode(requests.read(int.from_bytes(header, "little")))))


def printable(value: object) -> str:
    """Text that can be sent: a lone surrogate has no UTF-8 form."""
    return str(value).encode(errors="backslashreplace").decode()


def _take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Keep the pipes for the protocol. What a port prints, even from C, then goes to stderr."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, replies
