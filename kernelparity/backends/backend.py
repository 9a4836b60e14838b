"""A backend: a long-lived child that answers cases, under a deadline, and is restarted at need."""

import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import msgspec
import numpy as np

from kernelparity.backends.child import TAIL_BYTES, Child, ChildFailed, Limits, SpareWork
from kernelparity.core.cases import Case, Outcome
from kernelparity.core.dtypes import is_bfloat16
from kernelparity.core.encoding import encode_case
from kernelparity.core.errors import QUOTE, CannotRun, quoting
from kernelparity.core.masking import Mask
from kernelparity.protocol.framing import LOAD_BFLOAT16, RENEW, Framing, JsonLines, Pieces
from kernelparity.protocol.messages import (
    MAX_REPLY_SLACK,
    PROTOCOL,
    Greeting,
    Reply,
    Request,
    Reset,
    outcome_of,
)

_START_SECONDS = 120
_IMPORT_SECONDS = 10
_REPLY_BYTES_PER_ELEMENT = 32  # room for any dtype in base64
_MEMORY_PER_ELEMENT = 32  # of the largest case so far, since a port may hold on to its buffers
_LEAST_SECONDS_PER_ELEMENT = 5e-7
# A case may take this many times as long as the port's pace so far suggests.
_PACE_MARGIN = 10
_LARGE = 2**14
_LEAST_PATIENCE = 1.0
_CALLS_FOR_OWN_PACE = 30  # until an op has had these, it may be as slow as any other op
_SHORTEST_CUT_LOG = 500  # characters; a child keeps more of its stderr than this
_MASKED_FRAME_BYTES = 2**16


@dataclass(frozen=True)
class Launch:
    """How to start a backend. `name` is the backend as typed.

    One that `forks` can replace its own process, which is quicker than starting again.
    """

    name: str
    command: tuple[str, ...]
    framing: Framing
    forks: bool = False


@dataclass
class _SmallCalls:
    count: int = 0
    slowest: float = 0.0


