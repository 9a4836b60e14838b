"""A run, cut into tasks. The cut does not depend on how many workers there are."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from kernelparity.formats.pinned import Pinned
from kernelparity.generation.plan import Batch, derive_seed
from kernelparity.ops.registry import DEEP_OPS
from kernelparity.runner.settings import Settings

_MOST_DRAWS = 2000
_OPS_A_PROCESS = 12  # more would save few starts, and leave a job idle for longer at the end


@dataclass(frozen=True)
class Task:
    """One batch of one op's cases on one backend, whose cases end after `seconds` if given.

    Its `followers` are done next, by the same process where the backend allows that. `then` is
    its worker's next task with other cases, where that is known.
    """

    backend: str
    op: str
    shard: int
    batch: Batch
    pinned: Sequence[Pinned] = ()
    seconds: float | None = None
    followers: "tuple[Task, ...]" = ()
    then: "Task | None" = None

    def having(self, pinned: Sequence[Pinned]) -> "Task":
        """With those of the pinned cases that are its own. Past ones need replaying only once."""
        own = [p for p in pinned if (p.backend, p.op) == (self.backend, self.op)]
        own = [p for p in own if p.role != "past" or self.batch.fixed]
        return replace(self, pinned=own, followers=tuple(t.having(pinned) for t in self.followers))


def round_of(settings: Settings, number: int, draws: Mapping[str, int]) -> list[Task]:
    """One task for each op in `draws`, shard and backend. An op's backends follow one another, and
    so can share its cases and the oracle's answers.
    """
    return [
        Task(backend, op, shard, _batch(settings, op, shard, number, count))
        for op, count in draws.items()
        for shard in settings.shards
        for backend in settings.backends
    ]


def _batch(settings: Settings, op: str, shard: int, number: int, draws: int) -> Batch:
    return Batch(
        seed=derive_seed(settings.seed, op, shard, settings.shard_count, number),
        draws=draws,
        tier=settings.tier,
        part=shard - 1,
        parts=settings.shard_count,
        fixed=number == 0,
        swept=number == 0 or settings.time is not None,
    )


def counted_tasks(settings: Settings) -> list[Task]:
    """All the tasks of a run that is given a number of cases, which its shards share."""
    left = {op: -(-settings.draws(op) // settings.shard_count) for op in settings.ops}
    tasks: list[Task] = []
    for number in range(max(-(-max(left.values()) // _MOST_DRAWS), 1)):
        tasks += round_of(settings, number, {op: min(n, _MOST_DRAWS) for op, n in left.items()})
        left = {op: n - _MOST_DRAWS for op, n in left.items() if n > _MOST_DRAWS}
    return tasks


def grouped(tasks: Sequence[Task], settings: Settings) -> list[Task]:
    """With fixed groups of ops sharing a process. A deep op's large cases get one of their own."""
    deep = {op.name for op in DEEP_OPS}
    shared = [op for op in settings.ops if op not in deep]
    groups = defaultdict[object, list[Task]](list)
    for number, task in enumerate(tasks):
        if task.op in deep or not task.batch.fixed:
            groups[number].append(task)
        else:
            groups[task.backend, task.shard, shared.index(task.op) // _OPS_A_PROCESS].append(task)
    return [replace(first, followers=tuple(rest)) for first, *rest in groups.values()]
