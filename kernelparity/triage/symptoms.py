"""How a case fails: the kind of failure, how grave it is, and a digest of the wrong answer."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kernelparity.comparison.comparator import Verdict
from kernelparity.core.cases import (
    AT_EXIT,
    AT_LOAD,
    SEVERITY_OF_KIND,
    Array,
    Case,
    Kind,
    Outcome,
    Severity,
    fingerprint,
)
from kernelparity.core.dtypes import float_info, is_inexact
from kernelparity.core.floats import ordinal, parts, ulp_distance
from kernelparity.core.records import LEVEL_TOLERANCE, digest_of

_EXCEPTION = re.compile(r"[A-Z][A-Za-z]*(?=:)")
# A float is inaccurate, and not wrong, if ten bits of it are right or it is within 16 ULP.
_RIGHT_BITS, _FEW_ULPS = 10, 16
_MOST_DIGESTED = 4096  # floats of one output
_QUOTED = re.compile(r"""(?<!\w)(?:'[^']*'|"[^"]*")""")
_WORD = re.compile(r"\b[a-z]{3,}\b")
_NAMES_OF_VALUES_AND_DTYPES = "nan inf infinity true false bool string half float double uint"


class Symptom(NamedTuple):
    """`output` is the one at fault, if one is. `detail` tells crashes and refusals apart.

    So does a refusal's `wording`, but only within a run, since a port may reword its messages.
    """

    kind: Kind
    output: str = ""
    detail: str = ""
    wording: str = ""

    @property
    def without_wording(self) -> tuple[Kind, str, str]:
        """What ids and records go by."""
        return self.kind, self.output, self.detail

    @property
    def may_spoil_memory(self) -> bool:
        return self.kind not in ("value", "dtype", "rejected")

    def is_ruled_out_by(self, other: "Symptom | None") -> bool:
        """Whether a case with the other symptom, or with none, shows that this one is absent."""
        if other is None:
            return True
        # A wrong answer, too, shows that there was an answer.
        gives_none = self.kind in ("crashed", "timeout", "rejected") and self.detail != AT_EXIT
        return gives_none and other.kind in ("value", "shape", "dtype")

    def label(self, severity: Severity | None = None) -> str:
        """As a known finding lists it, such as "crashed: KeyError" or "value: inaccurate"."""
        detail = severity if severity == "inaccurate" else self.detail
        return f"{self.kind}: {detail}" if detail else self.kind


def detail_of(actual: Outcome) -> str:
    """When the port failed, if it was not in the call, or else the type of its exception."""
    if actual.at_load and actual.status in ("rejected", "crashed"):
        return AT_LOAD
    match = _EXCEPTION.match(actual.message) if actual.status == "crashed" else None
    return match[0] if match else ""


def wording_of(case: Case, actual: Outcome) -> str:
    """The words of a refusal that do not come from the call.

    There are none if the case has a string input, since the message could quote any word from it.
    """
    if any(t.dtype.kind == "O" for _, t in case.tensors()):
        return ""
    line = _QUOTED.sub(" ", actual.message.strip().partition("\n")[0].lower())
    given = f"{list(case.attrs.values())} {_NAMES_OF_VALUES_AND_DTYPES}".lower()
    return " ".join(sorted({word for word in _WORD.findall(line) if word not in given}))


def severity_of(verdict: Verdict, expected: Outcome, actual: Outcome) -> Severity:
    assert verdict.kind is not None
    wrong = list(_wrong_elements(verdict, expected, actual))
    if wrong and all(_is_near(want, got) for _, want, got in wrong):
        return "inaccurate"
    return SEVERITY_OF_KIND[verdict.kind]


def _wrong_elements(
    verdict: Verdict, expected: Outcome, actual: Outcome
) -> Iterator[tuple[Array, Array, Array]]:
    """For each output with wrong values: their flat indices, and both sides' values there."""
    for deviation in verdict.deviations if verdict.kind == "value" else ():
        if (at := deviation.at[deviation.wrong]).size:
            want, got = (side.outputs[deviation.output].ravel() for side in (expected, actual))
            yield at, parts(want[at]), parts(got[at])


@np.errstate(all="ignore")
def _is_near(want: Array, got: Array) -> bool:
    if not is_inexact(want.dtype):
        return False
    limits = float_info(want.dtype)
    few_ulps = ulp_distance(want, got) <= max(2 ** (limits.nmant - _RIGHT_BITS), _FEW_ULPS)
    is_near = few_ulps | (np.abs(want - got) <= limits.tiny)
    return bool(np.where(np.isnan(want), np.isnan(got), is_near & ~np.isnan(got)).all())


def failure_digest(
    symptom: Symptom, severity: Severity, verdict: Verdict, expected: Outcome, actual: Outcome
) -> bytes:
    """The same for the same mistake, also where its floats are rounded a little differently."""
    forms = [(output.dtype.name, output.shape) for output in actual.outputs]
    if symptom.kind == "accepted":  # no values are right, and they are often leftover memory
        return digest_of((symptom.without_wording, forms), 0)
    wrong = list(_wrong_elements(verdict, expected, actual))
    if severity == "inaccurate":
        # Which elements just miss their tolerance depends on rounding, so only the size of the
        # worst error counts. It may double.
        worst = max(int(ulp_distance(_plain(w), _plain(g)).max()) for _, w, g in wrong)
        return digest_of(
            (symptom.without_wording, severity), round(LEVEL_TOLERANCE * math.log2(worst or 1))
        )
    values = [got for *_, got in wrong] or [parts(output) for output in actual.outputs]
    exact = (
        symptom.without_wording,
        actual.mutated,
        forms,
        [fingerprint(at.astype(np.int64)) for at, *_ in wrong],
        [fingerprint(some) for some in values if not is_inexact(some.dtype)],
    )
    return digest_of(exact, sum(_mean_ordinal(v) for v in values if is_inexact(v.dtype) and v.size))


@np.errstate(all="ignore")
def _plain(floats: Array) -> Array:
    """With one NaN for all, since CPUs differ in its sign."""
    return np.where(np.isnan(floats), np.array(np.nan, floats.dtype), floats)


def _mean_ordinal(floats: Array) -> int:
    sample = floats[:: -(-floats.size // _MOST_DIGESTED)]
    return int(sum(ordinal(_plain(sample)).tolist()) // sample.size)