class Backend:
    """What the child says is masked here, where its environment and its folders are known."""

    def __init__(self, launch: Launch, timeout: float, memory_gib: float) -> None:
        self.launch = launch
        self.lost_seconds = 0.0  # to hangs, deaths and the restarts after them
        self.slow_seconds = 0.0  # in calls that took far longer than their size suggests
        self.tail_bytes = TAIL_BYTES  # how much of what it prints in one call is kept
        self._mask = Mask()
        self._timeout = timeout
        self._memory_limit = int(memory_gib * 2**30)
        self._child: Child | None = None
        self._greeting: Greeting | None = None
        self._greeted = False
        self._calls = self._most_work = 0
        self._posted = range(0)
        self._start_seconds = 0.0
        self._ops_that_hung: set[str] = set()
        self._has_had_bfloat16 = self._is_importing = False
        self._small_calls = defaultdict[str, _SmallCalls](_SmallCalls)  # by op
        self._seconds_per_element = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        self.stop(politely=error is None)

    def spawn(self) -> Child:
        """Start the child if there is none, without waiting for it."""
        if self._child is None:
            try:
                self._child = Child(self.launch.command, self.launch.framing, self.launch.forks)
            except OSError as error:
                raise self._cannot_start(f"{error}. Check the command's path") from None
            self._child.tail_bytes = self.tail_bytes
        return self._child

    def stop(self, *, politely: bool = True) -> None:
        """The next call gets a fresh process."""
        if child := self._release():
            child.stop(politely=politely)

    def finish(self) -> Outcome | None:
        """As `stop`, but give the process time to exit. A crash, if it exits badly."""
        child = self._release()
        if child and (ending := child.stop(politely=True, seconds=self._timeout)):
            return Outcome("crashed", message=f"{ending} as it exited", stderr=self._stderr(child))
        return None

    def _release(self) -> Child | None:
        child, self._child, self._greeted = self._child, None, False
        self._posted, self._most_work, self._has_had_bfloat16 = range(0), 0, False
        return child

    def renew(self) -> None:
        """As `stop`, when more calls are sure to follow."""
        if self.renews_itself:
            self.reset()
        else:
            self.stop()

    @property
    def renews_itself(self) -> bool:
        """Whether a fresh process costs much less than a start, and is no test of its exit."""
        return self.launch.forks or (self.has_greeted and self.greeting.resets == "process")

    @property
    def _can_reset(self) -> bool:
        return self._greeted and bool(self.launch.forks or self.greeting.resets)

    def reset(self, *, politely: bool = True) -> None:
        """The next call gets fresh memory, in the quickest way that the port has."""
        if self._child and self._can_reset:
            request = [RENEW] if self.launch.forks else self.launch.framing.pack(Reset(True))
            with suppress(ChildFailed, CannotRun):  # it may have died since its last reply
                self._child.send(list(request))
                self._read_greeting()
                return
        self.stop(politely=politely)

    def memory(self) -> int:
        """The resident bytes of its processes, which is 0 if it has not started."""
        return self._child.memory() if self._child else 0

    @property
    def has_greeted(self) -> bool:
        """Whether `greeting` is known without waiting for it."""
        return self._greeting is not None

    @property
    def greeting(self) -> Greeting:
        return self._greeting or self._greet()

    def expect_bfloat16(self) -> None:
        """Have a Python child import ml_dtypes now, in parallel with our own slow import of it."""
        is_python = not isinstance(self.launch.framing, JsonLines)
        if is_python and self._greeted and not self._has_had_bfloat16:
            self._has_had_bfloat16 = self._is_importing = True
            with suppress(ChildFailed):  # the next call reports that
                self.spawn().send([LOAD_BFLOAT16])

    def call(
        self,
        op: str,
        case: Case,
        answer_size: int,
        *,
        patient: bool = False,
        meanwhile: SpareWork | None = None,
    ) -> Outcome:
        """Run one case, whose answer should have about `answer_size` elements.

        Once the port has hung, later calls wait less long, unless they are `patient`.
        """
        if not self._greeted:
            self._greet()
        child, work = self.spawn(), case.work + answer_size
        self._most_work = max(self._most_work, work)
        # A Python port imports ml_dtypes for its first bfloat16, which is not its kernel's time.
        dtypes = [*(tensor.dtype for _, tensor in case.tensors()), *case.attrs.values()]
        has_bfloat16 = any(isinstance(dtype, np.dtype) and is_bfloat16(dtype) for dtype in dtypes)
        imports = self._is_importing or (has_bfloat16 and not self._has_had_bfloat16)
        self._has_had_bfloat16, self._is_importing = self._has_had_bfloat16 or has_bfloat16, False
        limits = Limits(
            seconds=self._deadline(op, work, patient) + imports * _IMPORT_SECONDS,
            reply_bytes=MAX_REPLY_SLACK + _REPLY_BYTES_PER_ELEMENT * answer_size,
            memory_bytes=self._memory_limit + _MEMORY_PER_ELEMENT * self._most_work,
        )
        began = time.monotonic()
        try:
            child.send(self._request(op, case))
            frame = child.receive(limits, meanwhile)
            if child.is_behind:
                raise ChildFailed("malformed", "it wrote to stdout before it had read the request")
            outcome = self._outcome(frame, self._calls)
        except ChildFailed as failure:
            if failure.status == "timeout":
                self._ops_that_hung.add(op)
            outcome, sound = Outcome(failure.status, message=str(failure)), False
        else:
            # Otherwise most of the time may have been ours.
            if (seconds := time.monotonic() - began) > 2 * child.last_step and not imports:
                self._note_pace(op, work, seconds)
            sound = True
        if child.stderr_tail:
            outcome = replace(outcome, stderr=self._stderr(child))
        if not sound:
            self.lost_seconds += time.monotonic() - began - child.last_step
            self.discard()
        elif outcome.status == "crashed" and self.launch.forks:  # its fork may have died
            self.discard_memory()
        return outcome

    def post(self, op: str, cases: Iterable[Case]) -> None:
        """Send small cases together, for `collect`. Only our own children take that."""
        if not self._greeted:
            self._greet()
        first = self._calls + 1
        requests = [piece for case in cases for piece in self._request(op, case)]
        self._posted = range(first, self._calls + 1)
        try:
            self.spawn().send(requests)
        except ChildFailed:
            self.discard()

    def collect(self) -> list[Outcome]:
        """The outcomes of the posted cases, as far as the first that costs the process."""
        posted, self._posted, outcomes = self._posted, range(0), []
        limits = Limits(self._timeout, MAX_REPLY_SLACK, self._memory_limit)
        try:
            for request_id in posted:
                outcomes.append(self._outcome(self.spawn().receive(limits), request_id))
        except ChildFailed:
            self.discard()
        return outcomes

    def discard(self) -> None:
        """Give up the process, which can no longer be trusted."""
        if self._child:
            self.lost_seconds += self._start_seconds
            self.stop(politely=False)

    def discard_memory(self) -> None:
        """As `discard`, for a process that still answers."""
        if self._can_reset:
            began = time.monotonic()
            self.reset(politely=False)
            self.lost_seconds += time.monotonic() - began
        else:
            self.discard()

    def _request(self, op: str, case: Case) -> Pieces:
        self._calls += 1
        encoded = encode_case(op, case, copy=False)
        return self.launch.framing.pack(Request(id=self._calls, **msgspec.structs.asdict(encoded)))

    def _outcome(self, frame: bytearray, request_id: int) -> Outcome:
        try:
            reply = self.launch.framing.unpack(frame, Reply)
            if reply.id != request_id:
                raise ValueError(f"it has the id {reply.id}, not the request's")
            if reply.fatal:
                raise self._cannot_start(reply.fatal, "cannot be checked")
            # Before the message is cut, which could leave a part of a secret.
            message, *mutated = map(self._mask.text, (reply.message, *reply.mutated))
            return outcome_of(msgspec.structs.replace(reply, message=message, mutated=mutated))
        except (ValueError, RecursionError) as error:
            cause = f"{self._mask.text(str(error))}, in the reply {self._quoted(frame, 80)}"
            raise ChildFailed("malformed", cause) from None

    def _stderr(self, child: Child) -> str:
        tail = child.stderr_tail
        return self._mask.text(tail) if len(tail) < _SHORTEST_CUT_LOG else self._mask.excerpt(tail)

    def _quoted(self, frame: bytearray, most_bytes: int) -> str:
        text = self._mask.text(frame[:_MASKED_FRAME_BYTES].decode(errors="surrogateescape"))
        return repr(text.encode(errors="surrogateescape")[:most_bytes])

    def _deadline(self, op: str, work: int, patient: bool) -> float:
        base, own = self._timeout, self._small_calls[op]
        # A large case may just be slow, so only a hang of its own op shortens the wait for it.
        has_hung = op in self._ops_that_hung or (self._ops_that_hung and work < _LARGE)
        if has_hung and not patient:
            alike = [own] if own.count >= _CALLS_FOR_OWN_PACE else self._small_calls.values()
            slowest = max(calls.slowest for calls in alike)
            base = min(base, max(_LEAST_PATIENCE, _PACE_MARGIN * slowest))
        pace = max(_LEAST_SECONDS_PER_ELEMENT, _PACE_MARGIN * self._seconds_per_element)
        return base + work * pace

    def _note_pace(self, op: str, work: int, seconds: float) -> None:
        if seconds > _LEAST_PATIENCE + work * _LEAST_SECONDS_PER_ELEMENT:
            self.slow_seconds += seconds
        if work < _LARGE:
            calls = self._small_calls[op]
            calls.count, calls.slowest = calls.count + 1, max(calls.slowest, seconds)
        else:
            # An average that forgets, so that one slow compilation does not buy minutes.
            self._seconds_per_element += (seconds / work - self._seconds_per_element) / 4

    def _greet(self) -> Greeting:
        began = time.monotonic()
        greeting = self._read_greeting()
        self._start_seconds = time.monotonic() - began  # or less, if it was started ahead
        return greeting

    def _read_greeting(self) -> Greeting:
        child = self.spawn()
        try:
            frame = child.receive(Limits(_START_SECONDS, MAX_REPLY_SLACK, self._memory_limit))
            greeting = self.launch.framing.unpack(frame, Greeting)
        except ChildFailed as failure:
            *before, last = (printed := self._stderr(child)).splitlines() or [""]
            cause = f"{failure}{last and f', after saying: {last}'}. Run it by hand to see why"
            raise self._cannot_start(quoting(cause, printed) if before else cause) from None
        except (ValueError, RecursionError) as error:
            cause = f"its first line, {self._quoted(frame, 60)}, is no greeting: {error}"
            raise self._cannot_start(f"{cause}. See docs/protocol.md") from None
        if greeting.error:
            raise self._cannot_start(greeting.error)
        if greeting.protocol != PROTOCOL:
            cause = f"it speaks protocol {greeting.protocol}, and this kernelparity {PROTOCOL}"
            raise self._cannot_start(f"{cause}. Upgrade the older of the two")
        mask = self._mask.text
        versions = {mask(name): mask(version) for name, version in greeting.versions.items()}
        greeting = msgspec.structs.replace(greeting, name=mask(greeting.name), versions=versions)
        self._greeting, self._greeted = greeting, True
        child.logs_plain_lines = isinstance(self.launch.framing, JsonLines)
        return greeting

    def _cannot_start(self, cause: str, verdict: str = "did not start") -> CannotRun:
        self.stop(politely=False)
        cause, mark, quoted = cause.partition(QUOTE)
        message = f"{self.launch.name} {verdict}: {cause.rstrip('.')}.{mark}{quoted}"
        return CannotRun(self._mask.secrets.mask(message))
