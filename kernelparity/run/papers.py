"""The questions of a batch: its cases, one after another, each with the oracle's answer."""

from collections.abc import Hashable, Iterator, Sequence

from kernelparity.cases import Case, Outcome
from kernelparity.run.recorded import recorded
from kernelparity.search.plan import Batch, Recipe, kept, plan
from kernelparity.search.trials import Question, Rig, Skip, fit

_ANSWER_BYTES = 100 * 2**20
# None stands for a case that the backend's capabilities keep from being made.
Questions = Iterator[tuple[Question | Skip | None, Recipe]]


class Papers:
    """Keeps the latest batch, with questions of up to `most_kept` elements, for more backends."""

    def __init__(self, most_kept: int) -> None:
        self._most_kept = most_kept
        self._key: object = None
        self._recipes: Sequence[Recipe] = ()
        self._asked: dict[int, Question] = {}
        self._answers: dict[int, Outcome] = {}  # of the larger ones, whose cases are made again
        self._room = 0

    def questions(self, rig: Rig, batch: Batch) -> tuple[int, Questions]:
        """How many there are, and the questions."""
        if self._key != (key := (rig.op, rig.judge.capabilities, batch)):
            self._asked, self._answers, self._room = {}, {}, _ANSWER_BYTES
            self._key, self._recipes = key, plan(*key)
        return len(self._recipes), self._ask_all(rig)

    def _ask_all(self, rig: Rig) -> Questions:
        shapes: set[Hashable] = set()
        for index, recipe in enumerate(self._recipes):
            yield self._ask(rig, index, shapes), recipe

    def _ask(self, rig: Rig, index: int, shapes: set[Hashable]) -> Question | Skip | None:
        known = self._asked.get(index)
        if (case := known.case if known else self._recipes[index]()) is None:
            return None
        if (most := rig.judge.capabilities.max_shapes) is not None:
            if (shape := _shape_of(case)) not in shapes and len(shapes) >= most:
                return Skip("unsupported", "the backend has had as many shapes as it takes")
            shapes.add(shape)
        if known or index in self._answers:
            return known or Question(rig.op, case, self._answers[index])
        if isinstance(question := rig.ask(case), Question):
            size = sum(output.nbytes for output in question.expected.outputs)
            if question.size <= self._most_kept:
                self._asked[index] = question
            elif size <= self._room:
                self._answers[index], self._room = question.expected, self._room - size
        return question


def _shape_of(case: Case) -> Hashable:
    """All that a compiler may take for constant."""
    scalars = [t.item() for _, t in case.tensors() if t.ndim == 0 and t.dtype.kind == "i"]
    return repr(([(t.shape, t.dtype.char) for _, t in case.tensors()], scalars, case.attrs))


def recorded_questions(rig: Rig, batch: Batch) -> tuple[int, Questions]:
    """The batch's share of the recorded vectors, for when TensorFlow cannot be asked."""
    pairs = list(recorded(rig.op))[batch.part :: batch.parts] if batch.fixed else []
    questions = ((fit(rig.op, rig.judge, case, answer), kept(case)) for case, answer in pairs)
    return len(pairs), questions
