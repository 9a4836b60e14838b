"""Changes to a valid case with a sliding window: those that break a rule, and those that shrink."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from kernelparity.core.cases import Array, Case
from kernelparity.generation.shapes import Shape
from kernelparity.ops.families import window_form as rules
from kernelparity.ops.families.family import along, halves, with_rank
from kernelparity.ops.families.window_form import SIZES, Form
from kernelparity.ops.families.window_limits import lacking
from kernelparity.reference.maxima import largest, scores
from kernelparity.reference.windows import Slide

Changes = dict[str, Any]
_UNPADDED: Changes = {"padding": b"VALID", "explicit_paddings": []}


def max_pooled(form: Form, case: Case) -> Array:
    """The right `orig_output`."""
    layer, input = form.layer(case), case["orig_input"]
    return largest(scores(Slide(layer.windows), input)).astype(input.dtype).reshape(layer.output)


def with_output(form: Form, case: Case) -> Case:
    return case.having(orig_output=max_pooled(form, case)) if "output" in form.names else case


def checked_rules(form: Form) -> list[str]:
    is_pooling = form.kind == "pooling"
    applies = {
        rules.NEGATIVE: any(name in SIZES for name in form.names.values()),
        rules.FORMAT: "data_format" in form.names,
        rules.GROUPS: form.kind == "convolution",
        rules.CHANNELS: form.kind in ("depthwise", "dilation"),
        rules.LONG_PADS: is_pooling and b"EXPLICIT" in form.paddings,
        rules.GRAD: "grad" in form.names,
    }
    everywhere = [rules.RANK, rules.STEPS, rules.PADS, rules.TOO_WIDE, rules.EMPTY_WINDOW]
    listed = everywhere + [rule for rule, held in applies.items() if held]
    return [rule for rule in listed if rule not in form.unchecked]


def ways_to_break(form: Form, case: Case, rule: str) -> list[Changes]:
    """`case` has no empty axis. The changes are by the names of its arguments."""
    if rule == rules.RANK:
        return [{name: wrong} for name in case.inputs for wrong in _of_other_ranks(case, name)]
    if rule == rules.NEGATIVE:
        (name,) = {*SIZES} & {*case.inputs}
        signs = 1 - 2 * np.eye(form.rank, dtype=case[name].dtype)
        return [{name: case[name] * sign} for sign in signs]
    if rule == rules.STEPS:
        ones = [1] * (form.rank - 3)
        wrong = [1, 1], [1, 0, 1, *ones], [*ones, 1, -1, 1]
        names = ["strides", *([form.names["dilations"]] if form.dilated else [])]
        ksize = [{"ksize": case["ksize"][1:-1]}] if "ksize" in case.attrs else []
        return [{name: members} for name in names for members in wrong] + ksize
    if rule == rules.GRAD:
        names = [form.names[role] for role in ("grad", "output") if role in form.names]
        shapes = np.add(form.layer(case).output, np.eye(form.rank, dtype=int))
        return [{name: np.resize(case[name], shape)} for name in names for shape in shapes]
    return [form.arguments(**parts) for parts in _broken_parts(form, case, rule)]


def _of_other_ranks(case: Case, name: str) -> list[Array]:
    tensor = case[name]
    if name in SIZES:
        return [tensor[1:], tensor[None]]
    return [*(with_rank(tensor, tensor.ndim + step) for step in (-1, 1)), tensor[..., None]]


def _broken_parts(form: Form, case: Case, rule: str) -> Iterator[Changes]:
    input, filter = form.tensor(case, "input"), form.tensor(case, "filter")
    axes = range(form.rank - 2)
    if rule == rules.PADS:
        yield from ({**_UNPADDED, "padding": name} for name in (b"FULL", b"EXPLICIT", b"same"))
        if b"EXPLICIT" in form.paddings:
            wrong = [1] * 4, [0, 0, -1, 1, 0, 0, 0, 0], [1, 0, 0, 0, 0, 0, 0, 0]
            yield from ({"padding": b"EXPLICIT", "explicit_paddings": pads} for pads in wrong)
            if form.kind != "pooling":
                yield {**_UNPADDED, "explicit_paddings": [0] * 8}
    elif rule == rules.FORMAT:
        yield from ({"data_format": name} for name in (b"NCHW_VECT_C", b"HWNC"))
    elif rule == rules.TOO_WIDE:
        for axis in axes:
            sizes = (input.shape[1 + axis] + 2 if other == axis else 1 for other in axes)
            wide = np.resize(filter, (*sizes, *filter.shape[len(axes) :]))
            yield {**_UNPADDED, "strides": [1] * form.rank, "filter": wide}
    elif rule == rules.GROUPS:
        for channels, group_in, out in (3, 2, 2), (1, 2, 1), (2, 1, 3):
            yield {
                "input": np.resize(input, (*input.shape[:-1], channels)),
                "filter": np.resize(filter, (*filter.shape[:-2], group_in, out)),
            }
    elif rule == rules.CHANNELS:
        yield {"input": np.repeat(input, 2, -1)}
        yield {"filter": np.repeat(filter, 2, len(axes))}
    elif rule == rules.LONG_PADS:
        for end in range(4):
            pads = [filter.shape[other // 2] - (other != end) for other in range(4)]
            yield {"padding": b"EXPLICIT", "explicit_paddings": [0, 0, *pads, 0, 0]}
    else:
        empty = (along(filter, axis, slice(0)) for axis in axes)
        yield from ({**_UNPADDED, "padding": b"SAME", "filter": wrong} for wrong in empty)


def smaller_cases(form: Form, case: Case) -> Iterator[Case]:
    """Each is valid. A gradient keeps the elements that go with what is kept of the input."""
    for changes in chain(_smaller_channels(form, case), _smaller_windows(form, case)):
        other = case.having(**form.arguments(**changes))
        layer = form.layer(other)
        if {*layer.broken} - {rules.GRAD} or lacking(form, other):
            continue
        if grad := form.names.get("grad"):
            other = other.having(**{grad: _fitted(other[grad], layer.output)})
        yield with_output(form, other)


def _fitted(tensor: Array, shape: Shape) -> Array:
    """Cut or repeated along each axis."""
    if not tensor.size:
        return np.ones(shape, tensor.dtype)
    places = (np.arange(new) % old for new, old in zip(shape, tensor.shape, strict=True))
    return tensor[np.ix_(*places)]


def _smaller_channels(form: Form, case: Case) -> Iterator[Changes]:
    """Keeps some of the groups, or the same inputs or outputs in each."""
    input, filter, grad = (form.tensor(case, role) for role in ("input", "filter", "grad"))
    yield from ({"input": input[half], "grad": grad[half]} for half in halves(len(input)))
    group_in = filter.shape[-2] if form.kind == "convolution" else form.channel_window(case)
    if not (groups := input.shape[-1] // group_in):
        return
    ins, outs = (np.arange(tensor.shape[-1]).reshape(groups, -1) for tensor in (input, grad))
    whole = slice(None)
    cuts = [(half, whole, whole) for half in halves(groups)]
    cuts += [(whole, half, whole) for half in halves(group_in) if form.kind == "convolution"]
    cuts += [(whole, whole, half) for half in halves(outs.shape[1])]
    for group, some_in, some_out in cuts:
        kept = outs[group, some_out].ravel()
        changes = {"input": input[..., ins[group, some_in].ravel()], "grad": grad[..., kept]}
        if form.kind == "convolution":
            changes["filter"] = filter[..., some_in, :][..., kept]
        elif form.kind != "pooling":
            changes["filter"] = filter[:, :, *(group, some_out)[: filter.ndim - 2]]
        yield changes


def _smaller_windows(form: Form, case: Case) -> Iterator[Changes]:
    input, filter, grad = (form.tensor(case, role) for role in ("input", "filter", "grad"))
    if case["padding"] != b"VALID":
        yield _UNPADDED
    if max(case["strides"]) > 1:
        yield {"strides": [max(stride // 2, 1) for stride in case["strides"]]}
    for role, plain in ("strides", 1), ("dilations", 1), ("explicit_paddings", 0):
        for index, member in enumerate(members := form.attr(case, role)):
            for lower in dict.fromkeys([plain, member - 1] if member > plain else []):
                yield {role: [*members[:index], lower, *members[index + 1 :]]}
    for axis, window in enumerate(form.layer(case).windows):
        yield from ({"filter": along(filter, axis, half)} for half in halves(window.size))
        ends = [slice(-1), slice(1, None)] if window.length > 1 else []
        for cut in halves(window.length) + ends:
            later = slice((cut.start or 0) // window.stride, None)
            yield {"input": along(input, axis + 1, cut), "grad": along(grad, axis + 1, later)}
