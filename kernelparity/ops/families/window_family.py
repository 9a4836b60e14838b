"""The generator and the regions of every op with a sliding window, in any number of spatial axes.

The generator picks the lengths of the forward output, and makes the input as long as they need.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar, Unpack

import numpy as np

from kernelparity.core.cases import Array, Case
from kernelparity.core.errors import CannotRun
from kernelparity.core.regions import Regions
from kernelparity.core.windows import Window
from kernelparity.generation.draw import Draw, Pins
from kernelparity.generation.shapes import Lengths, Shape
from kernelparity.generation.values import TAME
from kernelparity.ops.families.family import Family, Row
from kernelparity.ops.families.window_changes import (
    checked_rules,
    smaller_cases,
    ways_to_break,
    with_output,
)
from kernelparity.ops.families.window_form import (
    SIZES,
    Form,
    blank,
    output_channels,
)
from kernelparity.ops.families.window_limits import (
    TRUNCATED_LENGTH,
    UNCHECKED,
    WindowQuirk,
    lacking,
)
from kernelparity.ops.families.window_regions import results, window_regions
from kernelparity.ops.families.window_sweeps import AXES, sized, square, window_sweeps

# A case multiplies some ten lengths, so each is shorter than in other families.
_TINY = (*[1] * 50, 0, *[2] * 40, *[3] * 20, *[4, 4, 5, 7, 8, 9, 16, 17, 33] * 2)
_SIZES = (*[1] * 5, *[2] * 5, 3, 3, 3, 3, 4, 5, 7)
_STRIDES = (*[1] * 9, 2, 2, 2, 2, 3, 3, 4, 10)
# Past this many elements, an axis of a drawn case gets no long window or stride.
_ROOM = 2**13


class Windowed(Family):
    # A product overflows or underflows in most unusual styles, so those are rarer still.
    STYLES = (*TAME, *["small", "ordinary", "fractions"] * 8)
    PARAMETERS = SIZES
    TYPICAL: ClassVar[Pins] = {**sized(2, (2, 3, 4), 2, 3), "padding": b"VALID"}
    LARGE = ({**sized(2, (1, 9, 10), 17, 33), **square(3), "filter depth": 2},)

    def __init__(self, form: Form, quirks: Sequence[WindowQuirk], /, **row: Unpack[Row]) -> None:
        if not form.fits:
            raise CannotRun(f"{form.name} has other arguments, so it does not fit this family")
        self.form, self._rules = form, {form.worded(rule): rule for rule in checked_rules(form)}
        quirks = [TRUNCATED_LENGTH, *[UNCHECKED] * bool(form.unchecked), *quirks]
        own = (
            "strides",
            "padding",
            "explicit_paddings",
            "data_format",
            "dilations",
            "rates",
            "ksize",
        )
        # Other families have the same for all their ops.
        self.OWN_ATTRS = [name for name in own if name in form.names.values()]  # type: ignore[misc]
        self.RULES = list(self._rules)  # type: ignore[misc]
        self.QUIRKS = [quirk(form) for quirk in quirks]  # type: ignore[misc]
        super().__init__(form.name, **row)
        # Calls that the CPU lacks a kernel for are only counted, so they are rare.
        lacked = {
            "channels first": len(form.formats) > 1,
            "dilated": "dilations" in form.names and not form.dilated,
        }
        unjudged = {
            f"attributes: data_format {form.formats[-1].decode()}": lacked["channels first"]
            and form.name != "Conv2D",  # whose regions' names are fixed
            "attributes: dilations above 1": lacked["dilated"],
        }
        self.UNJUDGED_REGIONS = [name for name, held in unjudged.items() if held]  # type: ignore[misc]
        others = {"short sizes": form.short_sizes, "channel window": form.pools_channels}
        self._variants = [variant for variant, held in (lacked | others).items() if held]
        common = [variant for variant, held in others.items() if held] * 14
        # Hypothesis favours the first and the last option, so the others stand between them.
        self._drawn_variants = [*["plain"] * 100, *self._variants, *common, *["plain"] * 100]

    def valid(self, draw: Draw) -> Case:
        variant = draw.pick("variant", self._drawn_variants)
        case = self._case(draw, Lengths(draw), variant)
        if variant == "short sizes":
            return case.having(input_sizes=case["input_sizes"][1:-1])
        return self._channels_first(case) if variant == "channels first" else case

    def breaking(self, rule: str, draw: Draw) -> Case:
        case = self._case(draw, Lengths(draw, least=1), "plain")
        ways = ways_to_break(self.form, case, self._rules[rule])
        return case.having(**ways[draw.pick("way", range(len(ways))) % len(ways)])

    def _case(self, draw: Draw, lengths: Lengths, variant: str) -> Case:
        form, axes = self.form, AXES[5 - self.form.rank :]
        run = draw.pick("run", [2, 3, 4, 8]) if variant == "channel window" else 1
        padding = draw.pick("padding", form.paddings[: 2 if run > 1 else None])
        padding = padding if run == 1 or padding != b"EXPLICIT" else b"VALID"
        positions = [lengths.pick(axis, _TINY) for axis in axes]
        channels, filter = self._channels(draw, lengths)
        batch = lengths.pick("batch", [*[1] * 70, 0, *[2] * 30, *[3] * 6, 4, 5, 9])
        windows: list[Window] = []
        for axis, count in zip(axes, positions, strict=True):
            others = [*(w.length for w in windows), *positions[len(windows) :], batch, channels]
            window = (
                self._window(draw, axis, padding, math.prod(others)) if run == 1 else Window(0, 1)
            )
            window = window._replace(dilation=2) if variant == "dilated" else window
            windows.append(_with_positions(draw, axis, window, count, padding))
        input = batch, *(window.length for window in windows), channels * run
        filter = *(window.size for window in windows), *filter
        placed = (window.padded_same() if padding == b"SAME" else window for window in windows)
        output = batch, *(w.positions for w in placed), output_channels(form.kind, input, filter)
        pads = [0, 0, *(end for window in windows for end in (window.before, window.after)), 0, 0]
        arguments = form.arguments(
            **self._tensors(draw, {"input": input, "filter": filter, "grad": output}),
            output=blank(output),
            strides=[1, *(window.stride for window in windows), run],
            padding=padding,
            explicit_paddings=pads if padding == b"EXPLICIT" else [],
            data_format=form.formats[0],
            dilations=[1, *(window.dilation for window in windows), 1],
        )
        arguments |= {"ksize": [1, 1, 1, run]} if run > 1 else {}
        inputs = {name: arguments.pop(name) for name in self.names}
        inputs |= {n: inputs[n].astype(self.dtype(draw, n)) for n in SIZES if n in inputs}
        return with_output(form, Case(inputs, arguments | self.attrs(draw)))

    def _channels(self, draw: Draw, lengths: Lengths) -> tuple[int, Shape]:
        """The input's channels, and the filter's axes after its taps."""
        kind, channels = self.form.kind, lengths.pick("in", _TINY)
        if kind == "convolution":
            groups = lengths.pick("groups", [*[1] * 7, 2, 2, 3, 4]) if self.form.grouped else 1
            channels = max(channels, 1)  # a filter without input channels is invalid
            return groups * channels, (channels, groups * lengths.pick("out", _TINY))
        if kind == "depthwise":
            return channels, (channels, lengths.pick("multiplier", _TINY))
        return channels, (channels,) if kind == "dilation" else ()

    def _window(self, draw: Draw, axis: str, padding: bytes, elements: int) -> Window:
        """It has no length yet, and only explicit padding."""
        form, most = self.form, max(_ROOM // max(elements, 1), 2)
        size = draw.pick(f"filter {axis}", [size for size in _SIZES if size <= most])
        if form.kind == "depthwise" and axis == "width":
            stride = draw.made["stride height"]
        else:
            stride = draw.pick(f"stride {axis}", [stride for stride in _STRIDES if stride <= most])
        dilation = draw.pick(f"dilation {axis}", [*[1] * 9, 2, 2, 3]) if form.dilated else 1
        if padding != b"EXPLICIT":
            return Window(0, size, stride, dilation)
        # Padding as long as the window often leaves it nothing else to read.
        options = [pad for pad in (0, 1, 1, 2, 3) if pad < size] * 8 + [1, 2, 3]
        pads = [draw.pick(f"{end} {axis}", options) for end in ("before", "after")]
        pads = [min(pad, size - 1) for pad in pads] if form.kind == "pooling" else pads
        return Window(0, size, stride, dilation, *pads)

    def _tensors(self, draw: Draw, shapes: dict[str, Shape]) -> dict[str, Array]:
        taken = [r for r in shapes if self.form.names.get(r) in {*self.names} - {*SIZES}]
        filled = self.filled(draw, {role: shapes[role] for role in taken})
        return {role: blank(shape) for role, shape in shapes.items()} | filled

    def filled(self, draw: Draw, shapes: dict[str, Shape]) -> dict[str, Array]:
        """The tensors that the op takes, by role."""
        return dict(zip(shapes, self.data(draw, *shapes.values()), strict=True))

    def _channels_first(self, case: Case) -> Case:
        order = [0, self.form.rank - 1, *range(1, self.form.rank - 1)]
        changes: dict[str, Any] = {"data_format": self.form.formats[1]}
        for name, value in {**case.inputs, **case.attrs}.items():
            if isinstance(value, list) and value:
                changes[name] = np.reshape(value, (len(order), -1))[order].ravel().tolist()
            elif name in case.inputs and not name.startswith("filter"):
                changes[name] = value[order] if name in SIZES else value.transpose(order).copy()
        return case.having(**changes)

    def broken_rules(self, case: Case) -> Sequence[str]:
        return list(map(self.form.worded, self.form.layer(case).broken))

    def lacks_kernel(self, case: Case) -> str:
        return lacking(self.form, case)

    def output_size(self, case: Case) -> int:
        return len(self.signature.outputs) * results(self.form, case)

    def sweeps(self) -> Iterator[Pins]:
        return self.sweep(window_sweeps(self.form, self.dtypes, self._variants))

    def simpler(self, case: Case) -> Iterable[Case]:
        return () if self.lacks_kernel(case) else smaller_cases(self.form, case)

    def regions(self, case: Case) -> Regions:
        return window_regions(self.form, case)


def _with_positions(draw: Draw, axis: str, window: Window, count: int, padding: bytes) -> Window:
    # The length at which the window just fails to fit. Each stride more adds a position.
    short = 0 if padding == b"SAME" else max(-window.slack - 1, 0)
    spare = draw.pick(f"spare {axis}", range(window.stride)) % window.stride
    return window._replace(length=short + max((count - 1) * window.stride + spare + 1, 0))
