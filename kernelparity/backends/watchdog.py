"""Kills what a process started, once that process has ended: `python -m ...watchdog MARK`.

Each line on stdin lists the sessions of the children that are running. The system closes stdin
however its writer ends, even by SIGKILL, so a child that hangs need not notice anything itself.
"""

import os
import sys
from contextlib import suppress

import psutil


def _is_ours(process: psutil.Process, sessions: set[int], mark: str) -> bool:
    """A daemon leaves its session and its parent, but it keeps the environment variable `mark`."""
    try:
        return os.getsid(process.pid) in sessions or mark in process.environ()
    except (psutil.Error, OSError):
        return False


def _find(sessions: set[int], mark: str) -> set[psutil.Process]:
    found = {process for process in psutil.process_iter() if _is_ours(process, sessions, mark)}
    for process in list(found):
        with suppress(psutil.NoSuchProcess):
            found.update(process.children(recursive=True))
    return found


def _watch(mark: str) -> None:
    os.chdir("/")  # so as not to keep the user's folder busy
    sessions: set[int] = set()
    for line in sys.stdin:
        sessions = set(map(int, line.split()))
    killed: set[psutil.Process] = set()
    # A process may fork between being found and being killed.
    while living := _find(sessions, mark) - killed:
        for process in living:
            with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
                process.kill()
        killed |= living


if __name__ == "__main__":
    _watch(sys.argv[1])
