"""Worker processes. None outlives the run, and none leaves a child behind."""

import multiprocessing
import os
import signal
import sys
import tempfile
import threading
import traceback
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Self

from hypothesis.configuration import set_hypothesis_home_dir

from kernelparity.backends.child import kill_descendants
from kernelparity.errors import CannotRun
from kernelparity.reports.merge import Bundle
from kernelparity.run.settings import Settings
from kernelparity.run.tasks import Task
from kernelparity.run.worker import Snapshot, Worker

_GRACE_SECONDS = 3.0


class Pool:
    def __init__(self, settings: Settings, jobs: int) -> None:
        # Spawned, since a forked child hangs once its parent has used a GPU.
        context = multiprocessing.get_context("spawn")
        self._processes = []
        self.idle: list[Connection] = []
        self.busy: dict[Connection, int] = {}
        for _ in range(jobs):
            ours, theirs = context.Pipe()
            process = context.Process(target=_work, args=(settings, theirs))
            process.start()
            theirs.close()
            self._processes.append(process)
            self.idle.append(ours)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes:
            process.terminate()
        for process in self._processes:
            process.join(_GRACE_SECONDS)
            if process.pid and process.is_alive():
                kill_descendants(process.pid)
                process.kill()
                process.join()

    def submit(self, number: int, task: Task) -> None:
        connection = self.idle.pop()
        self.busy[connection] = number
        with suppress(BrokenPipeError):  # its death is reported by `news`
            connection.send(task)

    def news(self, seconds: float) -> Iterator[tuple[int, Snapshot | Bundle]]:
        """What the tasks have sent, by their numbers. A bundle ends its task. Raises CannotRun."""
        ready = wait(list(self.busy), seconds)
        for connection, number in [pair for pair in self.busy.items() if pair[0] in ready]:
            try:
                message = connection.recv()
            except (EOFError, OSError):
                raise CannotRun("A worker died. If memory ran out, use fewer --jobs.") from None
            if isinstance(message, CannotRun):
                raise message
            if isinstance(message, Bundle):
                del self.busy[connection]
                self.idle.append(connection)
            yield number, message


def _work(settings: Settings, connection: Connection) -> None:
    def leave(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        sys.exit()

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    signal.signal(signal.SIGTERM, leave)
    threading.Thread(target=_follow_parent, daemon=True).start()
    with tempfile.TemporaryDirectory() as scratch:
        set_hypothesis_home_dir(scratch)  # or it would leave a cache in the user's directory
        try:
            with Worker(settings) as worker, suppress(EOFError, BrokenPipeError):
                while True:
                    connection.send(worker.run(connection.recv(), connection.send))
        except CannotRun as error:
            connection.send(error)
        except Exception as error:
            traceback.print_exc()
            connection.send(CannotRun(f"kernelparity, or an op file, failed with {error!r}."))
        finally:
            kill_descendants(os.getpid())


def _follow_parent() -> None:
    """Even a parent that is killed outright takes us, and so our children, with it."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)
