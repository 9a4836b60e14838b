"""Ops that cut strings up, join them or rewrite them."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from kernelparity.core.cases import Case, is_utf8, string_lengths
from kernelparity.core.regexes import compiled
from kernelparity.core.regions import Regions
from kernelparity.generation import regexes
from kernelparity.generation.covering import each_value
from kernelparity.generation.draw import Draw, Pins, grid
from kernelparity.generation.shapes import LONG, Lengths, of_every_rank, shaped
from kernelparity.generation.strings import CONTENTS, phrases
from kernelparity.ops.families.family import Family
from kernelparity.ops.families.index_rules import SIDES
from kernelparity.ops.families.string_ngrams import NGrams
from kernelparity.ops.families.string_regions import text_regions
from kernelparity.ops.record import Quirk

_NO_VECTOR, _NO_SCALAR = "an input that is no vector", "a delimiter that is no scalar"
_BAD_PATTERN = "a pattern that RE2 refuses"
# Among them are bytes that end a C string, that are special in a regex, and that form a character.
_DELIMITERS = (
    b",", b" ", b"", b", ", b"ab", b"\0", b".", b"\xff", b"^]-\\", b"a-z", b"\\w", b",,",
    "é".encode(), "\ufeff".encode(),
)  # fmt: skip
_PIECES = (3, 1, 2, 5, 5, 8, 8, 8, 20, 67)


def _texts(count: int, pieces: int = 8) -> Pins:
    return {**shaped(count), "count": count, "pieces": pieces}


def _delimiter(case: Case) -> bytes:
    return b"".join(case["delimiter"].flat)


class _Split(Family):
    COPIES = True
    RULES = (_NO_VECTOR, _NO_SCALAR)
    TYPICAL = _texts(7)
    LARGE = (_texts(1031), _texts(5, 1031))

    def valid(self, draw: Draw) -> Case:
        delimiter = draw.pick("delimiter", _DELIMITERS)
        # Random text would seldom hold the delimiter, so it is a piece, whole and in part.
        pieces = [delimiter, delimiter[-1:] or "é".encode(), b"x", b" "]
        strings = phrases(draw, draw.pick("count", LONG[:-1]), pieces, draw.pick("pieces", _PIECES))
        return Case({"input": strings, "delimiter": np.array(delimiter, object)}, self.attrs(draw))

    def breaking(self, rule: str, draw: Draw) -> Case:
        case = self.valid(draw)
        if rule == _NO_SCALAR:
            return case.having(delimiter=np.repeat(case["delimiter"], draw.pick("copies", (1, 2))))
        scalar = np.array(b"a,b", object)
        return case.having(input=case["input"][None] if draw.chance("matrix") else scalar)

    def broken_rules(self, case: Case) -> Sequence[str]:
        if case["input"].ndim != 1:
            return [_NO_VECTOR]
        return [_NO_SCALAR] if case["delimiter"].ndim else []

    def output_size(self, case: Case) -> int:
        return 3 * int(string_lengths(case["input"]).sum() + case["input"].size) + 2

    def sweeps(self) -> Iterator[Pins]:
        flags = True, False
        yield from self.sweep([_texts(23)], delimiter=_DELIMITERS, skip_empty=flags)
        yield from self.sweep([_texts(9, 1)], delimiter=_DELIMITERS[:4], skip_empty=flags)
        sizes = [*map(_texts, SIDES), *(_texts(2, n) for n in SIDES), _texts(1, 0)]
        turns = each_value(size=sizes, delimiter=_DELIMITERS[:4], skip_empty=(True, False, False))
        yield from self.sweep({**turn["size"], **turn} for turn in turns)
        turns = each_value(content=list(CONTENTS), delimiter=_DELIMITERS[:4])
        yield from self.sweep({**_texts(9), **turn} for turn in turns)
        yield from self.sweep([_texts(35)], content=("scripts", "emoji"), delimiter=b"")
        yield from self.sweep([_texts(70_003, 1), _texts(1, 70_003)], delimiter=b",")

    def regions(self, case: Case) -> Regions:
        delimiter = _delimiter(case)
        return text_regions("input", case["input"], top=16) | {
            "values: an empty delimiter": not delimiter,
            "values: a delimiter of several bytes": len(delimiter) > 1,
            "values: a delimiter that is not ASCII": not delimiter.isascii(),
        }


def _groups(case: Case) -> int | None:
    """None if RE2 refuses the pattern."""
    try:
        return int(compiled(case["pattern"]).groups)
    except ValueError:
        return None


def _has_faulty_rewrite(case: Case) -> bool:
    if (groups := _groups(case)) is None:
        return False
    escapes = re.findall(rb"\\(.?)", case["rewrite"], re.DOTALL)
    return not all(e == b"\\" or (e.isdigit() and int(e) <= groups) for e in escapes)


class _RegexReplace(Family):
    OWN_ATTRS = ("pattern", "rewrite")
    COPIES = True
    RULES = (_BAD_PATTERN,)
    QUIRKS = (
        Quirk(
            "faulty-rewrite",
            "TensorFlow does not check the rewrite. With a stray backslash or a missing group, "
            "it rewrites in part or not at all.",
            _has_faulty_rewrite,
            is_open=True,
        ),
        Quirk(
            "undecodable-pattern",
            "TensorFlow refuses a pattern that is not UTF-8, but cannot word the error.",
            lambda case: not is_utf8(case["pattern"]),
        ),
    )
    TYPICAL = _texts(9)
    LARGE = (_texts(1031, 3), _texts(2, 301))

    def valid(self, draw: Draw) -> Case:
        shape, (pattern, rewrite, pieces) = Lengths(draw).shape(), regexes.regex(draw)
        count = int(np.prod(shape))
        most = draw.pick("pieces", _PIECES[: -2 if count > 16 else None])
        attrs = {"pattern": pattern, "rewrite": rewrite, **self.attrs(draw)}
        return Case({"input": phrases(draw, count, pieces, most).reshape(shape)}, attrs)

    def breaking(self, rule: str, draw: Draw) -> Case:
        return self.valid(draw).having(pattern=draw.pick("fault", regexes.FAULTS).encode())

    def broken_rules(self, case: Case) -> Sequence[str]:
        return self.RULES if _groups(case) is None else ()

    def output_size(self, case: Case) -> int:
        return int(case["input"].size)

    def sweeps(self) -> Iterator[Pins]:
        plain = {**_texts(17), "terms": 1, "atom0": "a", "quantifier0": "", "group0": "({})"}
        plain |= {"flags": "", "start": "", "end": "", "empty pattern": False, "rewrite": r"<\0>"}
        plain |= {"replace_global": True, "content": "letters"}
        anchors = [*grid(start=regexes.STARTS[1:]), *grid(end=regexes.ENDS[1:])]
        varied = [
            *grid(atom0=list(regexes.ATOMS)),
            *grid(quantifier0=regexes.QUANTIFIERS[1:]),
            *({**pins, "pieces": 3, **shaped(67)} for pins in anchors),
            *grid(flags="(?i)", atom0=("a", "é", "k")),
            *grid(flags="(?m)", start="^"),
            *grid(flags="(?m)", end="$"),
            *grid(flags="(?s)", atom0="."),
            *grid(flags="(?U)", quantifier0="+"),
            *each_value(rewrite=regexes.REWRITES, replace_global=(True, False)),
            *grid(atom0="(?:(a)|(b))", rewrite=r"[\{n}]", group0=regexes.GROUPS),
            *grid(quantifier0=("", "*"), replace_global=False),
            *grid(atom0=(".", "(?:ab|)"), content=("emoji", "broken utf-8", "bytes")),
            {"empty pattern": True, "content": "scripts"},
            *({**shaped(*shape), "pieces": 3} for shape in [*of_every_rank(), (0,), (65,), (257,)]),
            _texts(70_003, 1),
            {**_texts(1, 70_003), "quantifier0": "{2,}", "start": "^", "flags": "(?m)"},
        ]
        yield from self.sweep({**plain, **pins} for pins in varied)

    def regions(self, case: Case) -> Regions:
        pattern, rewrite = case["pattern"], case["rewrite"]
        features = {
            f"pattern: {label} in pattern": bool(re.search(syntax, pattern))
            for label, syntax in _SYNTAX.items()
        }
        is_empty = _groups(case) is not None and bool(compiled(pattern).fullmatch(b""))
        return (
            text_regions("input", case["input"], top=16)
            | features
            | {
                "shape: rank 2 or more": case["input"].ndim > 1,
                "shape: a scalar input": case["input"].ndim == 0,
                "pattern: a pattern that matches the empty string": is_empty,
                "rewrite: a backslash in rewrite": b"\\" in rewrite,
                "rewrite: a dollar sign in rewrite": b"$" in rewrite,
            }
        )


_SYNTAX = {
    "a flag": rb"\(\?[imsU]\)",
    "an anchor": rb"(?<!\[)\^|\$|\\[bBAz]",
    "a dot": rb"(?<!\\)\.",
    "a class such as \\w": rb"\\[dDwWsS]",
    "a named class": rb"\\p|\[:",
    "a named group": rb"\(\?P<",
    "alternatives": rb"\|",
    "a lazy quantifier": rb"[+*?]\?",
    "non-ASCII text": rb"[\x80-\xff]|\\x\{",
}

OPS = [
    _RegexReplace("StaticRegexReplace").op(),
    NGrams("StringNGrams").op(),
    _Split("StringSplit").op(),
]
