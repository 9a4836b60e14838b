"""Changing the text of a known-findings file. The owner's comments and layout are kept."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec
import tomlkit

from kernelparity.formats.known_text import FORMAT, Entry, Passage

OPENING = f"""\
# Faults that `kernelparity check --known` waives. An entry waives its fault in the regions under
# `when`, for as long as its case still fails. `records` says how each case there came out, so that
# a second fault cannot hide behind it.
format = {FORMAT}
"""
_COMMENT_OR_BLANK = re.compile(r"\s*(#|$)")
_FORMAT_LINE = re.compile(r"""^([ \t]*["']?format["']?[ \t]*=[ \t]*)\d+""", re.MULTILINE)


def with_entry(text: str, entry: Entry) -> str:
    document: Any = tomlkit.parse("[[finding]]\n")
    _set_keys(document["finding"][0], msgspec.structs.asdict(entry))
    return f"{text.rstrip()}\n\n{tomlkit.dumps(document)}".lstrip()


def with_keys(text: str, passage: Passage, keys: Mapping[str, Any]) -> str:
    """With some keys of an entry set, or removed where their value is empty."""
    end = _end_of_keys(passage)
    document: Any = tomlkit.parse(text[passage.start : end].rstrip("\n") + "\n")
    _set_keys(document["finding"][0], keys)
    return text[: passage.start] + tomlkit.dumps(document) + text[end:]


def without_entry(text: str, passage: Passage) -> str:
    """The comment right above the entry goes with it. The comments after it are another's."""
    before = text[: passage.start].split("\n")[:-1]
    while before and before[-1].lstrip().startswith("#") and "" in before:
        before.pop()
    after = text[_end_of_keys(passage) :]
    return "\n\n".join(filter(None, ["\n".join(before).rstrip(), after.strip()])) + "\n"


def in_newest_format(text: str) -> str:
    return _FORMAT_LINE.sub(rf"\g<1>{FORMAT}", text, count=1)


def _end_of_keys(passage: Passage) -> int:
    lines = passage.text[passage.start : passage.end].splitlines(keepends=True)
    while _COMMENT_OR_BLANK.match(lines[-1]):
        lines.pop()
    return passage.start + sum(map(len, lines))


def _set_keys(table: Any, keys: Mapping[str, Any]) -> None:
    for key, value in keys.items():
        if not value:
            table.pop(key, None)
        elif key == "case":
            for name, argument in value.items():
                table.append(tomlkit.key([key, name]), _on_one_line(argument))
        elif key in ("when", "earlier", "records"):
            table[key] = _on_one_line(value).multiline(True)
        else:
            table[key] = value


def _on_one_line(value: Any) -> Any:
    """Inside an array, tomlkit writes tables inline."""
    array = tomlkit.array()
    array.append(value)
    return array.item(0)
