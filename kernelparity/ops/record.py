"""All that the engine knows of an op."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from kernelparity.comparison.comparator import Comparator
from kernelparity.comparison.rule import Rule
from kernelparity.core.capabilities import Capabilities
from kernelparity.core.cases import Case, Profile, dtype_name, function_name, input_name
from kernelparity.core.errors import CannotRun
from kernelparity.core.regions import Regions, Rows
from kernelparity.generation.draw import Generator, Pins
from kernelparity.ops.signatures import has_signature, signature


@dataclass(frozen=True)
class Quirk:
    """Inputs on which TensorFlow's own answer is an accident. No port is judged on them.

    A baseline is asked all the same. A difference from it is a finding, unless the quirk
    `is_open`: the op has no one right answer there, so that two correct ports may differ.
    """

    name: str
    description: str
    applies: Callable[[Case], bool]
    is_open: bool = False


@dataclass(frozen=True, kw_only=True, eq=False)
class Op:
    """One op of `tf.raw_ops`. docs/adding-an-op.md explains each field by example."""

    # The signature, in TensorFlow's names. A name that ends in `[]` is a list of tensors.
    name: str
    inputs: Mapping[str, Sequence[str]]  # each input's dtypes, simplest first
    attrs: Mapping[str, Any] = field(default_factory=dict)  # each one's default, or else its type
    outputs: Sequence[str]
    tensorflow_attrs: Callable[[Case], Mapping[str, Any]] = lambda case: {}  # not a port's concern
    # An upper bound on the elements of the answer, so that no call is made that asks for too many.
    output_size: Callable[[Case], float] = lambda case: case.work

    # The cases. `invalid` breaks one rule. A sweep pins some choices of the generator.
    valid: Generator
    invalid: Generator | None = None
    edge_cases: Sequence[Case] = ()
    sweeps: Sequence[Pins] = ()
    invalid_sweeps: Sequence[Pins] = ()
    deep_sweeps: Sequence[Pins] = ()
    # Whether follow-up cases may give attributes values that the generator never would.
    varies_parameters: bool = False

    # Judging and explaining.
    rule: Rule = field(default_factory=Rule)
    quirks: Sequence[Quirk] = ()
    # For a valid call that TensorFlow's CPU kernel refuses as if it were invalid: what it lacks.
    lacks_kernel: Callable[[Case], str] = lambda case: ""
    always_zero: bool = False  # answers of zeros are then no sign of a weak generator
    regions: Callable[[Case], Regions] | None = None  # by default: dtypes, rank and size
    rows: Rows | None = None
    simpler: Callable[[Case], Iterable[Case]] = lambda case: ()  # steps that change several inputs

    @property
    def function(self) -> str:
        return function_name(self.name)

    @cached_property
    def tied_inputs(self) -> Sequence[Sequence[str]]:
        """All inputs, named as in a case, in groups that TensorFlow requires to share a dtype."""
        arguments = signature(self.name).inputs if has_signature(self.name) else []
        types = {argument.name: argument.type for argument in arguments}
        groups: dict[str, list[str]] = {}
        for name in (declared.removesuffix("[]") for declared in self.inputs):
            groups.setdefault(types.get(name, name), []).append(name)
        return list(groups.values())

    def find_quirk(self, case: Case) -> Quirk | None:
        return next((quirk for quirk in self.quirks if quirk.applies(case)), None)

    def comparator(self, profile: Profile, capabilities: Capabilities) -> Comparator:
        return Comparator(self.rule, self.outputs, profile, capabilities)

    def dtypes_of(self, tensor: str) -> Sequence[str]:
        """The dtypes of an input, or of a member of one, such as `splits[0]`."""
        name = input_name(tensor)
        return self.inputs.get(name) or self.inputs[f"{name}[]"]

    def check(self, case: Case) -> None:
        """Raises CannotRun if a generator's case does not fit the signature."""
        names = {name.removesuffix("[]") for name in self.inputs}
        if case.inputs.keys() != names or case.attrs.keys() != self.attrs.keys():
            made, declared = [*case.inputs, *case.attrs], [*self.inputs, *self.attrs]
            raise CannotRun(
                f"A case of {self.name} has {made}, not {declared}. Mend the op's file."
            )
        for name, tensor in case.tensors():
            found = dtype_name(tensor.dtype) if isinstance(tensor, np.ndarray) else type(tensor)
            if found not in (dtypes := self.dtypes_of(name)):
                raise CannotRun(
                    f"In a case of {self.name}, {name} must be a NumPy array of "
                    f"{' or '.join(dtypes)}, not {found}. Mend the op's file."
                )


class Call(NamedTuple):
    op: Op
    case: Case
