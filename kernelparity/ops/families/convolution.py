"""Convolutions of a (batch, height, width, channels) input with a (height, width, in, out) filter.

The generator picks the output's height and width, and makes the input as long as they need.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Unpack

import numpy as np

from kernelparity.comparison.accumulation import accumulated
from kernelparity.core.cases import Case
from kernelparity.core.regions import Regions, ladder
from kernelparity.core.windows import Window
from kernelparity.generation.draw import Draw, Pins
from kernelparity.generation.shapes import BLOCK_SIDES, Lengths, stretched
from kernelparity.generation.values import TAME
from kernelparity.ops.families.family import Family, Row, along, halves, with_rank
from kernelparity.ops.record import Op, Quirk

_AXES = ("height", "width")
_PADDINGS = (b"VALID", b"SAME", b"EXPLICIT")
# A case multiplies some ten lengths, so each is shorter than in other families.
_TINY = (*[1] * 36, 0, *[2] * 24, *[3] * 10, 4, 4, 5, 7, 8, 9, 16, 17, 33)
# Hypothesis favours the first and the last option, so the rare one stands between them.
_FORMATS = (*["NHWC"] * 50, "NCHW", *["NHWC"] * 50)
_RANK = "an input that is not of rank 4"
_STEPS = "strides or dilations that are not four positive integers"
_PADS = "malformed padding"
_FORMAT = "an unknown data_format"
_TOO_WIDE = "a filter that does not fit the input"
_GROUPS = "channels that do not form groups"
_EMPTY_FILTER = "an empty window"


def _shapes(case: Case) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Of the input, with its channels last, and of the filter."""
    input, filter = (tensor.shape for tensor in (case["input"], case["filter"]))
    if case["data_format"] == b"NCHW":
        input = (*input[:1], *input[2:], *input[1:2])
    return input, filter


def _spatial(case: Case, members: list[int], each: int = 1) -> list[int]:
    first = 2 if case["data_format"] == b"NCHW" else 1
    return members[first * each : (first + 2) * each]


def _malformed(case: Case) -> list[str]:
    """The broken rules that leave a case without windows."""
    pads, steps = case["explicit_paddings"], (case["strides"], case["dilations"])
    broken = {
        _RANK: (case["input"].ndim, case["filter"].ndim) != (4, 4),
        _STEPS: any(len(members) != 4 or min(members) < 1 for members in steps),
        _FORMAT: case["data_format"] not in (b"NHWC", b"NCHW"),
        _PADS: case["padding"] not in _PADDINGS
        or len(pads) != 8 * (case["padding"] == b"EXPLICIT")
        or min(pads, default=0) < 0
        or sum(pads) != sum(_spatial(case, pads, 2)),
    }
    return [rule for rule, held in broken.items() if held]


def _windows(case: Case) -> list[Window]:
    """One for the height and one for the width, or none if the case is malformed."""
    if _malformed(case):
        return []
    input, filter = _shapes(case)
    steps = _spatial(case, case["strides"]), _spatial(case, case["dilations"])
    pads = _spatial(case, case["explicit_paddings"], 2) or [0] * 4
    windows = list(map(Window, input[1:3], filter, *steps, pads[::2], pads[1::2]))
    return [window.padded_same() for window in windows] if case["padding"] == b"SAME" else windows


def _broken_rules(case: Case) -> list[str]:
    if not (windows := _windows(case)):
        return _malformed(case)
    (*_, channels), (*taps, group_in, out) = _shapes(case)
    groups = channels // group_in if group_in else 0
    broken = {
        _TOO_WIDE: any(window.positions < 0 for window in windows),
        _GROUPS: not groups or channels % group_in or out % groups,
        _EMPTY_FILTER: 0 in taps,
    }
    return [rule for rule, held in broken.items() if held]


def _terms(case: Case) -> int:
    """How many products go into each result."""
    return math.prod(case["filter"].shape[:-1])


def _output_size(case: Case) -> int:
    if not (windows := _windows(case)):
        return 0
    positions = math.prod(max(window.positions, 0) for window in windows)
    return int(len(case["input"]) * positions * case["filter"].shape[-1])


def _skips_checks(case: Case) -> bool:
    broken = set(_broken_rules(case))
    is_refused = bool(broken) or case["data_format"] == b"NCHW"
    is_empty = not (_output_size(case) and case["input"].size)
    return is_refused and broken <= {_GROUPS, _EMPTY_FILTER} and is_empty


