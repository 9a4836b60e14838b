"""StringNGrams, of the strings family: the runs of tokens in each padded row, joined."""

from collections.abc import Iterator, Sequence

import numpy as np

from kernelparity.core.cases import Case
from kernelparity.core.regions import Regions, ladder
from kernelparity.generation.covering import each_pair, each_value
from kernelparity.generation.draw import Draw, Pins
from kernelparity.generation.ragged import ROW_STYLES, row_lengths, splits_from
from kernelparity.generation.shapes import Lengths, stretched
from kernelparity.generation.strings import CONTENTS, phrases
from kernelparity.ops.families.family import Family
from kernelparity.ops.families.index_rules import SIDES, falls, row_length_regions
from kernelparity.ops.families.string_regions import text_regions
from kernelparity.ops.record import Quirk

_NO_VECTOR, _BAD_WIDTH = "an input that is no vector", "a width below 1"
_UNSORTED, _UNCOVERED = "splits out of order", "splits that miss an end of data"
_ENDLESS = "whole rows with a negative pad_width"
_PRESERVE = "preserve_short_sequences"
_WIDTHS = ((1,), *[(2,), (3,), (1, 2)] * 2, (3, 1, 2), (2, 2), (5,), (2, 9), (17,), ())
_PAD_WIDTHS = (0, 0, -1, -1, 1, 1, 2, 3, 20, -2)
# The separator, the left pad and the right pad.
_JOINERS = (
    *[(" ", "<", ">")] * 3,
    ("", "L", "R"),
    ("|", "", ""),
    ("--", "<s>", ""),
    (", ", "", "</s>"),
    ("é", "日本", "😀"),
    ("\0", "$&", "\\1"),
)


def _sized(height: int, longest: int) -> Pins:
    return {"height": height, "longest": longest, "lengths": "any", "elements": height * longest}


