"""The record of a batch: what was compared, what was not and why, and each mismatch."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from kernelparity.comparison.comparator import Comparator
from kernelparity.core.cases import Case
from kernelparity.generation.plan import Recipe
from kernelparity.ops.record import Op
from kernelparity.reports.model import Example, Result
from kernelparity.triage.case_regions import CaseRegions, RegionSet, region_names
from kernelparity.triage.error_pictures import ErrorPictures
from kernelparity.triage.examples import example_of, max_ulp
from kernelparity.triage.trials import Skip, Symptom, Trial

# Larger cases are not kept, but made again from their recipes.
MOST_KEPT = 2**15


@dataclass(frozen=True, eq=False)
class Mismatch:
    """`earlier` are the calls that came before it. `severity` ranks it among its fault's cases."""

    symptom: Symptom
    clues: frozenset[RegionSet]
    place: CaseRegions
    size: int
    severity: tuple[int, int]
    recipe: Recipe
    earlier: Callable[[], Sequence[Recipe]]
    example: Callable[[], Example]

    @property
    def case(self) -> Case:
        case = self.recipe()
        assert case is not None  # it has been made before
        return case


def mismatch_of(trial: Trial, recipe: Recipe, earlier: Callable[[], Sequence[Recipe]]) -> Mismatch:
    assert trial.symptom is not None
    question = trial.question
    example: Callable[[], Example] = partial(example_of, trial)
    if question.size > MOST_KEPT:
        example = partial(lambda made: made, example())
    severity = max_ulp(trial) or 0, trial.verdict.wrong_at.size
    return Mismatch(
        trial.symptom,
        trial.clues,
        question.place,
        question.size,
        severity,
        recipe,
        earlier,
        example,
    )


class BatchResults:
    def __init__(self, backend: str, op: Op, comparator: Comparator) -> None:
        self.backend, self.op, self.comparator = backend, op, comparator
        self.passes: list[CaseRegions] = []
        self.mismatches: list[Mismatch] = []
        self.counts: Counter[str] = Counter()
        self._calls: list[Recipe] = []
        self._allowances: Counter[str] = Counter()
        self._quirks: Counter[str] = Counter()
        self._coverage: Counter[str] = Counter()
        self.regions: list[str] = []
        self._unjudged: list[str] = []
        self._pictures = ErrorPictures()

    def skip(self, skip: Skip) -> None:
        if skip.reason == "quirk":
            self._quirks[skip.detail] += 1
        else:
            self.counts[skip.reason] += 1
        if skip.reason == "unjudged" and not self._unjudged:
            self._unjudged = [f"unjudged cases, the first because {skip.detail}"]

    def record(self, trial: Trial, recipe: Recipe) -> None:
        question, calls, position = trial.question, self._calls, len(self._calls)
        calls.append(recipe)
        if trial.actual.status == "unsupported":
            self.counts["unsupported"] += 1
            return
        self.counts["compared"] += 1
        self.counts["elements"] += question.case.elements
        self.regions = self.regions or region_names(self.op, question.case)
        self._coverage.update(question.place.touched)
        self._pictures.add(trial)
        if trial.symptom:
            self.mismatches.append(mismatch_of(trial, recipe, lambda: calls[:position]))
            return
        self.passes.append(question.place)
        self.counts["rejected"] += question.expected.status == "rejected"
        self.counts["tolerated"] += bool(trial.verdict.allowances)
        self._allowances.update(trial.verdict.allowances)

    def spared(self, symptom: Symptom) -> list[CaseRegions]:
        """Where the symptom did not show. A wrong answer, too, shows that there was an answer."""
        if symptom.kind not in ("crashed", "timeout", "rejected"):
            return self.passes
        wrong = ("value", "shape", "dtype")
        return self.passes + [m.place for m in self.mismatches if m.symptom.kind in wrong]

    def result(self, seconds: float) -> Result:
        counts = self.counts
        return Result(
            backend=self.backend,
            op=self.op.name,
            compared=counts["compared"],
            elements=counts["elements"],
            mismatched=len(self.mismatches),
            tolerated=counts["tolerated"],
            rejected=counts["rejected"],
            unsupported=counts["unsupported"],
            unjudged=counts["unjudged"],
            abandoned=counts["abandoned"],
            allowances=dict(sorted(self._allowances.items())),
            quirks=dict(sorted(self._quirks.items())),
            left_out=self._left_out() + self._unjudged,
            coverage={name: self._coverage[name] for name in self.regions},
            ulp=self._pictures.histograms(self.op.rule.ulp_bound.get(self.comparator.profile)),
            error_maps=self._pictures.maps(),
            seconds=round(seconds, 3),
        )

    def _left_out(self) -> list[str]:
        declared = self.comparator.capabilities
        dtypes = list(dict.fromkeys(d for dtypes in self.op.inputs.values() for d in dtypes))
        notes = [f"{dtype} tensors" for dtype in dtypes if not declared.among([dtype])]
        if declared.max_rank is not None:
            notes.append(f"tensors of rank above {declared.max_rank}")
        if declared.max_elements is not None:
            notes.append(f"tensors of more than {declared.max_elements:,} elements")
        if declared.max_shapes is not None:
            notes.append(f"all but {declared.max_shapes:,} shapes in a batch")
        return notes + [f"{name} values past {dtype}" for name, dtype in declared.narrowed.items()]
