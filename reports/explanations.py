"""What a finding's data suggests about the mistake behind it.

Each function gives the explanations that one kind of evidence supports. None looks at a backend's
name, and none knows any backend's messages.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from kernelparity.core.cases import Array, is_utf8
from kernelparity.core.dtypes import float_info, is_float, is_inexact
from kernelparity.core.encoding import decode_tensor
from kernelparity.core.measures import is_bound
from kernelparity.core.regions import INVALID, region_label
from kernelparity.reports.model import Finding, Window


class Explanation(NamedTuple):
    """Findings that have an equal one can be one cause.

    Its title is the `claim`, or else what its findings do, and then the `detail`. `scope` keeps
    apart findings that would otherwise be equal.
    """

    detail: str = ""
    claim: str = ""
    scope: tuple[str, ...] = ()


Evidence = Callable[[Finding, str], Iterator[Explanation]]  # of a finding and its op's family

_LARGEST_EXACT_IN_FLOAT32 = 2**24
_SATURATED = {2**31 - 1, 2**63 - 1}  # what a float past the range may be cast to
_NOT_FINITE = {"NaN": np.isnan, "an infinity": np.isinf}
_SPECIAL_VALUE = re.compile(r"values: (NaN|an infinity|-0|a subnormal|the lowest integer) in ")
_EMPTINESS = re.compile(r"^empty: |\b(empty|no elements|at most 0|exactly 0|length 0)\b")
# Regions that say little about a mistake, as nearly any failing case needs some of them.
_COMMONPLACE = re.compile(
    r"(oracle|layout|rank|dtype): |shape: (rank|some elements|an axis of length 1)"
    r"|values: (zero|true|false|a magnitude|a negative number|a fraction)"
)
_SETTINGS = ("attributes: ", "flags: ")
# Quoted text, lists and numbers vary from call to call, and names in camel case from op to op.
_PARTICULARS = re.compile(
    r"""(?<!\w)(?:'[^']*'|"[^"]*")|[(\[][-\d\s,]*[)\]]|-?\b\d[\w.,]*\b|\b(?!\w*Error:)\w+[a-z][A-Z_]\w*"""
)
_MOST_QUOTED = 100
# Our own words, which are the same for unrelated aborts.
_LOST_PROCESS = re.compile(r"it (died of|exited with|was killed|closed its) ")


def broken_rule(finding: Finding, family: str) -> Iterator[Explanation]:
    """Whatever a port does with an invalid call, the mistake is the missing check."""
    if finding.smallest.expected.status == "rejected":
        needed = [region for region in _conditions(finding) if region.startswith(INVALID)]
        for rule in needed or [r for r in finding.regions if r.startswith(INVALID)]:
            yield Explanation(claim=f"does not reject {region_label(rule)}")


def unwritten_output(finding: Finding, family: str) -> Iterator[Explanation]:
    """Our adapters fill each new output with one byte, which no computation is likely to give."""
    for wrong in _wrong_values(finding.smallest.actual.outputs):
        first, *others = wrong[:1].tobytes()
        is_wide = wrong.dtype.kind != "O" and wrong.itemsize >= 4
        if is_wide and first not in (0, 255) and set(others) == {first}:
            yield Explanation(claim="leaves its output unwritten")


def large_integers(finding: Finding, family: str) -> Iterator[Explanation]:
    if finding.kind != "value":
        return
    given = [*_needed_values(finding), *_wrong_values(finding.smallest.expected.outputs)]
    large = [n for n in _integers(given) if abs(n) > _LARGEST_EXACT_IN_FLOAT32]
    examples = filter(None, (finding.smallest, finding.worst))
    got = {n for each in examples for n in _integers(_wrong_values(each.actual.outputs))}
    if not all(map(_fits_float32, large)) and all(map(_fits_float32, got - _SATURATED)):
        yield Explanation(claim="passes integers through float32")
    elif large:
        yield Explanation(claim="gives wrong values for large integers")


def sign_of_zero(finding: Finding, family: str) -> Iterator[Explanation]:
    sides = finding.smallest.expected, finding.smallest.actual
    wrong = [values for side in sides for values in _wrong_values(side.outputs)]
    if wrong and all(is_inexact(values.dtype) and not values.any() for values in wrong):
        yield Explanation(claim="gives a zero of the wrong sign")


def clamped_infinity(finding: Finding, family: str) -> Iterator[Explanation]:
    sides = finding.smallest.expected, finding.smallest.actual
    for want, got in zip(*(_wrong_values(side.outputs) for side in sides), strict=False):
        is_largest = is_float(got.dtype) and abs(got[0]) == float_info(got.dtype).max
        if is_largest and not np.isfinite(want[0]):
            yield Explanation(claim="clamps its result to the largest finite float")


