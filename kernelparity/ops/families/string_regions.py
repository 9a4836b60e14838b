"""The regions of a tensor of strings, for the ops that look inside them."""

from kernelparity.core.cases import Array
from kernelparity.core.regions import Regions, ladder


def text_regions(name: str, strings: Array, top: int, top_length: int = 16) -> Regions:
    distinct = set(strings.ravel().tolist())
    text = b" ".join(distinct)
    return (
        ladder("elements", "element{s}", strings.size, top)
        | ladder("length", "byte{s} in one string", max(map(len, distinct), default=0), top_length)
        | {
            "shape: no elements": strings.size == 0,
            f"values: a NUL in {name}": b"\0" in text,
            f"values: a newline in {name}": b"\n" in text,
            f"values: a byte past ASCII in {name}": not text.isascii(),
        }
    )