def _rounds_towards_zero(case: Case) -> bool:
    return any(-2 * window.stride < window.slack < -window.stride for window in _windows(case))


def _multiplies_padding(case: Case) -> bool:
    padded = any(window.before or window.after for window in _windows(case))
    return padded and not np.isfinite(case["filter"]).all()


def _sized(batch: int, height: int, width: int, group_in: int, group_out: int) -> Pins:
    """The pins for those lengths of the output and of one group, with a plain 2 by 3 filter."""
    pins = {"batch": batch, "height": height, "width": width, "in": group_in, "out": group_out}
    pins |= {"elements": batch * height * width * max(group_in, group_out), "groups": 1}
    return {
        **pins,
        **_window_pins(filter=(2, 3), stride=(1, 1), dilation=(1, 1)),
        "data_format": "NHWC",
    }


def _window_pins(**choices: tuple[int, int]) -> Pins:
    return {
        f"{choice} {axis}": option
        for choice, options in choices.items()
        for axis, option in zip(_AXES, options, strict=True)
    }


def _layer(filter: int, stride: int, dilation: int) -> Pins:
    """A square window, on an input whose length is a multiple of the stride under SAME."""
    square = {"filter": filter, "stride": stride, "dilation": dilation, "spare": stride - 1}
    return _window_pins(**{choice: (option, option) for choice, option in square.items()})