def binary_strings(finding: Finding, family: str) -> Iterator[Explanation]:
    strings = [s for values in _needed_values(finding) if values.dtype.kind == "O" for s in values]
    if not all(map(is_utf8, strings)):
        yield Explanation("with bytes that are not UTF-8")
    elif any(string.startswith(BOM_UTF8) for string in strings):
        yield Explanation("with a leading byte-order mark")


def unusable_dtype(finding: Finding, family: str) -> Iterator[Explanation]:
    if finding.kind != "value" and not any(map(_is_telling, _conditions(finding))):
        yield from _dtypes(finding)


def setting(finding: Finding, family: str) -> Iterator[Explanation]:
    """An attribute that is misread can give a wrong value, a wrong shape or a refusal."""
    for region in _conditions(finding):
        if region.startswith(_SETTINGS) and not region.endswith(" off"):
            yield Explanation(f"with {region_label(region)}")


def error_message(finding: Finding, family: str) -> Iterator[Explanation]:
    """The port's own words, without their particulars."""
    actual = finding.smallest.actual
    has_words = actual.message.strip() and not _LOST_PROCESS.match(actual.message)
    if actual.status in ("rejected", "crashed", "malformed") and has_words:
        line = actual.message.strip().splitlines()[0][: 10 * _MOST_QUOTED]
        line = re.sub(rf"(?i)\b{re.escape(finding.op)}\b", "…", line)
        words = re.sub(r"…(\W*…)+", "…", _PARTICULARS.sub("…", line))
        yield Explanation(f"with “{_both_ends(words)}”", scope=(finding.kind, words))


def special_input(finding: Finding, family: str) -> Iterator[Explanation]:
    needed = _conditions(finding)
    found = {special[1] for region in needed if (special := _SPECIAL_VALUE.match(region))}
    found |= {"an empty axis" for region in needed if _EMPTINESS.search(region)}
    for values in _needed_values(finding):
        if is_inexact(values.dtype):
            found |= {name for name, test in _NOT_FINITE.items() if test(values).any()}
    for name in found:
        yield Explanation(f"with {name}", scope=(finding.kind,))


def shared_region(finding: Finding, family: str) -> Iterator[Explanation]:
    """Ops of other families use the same words for other things."""
    for region in filter(_is_telling, _conditions(finding)):
        yield Explanation(f"with {region_label(region)}", scope=(family,))


def shared_dtype(finding: Finding, family: str) -> Iterator[Explanation]:
    for explanation in _dtypes(finding):
        yield explanation._replace(scope=(finding.kind, family))


def same_op(finding: Finding, family: str) -> Iterator[Explanation]:
    """Versions of an op, such as Add and AddV2, mostly share their kernel.

    Two broken rules, or two messages, are two mistakes even in one op.
    """
    scope = re.sub(r"V\d$", "", finding.op), finding.kind
    if not [*broken_rule(finding, family), *error_message(finding, family)]:
        yield Explanation(scope=scope)


# Strongest first.
EVIDENCE: tuple[Evidence, ...] = (
    broken_rule,
    unwritten_output,
    large_integers,
    sign_of_zero,
    clamped_infinity,
    binary_strings,
    unusable_dtype,
    setting,
    error_message,
    special_input,
    shared_region,
    shared_dtype,
    same_op,
)


def _both_ends(message: str) -> str:
    """Some runtimes give the reason first, and others after a long preamble."""
    if len(message) <= _MOST_QUOTED:
        return message
    half = _MOST_QUOTED // 2
    return f"{message[:half].rpartition(' ')[0]} … {message[-half:].partition(' ')[2]}"


def _conditions(finding: Finding) -> list[str]:
    first, *others = finding.conditions or [[]]
    return [region for region in first if all(region in other for other in others)]


def _is_telling(region: str) -> bool:
    return not (_COMMONPLACE.match(region) or is_bound(region))


def _dtypes(finding: Finding) -> Iterator[Explanation]:
    for region in _conditions(finding):
        if region.startswith("dtype: "):
            dtype = region_label(region).rsplit(" ", 1)[0]  # without the input's name
            yield Explanation(f"with {dtype} tensors", scope=(finding.kind,))


def _values(window: Window) -> Array:
    return decode_tensor(window.values).ravel()


def _needed_values(finding: Finding) -> list[Array]:
    """The inputs' values. Shrinking has made them plain, unless the fault needs them otherwise."""
    return list(map(_values, finding.smallest.inputs)) if finding.shrunk else []


def _wrong_values(windows: list[Window]) -> list[Array]:
    return [_values(window)[window.wrong] for window in windows if window.wrong]


def _integers(arrays: list[Array]) -> list[int]:
    return [n for array in arrays if array.dtype.kind in "iu" for n in array.tolist()]


def _fits_float32(number: int) -> bool:
    return int(np.float32(number)) == number
