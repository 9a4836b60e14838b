"""Judging one outcome against the oracle's: status, then each output's dtype, shape and values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kernelparity.comparison.rule import Band, Rule
from kernelparity.core.capabilities import Capabilities
from kernelparity.core.cases import Array, Case, Kind, Outcome, Profile
from kernelparity.core.dtypes import is_float

_CHUNK = 2**18  # elements whose bands are held at a time
_quietly = np.errstate(all="ignore")  # rules work with overflows and NaN on purpose


@dataclass(frozen=True)
class Deviation:
    """The flat indices `at` which output number `output` differs; `wrong` marks the unforgiven."""

    output: int
    at: Array
    wrong: Array


@dataclass(frozen=True)
class Verdict:
    """A pass has no `kind`. `output` numbers the output at fault, where one is."""

    kind: Kind | None = None
    output: int | None = None
    allowances: frozenset[str] = frozenset()
    deviations: tuple[Deviation, ...] = ()
    # Whether `deviations` holds every element that differs from the oracle's own answer.
    measured: bool = True

    @property
    def wrong_at(self) -> Array:
        """The flat indices of the wrong elements in the output at fault."""
        if self.kind != "value":
            return np.empty(0, np.int64)
        return np.asarray(self.deviations[-1].at[self.deviations[-1].wrong])


@dataclass(frozen=True)
class Comparator:
    """A name in `outputs` that ends in `[]` stands for a list of tensors."""

    rule: Rule
    outputs: Sequence[str]
    profile: Profile
    capabilities: Capabilities

    def names(self, outcome: Outcome) -> list[str]:
        """The name of each of an outcome's outputs."""
        members = range(len(outcome.outputs) - len(self.outputs) + 1)
        spread = [
            [f"{name[:-2]}[{index}]" for index in members] if name.endswith("[]") else [name]
            for name in self.outputs
        ]
        return [name for names in spread for name in names]

    def narrowed(self, outcome: Outcome) -> Outcome | None:
        """The outcome in the port's own output dtypes, or None if they cannot hold it."""
        if not self.capabilities.narrowed or outcome.status != "ok":
            return outcome
        outputs = list(map(self.capabilities.narrow, self.names(outcome), outcome.outputs))
        fitting = tuple(output for output in outputs if output is not None)
        return replace(outcome, outputs=fitting) if len(fitting) == len(outputs) else None

    def bands(self, case: Case, expected: Outcome, output: int, at: Array) -> Iterator[Band]:
        names = self.names(expected)
        bands = self.rule.bands.get(names[output])
        if bands is None or not is_float(expected.outputs[output].dtype):
            return
        outputs = dict(zip(names, expected.outputs, strict=True))
        # Made one at a time, since the first often forgives all that differs.
        made = iter(bands(case, outputs, at, self.profile))
        while band := _quietly(next)(made, None):
            yield band

    def alternatives(self, case: Case) -> Iterator[tuple[str, Outcome]]:
        for allowance, outcome in _quietly(list)(self.rule.alternatives(case, self.profile)):
            if narrowed := self.narrowed(outcome):
                yield allowance.name, narrowed

    def __call__(self, case: Case, expected: Outcome, actual: Outcome) -> Verdict:
        """`expected` is ok or rejected, and narrowed. `actual` is not unsupported."""
        match actual.status:
            case "crashed" | "timeout" | "malformed":
                return Verdict(actual.status)
        if actual.mutated:
            return Verdict("mutated")
        verdict = self._compare(case, expected, actual)
        if verdict.kind:
            for allowance, alternative in self.alternatives(case):
                other = self._compare(case, alternative, actual)
                if other.kind is None:
                    return Verdict(allowances=other.allowances | {allowance}, measured=False)
        return verdict

    def _compare(self, case: Case, expected: Outcome, actual: Outcome) -> Verdict:
        if expected.status != actual.status:
            return Verdict("accepted" if actual.status == "ok" else "rejected")
        if expected.status == "rejected":
            return Verdict()
        if len(expected.outputs) != len(actual.outputs):
            return Verdict("malformed")
        used: set[str] = set()
        deviations: list[Deviation] = []
        for output, (want, got) in enumerate(zip(expected.outputs, actual.outputs, strict=True)):
            if want.dtype != got.dtype:
                return Verdict("dtype", output)
            if want.shape != got.shape:
                return Verdict("shape", output)
            at = differing(want, got)
            if at.size:
                wrong = self._unforgiven(case, expected, output, at, got.ravel(), used)
                deviations.append(Deviation(output, at[: wrong.size], wrong))
                if wrong.any():
                    whole = wrong.size == at.size
                    return Verdict("value", output, deviations=tuple(deviations), measured=whole)
        return Verdict(allowances=frozenset(used), deviations=tuple(deviations))

    def _unforgiven(
        self, case: Case, expected: Outcome, output: int, at: Array, got: Array, used: set[str]
    ) -> Array:
        """A mask over `at`. It ends early, with the first chunk that holds a wrong element."""
        wrong = np.ones(at.size, bool)
        for first in range(0, at.size, _CHUNK):
            chunk = slice(first, first + _CHUNK)
            for band in self.bands(case, expected, output, at[chunk]):
                forgiven = wrong[chunk] & band.holds(got[at[chunk]])
                if forgiven.any():
                    used.add(band.allowance.name)
                    wrong[chunk] &= ~forgiven
                if not wrong[chunk].any():
                    break
            else:
                return wrong[: first + _CHUNK]
        return wrong


def differing(want: Array, got: Array) -> Array:
    """The flat indices where the bits differ, except that any NaN matches any other."""
    want, got = want.ravel(), got.ravel()
    if want.dtype.kind == "c":
        return np.union1d(differing(want.real, got.real), differing(want.imag, got.imag))
    if not is_float(want.dtype):
        return np.flatnonzero(want != got)
    at = np.flatnonzero(want.view(f"u{want.itemsize}") != got.view(f"u{want.itemsize}"))
    return at[~(np.isnan(want[at]) & np.isnan(got[at]))] if at.size else at
