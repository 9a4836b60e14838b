"""JSON as people type it: NaN and infinity in any spelling, and no number silently changed."""

import json
import math
import re
from collections import Counter
from typing import Any

# A string, which stays as it is (closed or not, so that the scan is linear), or a non-finite word.
_WORDS = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?|([+-]?)\b(nan|inf(?:inity)?)\b', re.IGNORECASE)


def parse_json(data: bytes) -> Any:
    """Raises ValueError."""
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
