"""The sweeps of the ops with a sliding window.

Pins name three spatial axes, and an op in 2D leaves those of the depth unused.
"""

import math
from collections.abc import Iterator

from kernelparity.generation.covering import each_pair, each_value
from kernelparity.generation.draw import Pins, grid
from kernelparity.generation.values import SPREADS
from kernelparity.ops.families.window_form import Form

AXES = ("depth", "height", "width")
Triple = tuple[int, int, int]
_CHANNELS = [
    (4, 8), (7, 33), (8, 4), (9, 65), (15, 16), (16, 15), (17, 129), (31, 9), (32, 64), (33, 7),
    (63, 32), (64, 31), (65, 63), (129, 17), (257, 5), (3, 257), (1, 9), (12, 1),
]  # fmt: skip
_POSITIONS = [(2, 8, 9), (1, 17, 16), (9, 7, 15), (1, 33, 31), (2, 3, 65), (1, 64, 4), (65, 2, 2)]
_POSITIONS += [(1, 2, 257), (1, 513, 2)]
# The (size, stride, dilation) of common networks, for which ports have kernels of their own.
_LAYERS = [(1, 1, 1), (1, 2, 1), (2, 1, 1), (2, 2, 1), (3, 1, 1), (3, 2, 1), (3, 3, 1), (4, 2, 1)]
_LAYERS += [(5, 1, 1), (5, 2, 1), (7, 2, 1), (3, 1, 2), (5, 1, 2)]


def _by_axis(**choices: Triple) -> Pins:
    return {
        f"{choice} {axis}": option
        for choice, options in choices.items()
        for axis, option in zip(AXES, options, strict=True)
    }


def sized(batch: int, positions: Triple, group_in: int, group_out: int) -> Pins:
    """The pins for those lengths of the output and of one group, with a plain window."""
    return {
        "batch": batch,
        **dict(zip(AXES, positions, strict=True)),
        "in": group_in,
        "out": group_out,
        "multiplier": group_out if min(group_in, group_out) <= 4 else 1 + group_out % 2,
        "elements": batch * math.prod(positions) * max(group_in, group_out),
        **_by_axis(filter=(2, 2, 3), stride=(1, 1, 1), dilation=(1, 1, 1)),
        **{"groups": 1, "variant": "plain", "signs": "both"},
    }


def square(size: int, stride: int = 1, dilation: int = 1) -> Pins:
    """On an input whose length is a multiple of the stride under SAME. No two pads are alike."""
    choices = {"filter": size, "stride": stride, "dilation": dilation, "spare": stride - 1}
    pins = _by_axis(**{choice: (option,) * 3 for choice, option in choices.items()})
    return {**pins, **_by_axis(before=(0, 1, 0), after=(0, 2, 3)), "filter depth": min(size, 3)}


def window_sweeps(form: Form, dtypes: list[str], variants: list[str]) -> Iterator[Pins]:
    yield from _lengths(form)
    yield from _windows(form)
    yield from _layers(form)
    typical = sized(2, (2, 3, 4), 4, 3)
    yield from ({**typical, "variant": variant} for variant in variants)
    if form.grouped:
        groups = each_pair(padding=form.paddings, groups=(2, 3), **{"in": (1, 2)})
        yield from ({**typical, **pins} for pins in groups)
        yield {**sized(1, (1, 4, 5), 8, 16), **square(1), "groups": 4}
        for pins in grid(padding=form.paddings[:2], groups=32):
            yield from ({**sized(1, (1, 8, 8), 1, 1), **square(3, s), **pins} for s in (1, 2))
    if "int32" in dtypes:
        lowest = grid(dtype="int32", special="lowest", spread=SPREADS[1:])
        yield from ({**typical, **pins} for pins in lowest)
    if form.pools_channels:
        runs = each_value(run=(2, 3, 17), **{"in": (1, 5, 33)})
        yield from ({**typical, "variant": "channel window", **pins} for pins in runs)
    if form.kind in ("pooling", "dilation"):
        # A maximum must not start from zero, or see the padding.
        yield from (
            {**typical, **square(3), "signs": "negative", "padding": p} for p in form.paddings
        )
        ties = each_value(order=("constant", "few", "runs"), padding=form.paddings)
        yield from ({**typical, **pins} for pins in ties)