class _Convolution(Family):
    INPUTS = ("input", "filter")
    OWN_ATTRS = ("strides", "padding", "explicit_paddings", "data_format", "dilations")
    STYLES = TAME
    RULES = (_RANK, _STEPS, _PADS, _FORMAT, _TOO_WIDE, _GROUPS, _EMPTY_FILTER)
    QUIRKS = (
        Quirk(
            "unchecked-when-empty",
            "Where the input or the output is empty, TensorFlow skips some of its checks of the "
            "filter's shape and of the data format.",
            _skips_checks,
        ),
        Quirk(
            "truncated-length",
            "TensorFlow rounds the output's length towards zero, so it takes a length between -1 "
            "and 0 as empty where rounding down would reject the filter.",
            _rounds_towards_zero,
        ),
        Quirk(
            "padding-times-infinity",
            "TensorFlow multiplies the padding's zeros by the filter, so an infinite or NaN weight "
            "gives NaN where a kernel that skips the padding gives a number.",
            _multiplies_padding,
        ),
    )
    TYPICAL: ClassVar[Pins] = {**_sized(2, 3, 4, 2, 3), "padding": b"VALID"}
    LARGE = ({**_sized(2, 9, 10, 17, 33), **_layer(filter=3, stride=1, dilation=1)},)

    def valid(self, draw: Draw) -> Case:
        case = self._case(draw, Lengths(draw))
        # TensorFlow's CPU has no kernel for NCHW, so such a case is only counted.
        if draw.pick("data_format", _FORMATS) == "NHWC":
            return case
        pads = case["explicit_paddings"]
        return case.having(
            input=np.moveaxis(case["input"], 3, 1).copy(),
            data_format=b"NCHW",
            explicit_paddings=pads[-2:] + pads[:-2],
            **{name: [1, *case[name][:3]] for name in ("strides", "dilations")},
        )

    def _case(self, draw: Draw, lengths: Lengths) -> Case:
        padding = draw.pick("padding", _PADDINGS)
        height, width = (_window(draw, axis, lengths.pick(axis, _TINY), padding) for axis in _AXES)
        groups = lengths.pick("groups", [*[1] * 7, 2, 2, 3, 4])
        # A filter without input channels is invalid.
        group_in, group_out = max(lengths.pick("in", _TINY), 1), lengths.pick("out", _TINY)
        batch = lengths.pick("batch", [*[1] * 40, 0, *[2] * 15, 3, 3, 3, 5, 9])
        pads = [0, 0, height.before, height.after, width.before, width.after, 0, 0]
        attrs = {
            "strides": [1, height.stride, width.stride, 1],
            "padding": padding,
            "explicit_paddings": pads if padding == b"EXPLICIT" else [],
            "data_format": b"NHWC",
            "dilations": [1, height.dilation, width.dilation, 1],
        }
        input = batch, height.length, width.length, groups * group_in
        filter = height.size, width.size, group_in, groups * group_out
        return Case(self.tensors(draw, input, filter), attrs | self.attrs(draw))

    def breaking(self, rule: str, draw: Draw) -> Case:
        case = self._case(draw, Lengths(draw, least=1))
        ways = _ways_to_break(case, rule)
        return case.having(**ways[draw.pick("way", range(len(ways))) % len(ways)])

    def broken_rules(self, case: Case) -> Sequence[str]:
        return _broken_rules(case)

    def output_size(self, case: Case) -> int:
        return _output_size(case)

    def sweeps(self) -> Iterator[Pins]:
        sizes = [*stretched((1, 2, 3, 2, 3), [0, *BLOCK_SIDES[:12], 129, 257])]
        sizes += [
            (1, 1, 1, 1025, 2),
            (1, 1, 70_003, 1, 1),
            (2, 33, 35, 17, 19),
            (1, 517, 515, 2, 4),
        ]
        yield from self.sweep(_sized(*lengths) for lengths in sizes)
        yield from self.sweep([_sized(1, 3, 3, 50, 2)], dtype=self.inputs["input"])
        typical = _sized(2, 3, 4, 2, 3)
        yield from self.sweep([typical], padding=_PADDINGS, groups=(2, 3), **{"in": (1, 2)})
        windows = [
            {**typical, **_window_pins(filter=filter, stride=stride, dilation=dilation)}
            for filter in [(1, 1), (3, 3), (2, 4)]
            for stride in [(1, 1), (2, 2), (1, 3), (10, 10)]
            for dilation in [(1, 1), (2, 3)]
        ]
        yield from self.sweep(windows, padding=_PADDINGS)
        # The layers of common networks, for which ports have kernels of their own.
        layers = [
            {**_sized(1, 8, 8, *channels), **_layer(filter, stride, dilation), "elements": 2**14}
            for channels in [(3, 16), (32, 32)]
            for filter in (1, 3, 5, 7)
            for stride, dilation in [(1, 1), (2, 1), (1, 2)]
        ]
        yield from self.sweep(layers, padding=_PADDINGS[:2], values="ordinary")
        depthwise = [{**_sized(1, 8, 8, 1, 1), **_layer(3, s, 1), "groups": 32} for s in (1, 2)]
        yield from self.sweep(depthwise, padding=_PADDINGS[:2], values="ordinary")
        yield from self.sweep([typical], data_format="NCHW")

    def regions(self, case: Case) -> Regions:
        windows, results = _windows(case), _output_size(case)
        (batch, *_, channels), (*_, group_in, out) = _shapes(case) if windows else ((0, 0),) * 2
        height, width = windows or [Window(0, 1)] * 2
        held = {
            "several groups": 0 < group_in < channels,
            "a filter of 1 by 1": height.size == width.size == 1,
            "a filter that is not square": height.size != width.size,
            "a filter of even length": any(w.size % 2 == 0 for w in windows),
            "unequal strides": height.stride != width.stride,
            "unequal dilations": height.dilation != width.dilation,
            "a stride past the window": any(w.stride > w.span for w in windows),
            "input left over": any(w.slack % w.stride for w in windows),
            "some padding": any(w.before or w.after for w in windows),
            "uneven padding": any(w.before != w.after for w in windows),
            "padding past the window": any(max(w.before, w.after) >= w.span for w in windows),
        }
        return (
            {f"window: {label}": holds for label, holds in held.items()}
            | {"shape: no elements": not results, "shape: some elements": results > 0}
            | ladder("batch", "image{s}", batch, 8)
            | ladder("rows", "row{s}", height.length, 9)
            | ladder("columns", "column{s}", width.length, 16)
            | ladder("input channels", "input channel{s}", channels, 10)
            | ladder("output channels", "output channel{s}", out, 8)
            | ladder("terms", "term{s} in each result", _terms(case), 12)
            | ladder("results", "result{s}", results, 20)
        )

    def simpler(self, case: Case) -> Iterator[Case]:
        if case["data_format"] == b"NHWC":
            smaller = (case.having(**changes) for changes in _ways_to_simplify(case))
            yield from (other for other in smaller if not _broken_rules(other))