class NGrams(Family):
    OWN_ATTRS = ("separator", "ngram_widths", "left_pad", "right_pad", "pad_width")
    COPIES = True
    RULES = (_BAD_WIDTH, _UNSORTED, _UNCOVERED, _NO_VECTOR, _ENDLESS)
    QUIRKS = (
        Quirk(
            "empty-splits",
            "Given no splits at all, TensorFlow returns as many empty strings as there are tokens.",
            lambda case: case["data_splits"].shape == (0,),
        ),
    )
    TYPICAL = _sized(5, 6)
    LARGE = (_sized(259, 5), _sized(3, 301))

    def valid(self, draw: Draw) -> Case:
        return self._case(draw, Lengths(draw))

    def _case(self, draw: Draw, lengths: Lengths) -> Case:
        longest = lengths.pick("longest", (1, 0, *[*range(2, 9)] * 4, *SIDES[2:]))
        rows = row_lengths(draw, lengths.pick("height"), longest)
        splits = splits_from(rows, self.dtype(draw, "data_splits"))
        joiners = [joiner.encode() for joiner in draw.pick("joiners", _JOINERS)]
        pieces = [b"a", b"b", b"cd", joiners[0]]
        data = phrases(draw, int(splits[-1]), pieces, draw.pick("pieces", (2, 3, 3, 5)))
        widths, pad_width = list(draw.pick("widths", _WIDTHS)), draw.pick("pad_width", _PAD_WIDTHS)
        attrs = dict(zip(("separator", "left_pad", "right_pad"), joiners, strict=True))
        pad_width = pad_width if widths else abs(pad_width)
        numbers = {"ngram_widths": widths, "pad_width": pad_width}
        return Case({"data": data, "data_splits": splits}, {**attrs, **numbers, **self.attrs(draw)})

    def breaking(self, rule: str, draw: Draw) -> Case:
        case = self._case(draw, Lengths(draw, least=1))
        splits = case["data_splits"]
        if rule == _BAD_WIDTH:
            return case.having(ngram_widths=[*case["ngram_widths"], draw.pick("width", (0, -1))])
        if rule == _ENDLESS:
            return case.having(ngram_widths=[], pad_width=-1, **{_PRESERVE: True})
        if rule == _UNSORTED:
            return case.having(data_splits=np.concatenate([splits, splits]))
        if rule == _NO_VECTOR:
            name = draw.pick("misshapen", self.names)
            return case.having(**{name: case[name][None]})
        at, step = draw.pick("missed end", ((-1, 1), (0, -1), (-1, -1), (0, 1)))
        splits[splits == splits[at]] += step
        return case

    def broken_rules(self, case: Case) -> Sequence[str]:
        data, splits, widths = case["data"], case["data_splits"], case["ngram_widths"]
        if min(widths, default=1) < 1:
            return [_BAD_WIDTH]
        if (data.ndim, splits.ndim) != (1, 1):
            return [_NO_VECTOR]
        if falls(splits):
            return [_UNSORTED]
        if not splits.size or splits[0] != 0 or splits[-1] != len(data):
            return [_UNCOVERED]
        is_endless = data.size and case[_PRESERVE] and case["pad_width"] < 0 and not widths
        return [_ENDLESS] if is_endless else []

    def output_size(self, case: Case) -> int:
        """It counts the tokens in each n-gram, since wide ones are long."""
        tokens, rows, pad_width = case["data"].size, case["data_splits"].size, case["pad_width"]
        widths = [max(width, 1) for width in case["ngram_widths"]]
        preserved = tokens + 2 * rows * max(pad_width, 0)
        return int(rows + preserved + sum((tokens + rows * width) * width for width in widths))

    def sweeps(self) -> Iterator[Pins]:
        # Rows of every length up to 7, so that each width meets rows just too short for it.
        widths = [(1,), (2,), (3,), (3, 1, 2), (5, 5), (9,), ()]
        pairs = each_pair(widths=widths, pad_width=(0, -1, 1, 2, 20), **{_PRESERVE: (False, True)})
        yield from self.sweep(({**_sized(8, 7), **pins} for pins in pairs), lengths="rising")
        short = [{**_sized(8, 7), "lengths": "rising", "widths": (9,), _PRESERVE: True}]
        yield from self.sweep(short, pad_width=(0, 1, 2), joiners=_JOINERS[3:5])
        sizes = [*stretched((3, 4), SIDES), (4099, 2), (1, 4099)]
        turns = each_value(size=sizes, widths=[(2,), (1, 3), (3,)], pad_width=(0, -1))
        yield from self.sweep({**_sized(*turn["size"]), **turn} for turn in turns)
        turns = each_value(content=list(CONTENTS), joiners=_JOINERS[2:], lengths=ROW_STYLES)
        yield from self.sweep(({**self.TYPICAL, **t} for t in turns), widths=[(3,)], pad_width=-1)
        yield from self.sweep([_sized(3, 67)], widths=[(17,), (65,)], pad_width=(0, -2))
        yield from self.sweep([self.TYPICAL], pieces=301, widths=[(2,)])
        yield from self.sweep([_sized(1, 70_003)], widths=[(2,)])

    def regions(self, case: Case) -> Regions:
        lengths, widths = np.diff(case["data_splits"].ravel()), case["ngram_widths"]
        joiners = {
            f"attributes: an empty {name}": not case[name]
            for name in ("separator", "left_pad", "right_pad")
        }
        return (
            text_regions("data", case["data"], top=16, top_length=8)
            | row_length_regions(lengths)
            | ladder("rows", "row{s}", len(lengths), 12)
            | joiners
            | {
                "attributes: several ngram_widths": len(widths) > 1,
                "attributes: no ngram_widths": not widths,
                "attributes: a pad_width past a width": case["pad_width"] >= min(widths, default=1),
                "shape: a row shorter than a width": bool((lengths < max(widths, default=0)).any()),
            }
        )