def _lengths(form: Form) -> Iterator[Pins]:
    """Both sides of the block sizes on each axis, while the windows take turns."""
    shapes = [sized(1, (1, 2, 3), *channels) for channels in _CHANNELS]
    shapes += [sized(1, positions, 2, 3) for positions in _POSITIONS]
    shapes += [sized(batch, (1, 2, 2), 2, 2) for batch in (17, 257)]
    windows = [{}, square(1), square(2, 2), {}, square(3, 2)]
    for turn in each_value(shape=shapes, window=windows, padding=form.paddings):
        elements = 16 * turn["shape"]["elements"]
        yield {**turn["shape"], **turn["window"], "padding": turn["padding"], "elements": elements}
    empty: list[Pins] = [{"height": 0, "padding": b"SAME"}, {"width": 0, "padding": b"VALID"}]
    empty += [{"in": 0}] if form.kind != "convolution" else []
    empty += [{"out": 0, "multiplier": 0}] if form.kind in ("convolution", "depthwise") else []
    yield from ({**sized(2, (2, 2, 3), 2, 3), **pins} for pins in [{"batch": 0}, *empty])
    yield {**sized(1, (1, 1, 2), 1025, 2), "elements": 2**14}
    yield {**sized(1, (1, 1, 70_003), 1, 1), **_by_axis(filter=(1, 1, 3))}
    yield {**sized(2, (1, 33, 35), 17, 19), "filter depth": 1}
    # Only Conv2D's kernels are quick enough for a million results. The others get a quarter.
    largest = sized(1, (1, 517, 515), 2, 4) if form.grouped else sized(2, (1, 131, 133), 8, 8)
    yield {**largest, **_by_axis(filter=(1, 2, 2))}


def _windows(form: Form) -> Iterator[Pins]:
    """Every axis differs from the others, so that none can be taken for another."""
    pairs = each_pair(
        filter=[(1, 1, 1), (2, 3, 3), (3, 2, 4), (1, 5, 1)],
        stride=[(1, 1, 1), (2, 2, 2), (2, 1, 3), (1, 3, 2), (4, 10, 10)],
        dilation=[(1, 1, 1), (1, 2, 3), (1, 2, 1)] if form.dilated else [(1, 1, 1)],
        spare=[(0, 0, 0), (1, 1, 2), (3, 9, 7)],
        padding=form.paddings,
    )
    for pins in pairs:
        triples = {choice: option for choice, option in pins.items() if choice != "padding"}
        yield {**sized(2, (2, 3, 4), 2, 3), **_by_axis(**triples), "padding": pins["padding"]}
    # Windows over a whole image, and windows with more taps than 8 bits can count.
    for filter, channels in ((3, 7, 7), 33), ((1, 1, 301), 2), ((1, 64, 65), 1):
        pins = {**sized(min(channels, 2), (1, 1, 1), channels, 1), **_by_axis(filter=filter)}
        yield {**pins, "padding": b"VALID", "elements": 2**13}
    yield {**sized(1, (1, 3, 4), 2, 2), **_by_axis(filter=(1, 17, 18)), "padding": b"VALID"}
    yield {**sized(1, (2, 2, 3), 2, 2), **_by_axis(filter=(4, 7, 8)), "padding": b"SAME"}
    yield {**sized(1, (2, 2, 3), 2, 2), **square(1, 5), "padding": b"SAME"}


def _layers(form: Form) -> Iterator[Pins]:
    layers = [layer for layer in _LAYERS if form.dilated or layer[2] == 1]
    channels, positions = (32, (1, 8, 8)) if form.rank == 4 else (8, (2, 4, 4))
    for layer in layers:
        for padding in form.paddings[: 3 if layer[0] in (1, 3) else 2]:
            pins = {**square(*layer), "padding": padding, "elements": 2**14}
            # Ordinary values show a loss of precision, but would hide a lost term of a long sum.
            pins["values"] = "ordinary" if layer[0] <= 3 and padding != b"VALID" else "small"
            yield {**sized(1, positions, channels, channels), **pins}
    # The other parity of the input's lengths, in a batch of images that are not square.
    for size, stride in (1, 2), (2, 2), (3, 2):
        pins = {**square(size, stride), **_by_axis(spare=(0, 0, 0)), "elements": 2**13}
        yield from ({**sized(2, (2, 5, 6), 8, 12), **pins, "padding": p} for p in form.paddings[:2])
    for size, stride in (3, 1), (3, 2), (7, 2):
        pins = {**square(size, stride), "padding": b"SAME", "elements": 2**14}
        yield {**sized(1, positions, 3, 16), **pins}
