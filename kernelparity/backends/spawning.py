"""Starts children that cannot outlive this process. One watchdog process serves them all."""

import atexit
import os
import secrets
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress

_WATCHDOG = (sys.executable, "-P", "-m", "kernelparity.backends.watchdog")


class _Spawner:
    def __init__(self) -> None:
        self._watchdog: subprocess.Popen[bytes] | None = None
        self.disown()

    def start(self, command: Sequence[str]) -> subprocess.Popen[bytes]:
        """A child with three unbuffered pipes. Raises OSError."""
        self._inform_watchdog()  # it is running before there is a child to leave behind
        # The pipes keep their default size. Linux charges larger ones to a quota for the user, past
        # which all of that user's programs get tiny pipes.
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            command,
            bufsize=0,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            env={**os.environ, self._mark: "1"},
            start_new_session=True,  # which also keeps Ctrl-C away from it
        )
        self._sessions.add(process.pid)
        self._inform_watchdog()
        return process

    def kill(self, process: subprocess.Popen[bytes]) -> None:
        """Kill a child and its process group, and wait for it."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        self._sessions.discard(process.pid)  # the system may now give the number to another
        self._inform_watchdog()
        process.wait()

    def kill_all(self) -> None:
        """Have the watchdog act now, and wait for it."""
        if self._watchdog:
            self._watchdog.communicate()
            self._watchdog = None
        self._sessions.clear()

    def disown(self) -> None:
        """A fork starts afresh. If it kept the watchdog's pipe open, our end would go unnoticed."""
        if self._watchdog and self._watchdog.stdin:
            self._watchdog.stdin.close()
            self._watchdog.poll()  # or Python warns of a child that was never waited for
        self._watchdog = None
        self._sessions: set[int] = set()
        # Each process has its own name, so that a run inside a run keeps both marks.
        self._mark = f"KERNELPARITY_RUN_{secrets.token_hex(8)}"
        self._lock = threading.Lock()

    def _inform_watchdog(self) -> None:
        with self._lock:
            if self._watchdog is None or self._watchdog.poll() is not None:
                # In a session of its own, it survives a signal to our whole process group.
                self._watchdog = subprocess.Popen(
                    [*_WATCHDOG, self._mark],
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    start_new_session=True,
                )
            assert self._watchdog.stdin
            with suppress(BrokenPipeError):  # it has just been killed, and is replaced next time
                self._watchdog.stdin.write(f"{' '.join(map(str, self._sessions))}\n".encode())


spawner = _Spawner()
atexit.register(spawner.kill_all)
os.register_at_fork(after_in_child=spawner.disown)
