"""StringToHashBucketFast: FarmHash Fingerprint64 of each string, modulo `num_buckets`.

Hashes go wrong by length class, by byte value, in text conversion, and in 64-bit division.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from kernelparity.core.cases import VIEWS, Array, Case, is_utf8, string_array, string_lengths
from kernelparity.core.regions import Regions, Rows, ladder, shape_regions
from kernelparity.generation.draw import PLACES, Draw, Pins, grid
from kernelparity.generation.numbers import arranged
from kernelparity.generation.sizes import MILESTONES, PAST_SMALL_GROUPS, around, boundaries
from kernelparity.generation.strings import CONTENTS, near_duplicates, strings_of
from kernelparity.ops.record import Op

_CLASSES = {
    "0": (0, 0), "1 to 3": (1, 3), "4 to 7": (4, 7), "8 to 16": (8, 16),
    "17 to 32": (17, 32), "33 to 64": (33, 64), "65 or more": (65, 2**62),
}  # fmt: skip
_BUCKET_EDGES = [
    n for n in around([2**b for b in (1, 8, 16, 24, 31, 32, 33, 53, 62, 63)]) if n < 2**63
]
_BUCKET_BITS = (4, 10, 16, 20, 24, 27, 31, 32, 33, 40, 48, 53, 56, 62, 63)
_RARE = ("empty", "long", "high bytes", "nul at an end", "emoji")


def _valid(draw: Draw) -> Case:
    count = draw.size("elements")
    shape = draw.shape(count)
    strings = _strings(draw, count)
    rare = draw.pick("rare", ("none",) * 20 + _RARE)
    if rare != "none":
        content = rare if rare in CONTENTS else "letters"
        length = {"empty": 0, "long": 333}.get(rare, 11)
        draw.plant(strings, strings_of(draw.rng, content, [length])[0])
    return Case({"input": strings.reshape(shape)}, {"num_buckets": _buckets(draw)})


def _strings(draw: Draw, count: int) -> Array:
    content = draw.pick("content", ["bytes"] * 6 + ["letters"] * 6 + [*CONTENTS])
    length = draw.size("length", most=min(2**17 // (count + 1), 5000))
    lengths = draw.pick("lengths", ("equal", "equal", "up to", "mixed", "near-duplicates"))
    rng = draw.rng
    if lengths == "near-duplicates":
        return near_duplicates(rng, CONTENTS[content](rng, length), count)
    least, most = {"equal": (length, length), "up to": (0, length), "mixed": (0, 140)}[lengths]
    return arranged(
        draw, count, lambda n: strings_of(rng, content, rng.integers(least, most + 1, n).tolist())
    )


def _buckets(draw: Draw) -> int:
    """Few distinct values, since TensorFlow builds a kernel for each."""
    kind = draw.pick("buckets", ["usual"] * 4 + ["edge", "power of two", "any", "any"])
    if kind == "usual":
        buckets = draw.pick("usual", (1000, 10_000, 1_000_003, 2**31 - 1))
    elif kind == "edge":
        buckets = draw.pick("edge", _BUCKET_EDGES)
    elif kind == "power of two":
        buckets = 2 ** draw.pick("power", range(63))
    else:
        bits = draw.pick("bits", _BUCKET_BITS)
        buckets = int(draw.rng.integers(2 ** (bits - 1), 2**bits - 1, endpoint=True))
    most = int(np.iinfo(draw.capabilities.narrowed.get("output", "int64")).max)
    return buckets if buckets <= most else buckets % most + 1


def _invalid(draw: Draw) -> Case:
    buckets = draw.pick("num_buckets", (0, 0, -1, -1000, -(2**31), -(2**32) + 5, -(2**63)))
    return _valid(draw).having(num_buckets=buckets)


def _regions(case: Case) -> Regions:
    buckets, text = case["num_buckets"], sum(map(len, case["input"].flat))
    return shape_regions(case["input"], top=22) | {
        **{f"text: more than {2**b:,} bytes in all": text > 2**b for b in range(16, 25, 2)},
        "invalid: fewer than one bucket": buckets < 1,
        "invalid: a negative bucket count": buckets < 0,
        "buckets: one bucket": buckets == 1,
        "buckets: more than one bucket": buckets > 1,
        "buckets: a bucket count that is a power of two": buckets > 1 and buckets.bit_count() == 1,
        "buckets: a bucket count that is no power of two": buckets > 1 and buckets.bit_count() > 1,
        **{f"buckets: more than 2^{b} buckets": buckets > 2**b for b in (8, 16, 24, 32, 53, 62)},
        "buckets: at least 2^31 buckets": buckets >= 2**31,
    }


def _string_regions(column: Array) -> dict[str, Array]:
    strings, lengths = column.tolist(), string_lengths(column)
    beyond_ascii = ~np.fromiter(map(bytes.isascii, strings), bool, len(strings))
    broken = beyond_ascii.copy()
    broken[beyond_ascii] = [not is_utf8(string) for string in column[beyond_ascii].tolist()]
    regions = {
        f"length class: a string of {label} bytes": (low <= lengths) & (lengths <= high)
        for label, (low, high) in _CLASSES.items()
    }
    return regions | {
        **ladder("string length", "byte{s} in a string", lengths, top=22),
        "content: a string of whole 64-byte blocks": (lengths > 0) & (lengths % 64 == 0),
        "content: a byte above 127": beyond_ascii,
        "content: invalid UTF-8": broken,
        "content: UTF-8 beyond ASCII": beyond_ascii & ~broken,
        "content: a NUL byte": np.array([0 in string for string in strings], bool),
        "content: white space at an end": np.array([s.strip() != s for s in strings], bool),
        "content: a capital letter": np.array([s.lower() != s for s in strings], bool),
    }


def _simpler(case: Case) -> Iterator[Case]:
    """The same text in two strings, for a fault that needs bytes and not elements."""
    strings = case["input"].ravel().tolist()
    if len(strings) > 8:
        yield case.having(input=string_array([b"".join(strings[:-1]), strings[-1]]))


def _case(strings: list[bytes], buckets: int = 1000) -> Case:
    return Case({"input": string_array(strings)}, {"num_buckets": buckets})


_plain = partial(grid, content="bytes", buckets="usual", rare="none", order="shuffled")
_equal = partial(_plain, lengths="equal")
_short = partial(_plain, lengths="up to", length=12)


def _sweeps() -> Iterator[Pins]:
    yield from _equal(length=range(270), elements=2)
    yield from _equal(length=[n for n in boundaries() if n >= 270], elements=1)
    yield from _equal(length=2**22 + 129, elements=1)
    yield from _equal(content=list(CONTENTS), length=(1, 3, 6, 12, 24, 48, 150, 1100), elements=6)
    alike = partial(_plain, lengths="near-duplicates", content=("ascii", "bytes"))
    yield from alike(length=(5, 40, 300, 5000), elements=12)
    yield from _short(buckets="edge", edge=_BUCKET_EDGES, elements=300)
    yield from _short(buckets="power of two", power=range(1, 63, 3), elements=9)
    yield from _short(buckets="any", bits=_BUCKET_BITS, elements=4000)
    # A port's path for large inputs may mishandle the values that its usual one gets right.
    yield from _short(buckets="any", bits=(31, 33, 56, 63), elements=70_003, content="bytes")
    yield from _short(elements=70_003, rare=_RARE, position="deep", content="letters")
    yield from _short(elements=boundaries())
    yield from _equal(elements=1030, length=[2**bits for bits in range(3, 11)])
    yield from _plain(elements=MILESTONES[:-1], lengths="mixed")
    yield from _short(elements=5003, rare=_RARE, position=PLACES, content="letters")
    yield from _short(rank=range(9), elements=(0, 1, 24, 1260))
    yield from _short(rank=(1, 2, 3), elements=(24, 360), layout=VIEWS)
    yield from _equal(elements=2**12 + 3, length=4099)  # past 2^24 bytes in all
    yield from _equal(elements=PAST_SMALL_GROUPS, rank=1, length=1)


OP = Op(
    name="StringToHashBucketFast",
    inputs={"input": ["string"]},
    attrs={"num_buckets": int},
    outputs=["output"],
    valid=_valid,
    invalid=_invalid,
    edge_cases=[
        *(_case([b"a" * length]) for length in around([1, 4, 8, 17, 33, 65, 128])),
        *(_case([text]) for text in (b"\0", b"a\0", b"a\0b", b"\xff", b" a", b"A", b"\xc3\xa9")),
        *(_case([text]) for text in (b"0", b"1", b"007", b"-1", b"1.0", b"nan", b"null", b"None")),
        _case([bytes([byte]) for byte in range(256)]),
        *(_case(strings, buckets) for strings in ([], [b"a"]) for buckets in (1, 0, -1)),
    ],
    sweeps=list(_sweeps()),
    invalid_sweeps=[*grid(elements=(0, 1, 300), num_buckets=(0, -1, -(2**63)))],
    deep_sweeps=[
        *_short(elements=2**24 + 1027, rank=1),
        *_equal(elements=2**20, length=300),
        *_equal(elements=1, length=2**24 + 65),
    ],
    output_size=lambda case: case.elements,
    regions=_regions,
    rows=Rows(lambda case: [case["input"].ravel()], _string_regions),
    simpler=_simpler,
)