def _window(draw: Draw, axis: str, positions: int, padding: bytes) -> Window:
    """A window with that many positions. Its padding is set only if that is explicit."""
    size = draw.pick(f"filter {axis}", [*[1] * 5, *[2] * 5, 3, 3, 3, 3, 4, 5, 7])
    stride = draw.pick(f"stride {axis}", [*[1] * 9, 2, 2, 2, 2, 3, 3, 4, 10])
    window = Window(0, size, stride, draw.pick(f"dilation {axis}", [*[1] * 9, 2, 2, 3]))
    if padding == b"EXPLICIT":
        before, after = (draw.pick(f"{end} {axis}", [0, 1, 1, 2, 3]) for end in ("before", "after"))
        window = window._replace(before=before, after=after)
    # The length at which the window just fails to fit. Each stride more adds a position.
    short = 0 if padding == b"SAME" else max(-window.slack - 1, 0)
    spare = draw.pick(f"spare {axis}", range(stride)) % stride
    return window._replace(length=short + max((positions - 1) * stride + spare + 1, 0))


def _ways_to_break(case: Case, rule: str) -> list[dict[str, Any]]:
    """Changes to a valid case that has no empty axis."""
    input, filter, steps = case["input"], case["filter"], ("strides", "dilations")
    unpadded = {"padding": b"VALID", "explicit_paddings": []}
    if rule == _RANK:
        return [{name: with_rank(case[name], rank)} for name in case.inputs for rank in (3, 5)]
    if rule == _STEPS:
        return [{name: wrong} for name in steps for wrong in ([1, 1], [1, 0, 1, 1], [1, 1, -1, 1])]
    if rule == _PADS:
        wrong: Sequence[list[int]] = (
            [],
            [1] * 4,
            [0, 0, -1, 1, 0, 0, 0, 0],
            [1, 0, 0, 0, 0, 0, 0, 0],
        )
        ways = [{"padding": b"EXPLICIT", "explicit_paddings": pads} for pads in wrong]
        return [*ways, {**unpadded, "explicit_paddings": [0] * 8}, {**unpadded, "padding": b"FULL"}]
    if rule == _FORMAT:
        return [{"data_format": b"HWNC"}]
    if rule == _TOO_WIDE:
        tall = np.resize(filter, (input.shape[1] + 2, 1, *filter.shape[2:]))
        wide = np.resize(filter, (1, input.shape[2] + 2, *filter.shape[2:]))
        return [{**unpadded, "strides": [1] * 4, "filter": wrong} for wrong in (tall, wide)]
    if rule == _GROUPS:
        return [
            {
                "input": np.resize(input, (*input.shape[:3], channels)),
                "filter": np.resize(filter, (*filter.shape[:2], group_in, out)),
            }
            for channels, group_in, out in [(3, 2, 2), (1, 2, 1), (2, 1, 3)]
        ]
    return [{**unpadded, "padding": b"SAME", "filter": along(filter, a, slice(0))} for a in (0, 1)]


def _ways_to_simplify(case: Case) -> Iterator[dict[str, Any]]:
    """Some leave a filter that does not fit."""
    input, filter = case["input"], case["filter"]
    group_in, out = filter.shape[2:]
    groups = input.shape[3] // group_in
    if groups > 1:
        yield {"input": input[..., :group_in], "filter": filter[..., : out // groups]}
        yield {"input": input[..., -group_in:], "filter": filter[..., -out // groups :]}
    # The same channels are kept in every group.
    ins = np.arange(groups * group_in).reshape(groups, -1)
    outs = np.arange(out).reshape(groups, -1)
    for half in halves(group_in):
        yield {"input": input[..., ins[:, half].ravel()], "filter": filter[:, :, half]}
    yield from ({"filter": filter[..., outs[:, half].ravel()]} for half in halves(out // groups))
    yield from ({"input": input[half]} for half in halves(len(input)))
    if case["padding"] != b"VALID":
        yield {"padding": b"VALID", "explicit_paddings": []}
    for name, plain in ("strides", 1), ("dilations", 1), ("explicit_paddings", 0):
        for index, member in enumerate(members := case[name]):
            for lower in dict.fromkeys([plain, member - 1] if member > plain else []):
                yield {name: [*members[:index], lower, *members[index + 1 :]]}
    for axis, window in enumerate(_windows(case)):
        yield from ({"filter": along(filter, axis, half)} for half in halves(window.size))
        ends = [slice(-1), slice(1, None)] if window.length > 1 else []
        yield from ({"input": along(input, axis + 1, c)} for c in halves(window.length) + ends)


def convolution(name: str, **row: Unpack[Row]) -> Op:
    """An op with the arguments and the shapes of Conv2D."""
    return _Convolution(name, **row).op()


OPS = [
    convolution("Conv2D", tolerance=accumulated(_terms)),
]
