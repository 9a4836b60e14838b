"""Case files: those written beside a report, and those that users type or save themselves."""

import gzip
import json
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from kernelparity.cases import Case
from kernelparity.encoding import EncodedCase, encode_case
from kernelparity.files.npz import read_npz
from kernelparity.files.plain_cases import arguments_of, case_from_plain
from kernelparity.files.reading import blaming, check_format, read_limited
from kernelparity.ops.record import Op
from kernelparity.ops.registry import find_op, load_ops

FORMAT = 1
# A case of more elements than this is not repeated inside a report or a known-findings file.
INLINE_ELEMENTS = 96
MAX_JSON_MIB, MAX_GZIP_MIB = 16, 1024

# A string, which stays as it is, or NaN or infinity in any spelling.
_WORDS = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"|([+-]?)\b(nan|inf(?:inity)?)\b', re.IGNORECASE)


class CaseFile(msgspec.Struct):
    """`earlier` are the calls to make first. `backend` is the one that failed."""

    format: int
    case: EncodedCase
    earlier: list[EncodedCase] = []
    backend: str = ""


@dataclass(frozen=True)
class StoredCase:
    op: Op
    case: Case
    earlier: tuple[Case, ...] = ()
    backend: str = ""


def case_file_bytes(stored: StoredCase, *, compressed: bool) -> bytes:
    case, *earlier = (encode_case(stored.op.name, c) for c in (stored.case, *stored.earlier))
    text = msgspec.json.encode(CaseFile(FORMAT, case, earlier, stored.backend)) + b"\n"
    return gzip.compress(text, compresslevel=3, mtime=0) if compressed else text


def read_case(path: Path, op_files: Sequence[str] = (), op_name: str | None = None) -> StoredCase:
    """Raises CannotRun, naming the file, the field and the cause."""
    with blaming(path):
        if path.suffix.lower() == ".npy":
            raise ValueError("a .npy file holds one unnamed array. Use numpy.savez with keywords")
        plain = read_npz(path) if path.suffix.lower() == ".npz" else _read_json(path)
        if not isinstance(plain, dict):
            raise ValueError('it must hold one case, such as {"op": "ComplexAbs", "x": ["3+4j"]}')
        check_format(plain.get("format", FORMAT), FORMAT)
        if "case" not in plain:
            plain = {"case": plain}
        calls = msgspec.convert([plain["case"], *plain.get("earlier", [])], list[dict[str, Any]])
        op = _op_of(calls[0], op_files, op_name)
        case, *earlier = (case_from_plain(op, call) for call in calls)
        return StoredCase(op, case, tuple(earlier), str(plain.get("backend", "")))


def _op_of(plain: dict[str, Any], op_files: Sequence[str], asked: str | None) -> Op:
    named = [find_op(str(name), op_files) for name in (plain.get("op"), asked) if name is not None]
    if len(set(named)) > 1:
        raise ValueError(f"it is a case of {named[0].name}, but --op says {named[1].name}")
    given = set(arguments_of(plain))
    fitting = named[:1] or [
        op
        for op in load_ops(tuple(op_files)).values()
        if {name.removesuffix("[]") for name in op.inputs} <= given
    ]
    # An op with more inputs fits better than one whose inputs are among them.
    best = [op for op in fitting if len(op.inputs) == max(len(other.inputs) for other in fitting)]
    if len(best) != 1:
        raise ValueError(
            f"its arguments {sorted(given)!s:.80} do not tell the op. Name it with --op"
        )
    return best[0]


def _read_json(path: Path) -> Any:
    data = read_limited(path, MAX_GZIP_MIB if path.suffix == ".gz" else MAX_JSON_MIB)
    text = _WORDS.sub(_as_python_spells_it, data.decode(json.detect_encoding(data)))
    try:
        return json.loads(
            text, object_pairs_hook=_without_repeats, parse_float=_float, parse_int=_integer
        )
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not JSON, at line {error.lineno}: {error.msg}") from None


def _as_python_spells_it(match: re.Match[str]) -> str:
    if match[2] is None:
        return match[0]
    return "NaN" if match[2].lower() == "nan" else f"{match[1].strip('+')}Infinity"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).most_common(1):
        if count > 1:
            raise ValueError(f"{key!r:.40} is given twice")
    return dict(pairs)


def _float(text: str) -> float:
    value = float(text)
    if math.isinf(value) or (value == 0 and re.match(r"[-0.]*[1-9]", text)):
        raise ValueError(f"{text:.40} is out of the range of any float")
    return value


def _integer(text: str) -> float:
    return -0.0 if text == "-0" else int(text)
