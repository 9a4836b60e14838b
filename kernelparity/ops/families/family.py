"""What all families share: from TensorFlow's signature and one row of a table to an `Op`."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar, TypedDict, Unpack

import numpy as np

from kernelparity.comparison.rule import Rule
from kernelparity.core.cases import VIEWS, Array, Case, input_name
from kernelparity.core.dtypes import INDICES, numpy_dtype
from kernelparity.core.errors import CannotRun
from kernelparity.core.regions import INVALID, Regions, Rows, ladder, shape_regions
from kernelparity.generation.choices import every_way, simplest
from kernelparity.generation.covering import each_pair, each_value
from kernelparity.generation.draw import PLACES, Draw, Pins, PreferredDtype, grid, largest_pin
from kernelparity.generation.shapes import Shape
from kernelparity.generation.values import (
    ALL_STYLES,
    HARD_STRING_PINS,
    SPECIALS,
    SPREADS,
    VARIED,
    values,
)
from kernelparity.ops.features import attribute_regions, dtype_and_kind_regions, value_regions
from kernelparity.ops.record import Op, Quirk
from kernelparity.ops.signatures import Attribute, signature

# Hints to TensorFlow's own optimisers. They change no answer, so a port is not given them.
_HINTS = {"grad_a", "grad_b", "grad_x", "grad_y", "sparse_gradient", "use_cudnn_on_gpu"}
_PYTHON_TYPES = {"int": int, "float": float, "bool": bool, "string": bytes, "type": np.dtype}
# What tells one dtype from another: its precision, its range and its special values.
_STYLES_FOR_EVERY_DTYPE = ("adjacent", "mixed", "ordinary", "narrow limit")
_MOST_REPEATED = 2**21  # elements


class Row(TypedDict, total=False):
    """What a row may say beside the op's name. docs/adding-an-op.md explains each."""

    tolerance: Rule
    dtypes: Sequence[str]
    attrs: Mapping[str, Sequence[Any]]
    values: Sequence[str]
    quirks: Sequence[Quirk]


class _Deferred(Sequence[Pins]):
    """Sweeps that are listed on first use. Listing the whole catalog's would slow every start."""

    def __init__(self, source: Iterator[Pins]) -> None:
        self._source = source

    @cached_property
    def _listed(self) -> list[Pins]:
        return list(self._source)

    def __len__(self) -> int:
        return len(self._listed)

    def __getitem__(self, index: Any) -> Any:
        return self._listed[index]


class Family(ABC):
    """A subclass says how its ops' shapes relate. An instance is one op, and `op` is its record.

    The methods that take a case also get invalid, shrunk and hand-typed ones.
    """

    # The inputs that an op needs to fit the family, where users may add to it. None stands for any
    # name, and a list's name ends in `[]`.
    INPUTS: ClassVar[Sequence[str | None]] = ()
    # The input whose dtype is picked as `dtype`. By default the first that is not of indices.
    DATA: ClassVar[str | None] = None
    # The attributes that the family's generator sets itself. The op must have them.
    OWN_ATTRS: ClassVar[Sequence[str]] = ()
    # Those that the inputs determine. Only TensorFlow gets them, from `derived_attrs`.
    DERIVED_ATTRS: ClassVar[Sequence[str]] = ()
    # Whether the ops only move their data, so that fewer kinds of value need sweeping.
    COPIES: ClassVar[bool] = False
    STYLES: ClassVar[Sequence[str]] = VARIED
    # Inputs such as sizes and thresholds, which never hold most classes of value. They get no
    # regions for those.
    PARAMETERS: ClassVar[Sequence[str]] = ()
    # What an invalid case can get wrong, worded to follow "with".
    RULES: ClassVar[Sequence[str]] = ()
    QUIRKS: ClassVar[Sequence[Quirk]] = ()
    # Regions in which no case is judged, so that the report does not list them as missed.
    UNJUDGED_REGIONS: ClassVar[Sequence[str]] = ()
    # A small case in which every axis matters, for the sweeps that vary something else.
    TYPICAL: ClassVar[Pins]
    # Shapes large enough for a port's optimised path, which may get anything wrong anew.
    LARGE: ClassVar[Sequence[Pins]]
    # A still larger shape for each dtype, where each has a loop of its own to divide among threads.
    THREADED: ClassVar[Pins] = {}

    def __init__(self, name: str, **row: Unpack[Row]) -> None:
        self.signature, self._row = signature(name), row
        hidden = {*_HINTS, *self.DERIVED_ATTRS}
        self._attrs = [a for a in self.signature.attrs if not a.inferred and a.name not in hidden]
        arguments = self.signature.inputs
        self.names = [argument.name for argument in arguments]
        self._types = {argument.name: argument.type for argument in arguments}
        self._dtypes = {arg.type: self.signature.dtypes_of(arg) for arg in arguments}
        data = (arg.name for arg in arguments if {*self._dtypes[arg.type]} - {*INDICES})
        self.data_name = self.DATA or next(data, self.names[0])
        self._data_type = self._types[self.data_name]
        self._check_row()
        self.dtypes = list(row.get("dtypes", self._dtypes[self._data_type]))
        self._dtypes[self._data_type] = self.dtypes
        self.inputs = {arg.declared: self._dtypes[arg.type] for arg in arguments}
        self._kinds = {attr.name: _kind(attr) for attr in self._attrs}
        self._options = {
            attr.name: self._options_of(attr)
            for attr in self._attrs
            if attr.name not in self.OWN_ATTRS
        }
        self._styles = row.get("values", self.STYLES)

    def _check_row(self) -> None:
        name, attrs = self.signature.name, [attr.name for attr in self._attrs]
        inputs = [argument.declared for argument in self.signature.inputs]
        fits = not self.INPUTS or (
            len(inputs) == len(self.INPUTS)
            and all(
                got == want if want else not got.endswith("[]")
                for want, got in zip(self.INPUTS, inputs, strict=True)
            )
        )
        if not (fits and set(self.OWN_ATTRS) <= set(attrs)):
            raise CannotRun(
                f"{name} takes {', '.join([*inputs, *attrs])}, which does not fit this family"
            )
        known = {
            "fields": (self._row, Row.__annotations__),
            "dtypes": (self._row.get("dtypes", ()), self._dtypes[self._data_type]),
            "attrs": (self._row.get("attrs", ()), [a for a in attrs if a not in self.OWN_ATTRS]),
            "values": (self._row.get("values", ()), ALL_STYLES),
        }
        for field, (given, allowed) in known.items():
            if strays := [member for member in given if member not in allowed]:
                choices = ", ".join(allowed) or "none"
                raise CannotRun(f"{strays[0]!r} is not among the {field} of {name}: {choices}")

    def _options_of(self, attr: Attribute) -> Sequence[Any]:
        """The values to try, with the default first."""
        if attr.name in self._row.get("attrs", {}):
            return [_as_attr(attr, option) for option in self._row["attrs"][attr.name]]
        others = [False, True] if attr.type == "bool" else attr.allowed
        default = [] if attr.default is None else [attr.default]
        if options := [*default, *(others or self.signature.dtypes.get(attr.name, []))]:
            return [_as_attr(attr, option) for option in options]
        raise CannotRun(f"{self.signature.name} needs attrs={{{attr.name!r}: [values to try]}}")

    def op(self) -> Op:
        return Op(
            name=self.signature.name,
            inputs=self.inputs,
            attrs=self._kinds,
            outputs=[output.declared for output in self.signature.outputs],
            tensorflow_attrs=self.derived_attrs,
            lacks_kernel=self.lacks_kernel,
            output_size=self.output_size,
            valid=self.valid,
            invalid=self._invalid if self.RULES else None,
            sweeps=_Deferred(
                chain(self._shared_sweeps(), self._large_sweeps(), self._own_sweeps())
            ),
            invalid_sweeps=_Deferred(chain(self._invalid_sweeps(), self.invalid_sweeps())),
            varies_parameters=True,
            rule=self._row.get("tolerance", Rule()),
            quirks=[*self.QUIRKS, *self._row.get("quirks", ())],
            regions=self._regions,
            rows=self.rows(),
            simpler=lambda case: () if self.broken_rules(case) else self.simpler(case),
        )

    # What a family defines.

    @abstractmethod
    def valid(self, draw: Draw) -> Case: ...

    @abstractmethod
    def sweeps(self) -> Iterable[Pins]:
        """Those that vary shapes and sizes. Dtypes, values and attributes are swept for it."""

    def regions(self, case: Case) -> Regions:
        """Those of shapes and sizes. By default the data's shape, and the size of the answer."""
        data = (tensor for name, tensor in case.tensors() if input_name(name) == self.data_name)
        largest = max(data, key=lambda tensor: tensor.size, default=np.empty(0))
        results = ladder("results", "result{s}", int(self.output_size(case)), 16)
        return shape_regions(largest, top=16) | results

    def breaking(self, rule: str, draw: Draw) -> Case:
        """A case that breaks one of `RULES`."""
        raise NotImplementedError

    def invalid_sweeps(self) -> Iterable[Pins]:
        """For other dtypes or attributes. Each choice that `breaking` adds is swept anyway."""
        return ()

    def broken_rules(self, case: Case) -> Sequence[str]:
        return ()

    def output_size(self, case: Case) -> float:
        return case.work

    def derived_attrs(self, case: Case) -> Mapping[str, Any]:
        return {}

    def lacks_kernel(self, case: Case) -> str:
        """See `Op.lacks_kernel`."""
        return ""

    def rows(self) -> Rows | None:
        return None

    def simpler(self, case: Case) -> Iterable[Case]:
        """Smaller valid cases, where several arguments must change together. `case` is valid."""
        return ()

    # What a family's generator and sweeps are made of.

    @property
    def compound_dtypes(self) -> list[str]:
        """Complex numbers and strings, for each of which a port often has a separate kernel."""
        return [dtype for dtype in self.dtypes if dtype in ("complex64", "string")]

    def dtype(self, draw: Draw, input: str) -> np.dtype[Any]:
        """Picks `dtype` for the data, or else the type variable's name. The first is favoured."""
        variable = self._types[input]
        dtypes = self._dtypes[variable]
        favoured = [dtypes[0]] * (len(dtypes) // 2)
        name = "dtype" if variable == self._data_type else variable
        return draw.dtype(name, [*favoured, *dtypes])

    def data(self, draw: Draw, *shapes: Shape) -> list[Array]:
        """Tensors of the data's dtype. One vector fills them all, so values recur."""
        sizes = list(map(math.prod, shapes))
        vector = values(draw, self.dtype(draw, self.data_name), sum(sizes), self._styles)
        parts = np.split(vector, np.cumsum(sizes[:-1], dtype=int))
        return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=False)]

    def tensors(self, draw: Draw, *shapes: Shape) -> dict[str, Array]:
        """`data`, under the names of the first inputs that have its dtype."""
        names = (name for name in self.names if self._types[name] == self._data_type)
        return dict(zip(names, self.data(draw, *shapes), strict=False))

    def attrs(self, draw: Draw) -> dict[str, Any]:
        """Picks each attribute under its own name, except `OWN_ATTRS`."""
        return {
            name: draw.dtype(name, options)
            if name in self.signature.dtypes
            else draw.pick(name, options)
            for name, options in self._options.items()
        }

    def sweep(self, shapes: Iterable[Pins], **axes: Any) -> Iterator[Pins]:
        """Each of the shapes with every combination of the axes, and otherwise plain values."""
        plain = {"dtype": PreferredDtype(self.dtypes[0]), "values": "small"}
        plain |= {"order": "shuffled", "special": "none", "spread": SPREADS[0]}
        return ({**plain, **shape, **pins} for shape in shapes for pins in grid(**axes))

    def _shared_sweeps(self) -> Iterator[Pins]:
        typical = [self.TYPICAL]
        styles = _STYLES_FOR_EVERY_DTYPE[: 2 if self.COPIES else None]
        yield from self.sweep(typical, dtype=self.dtypes, values=styles)
        yield from self.sweep(typical, layout=VIEWS)
        yield from self.sweep({**self.TYPICAL, **pins} for pins in self._attribute_pairs())
        if "string" in self.dtypes:
            yield from self.sweep({**self.TYPICAL, **pins} for pins in HARD_STRING_PINS)
        if self.COPIES:
            return
        yield from self.sweep(typical, values=list(dict.fromkeys(self._styles)))
        yield from self.sweep(typical, special=SPECIALS, position=PLACES[:2])
        if "int32" in self.dtypes:
            yield from self.sweep(typical, dtype="int32", special="lowest", position=PLACES[:2])

    def _large_sweeps(self) -> Iterator[Pins]:
        """Each of the large shapes takes its turn."""
        varied = [*self._large_in_each_dtype(), *grid(layout=VIEWS)]
        varied += [{"values": "ordinary", **pins} for pins in self._attribute_pairs()]
        if not self.COPIES:
            varied += grid(values="ordinary", special=SPECIALS, spread=SPREADS, position="deep")
        turns = each_value(shape=self.LARGE, pins=varied)
        yield from self.sweep({**turn["shape"], **turn["pins"]} for turn in turns)
        # Here every other choice is random.
        yield from ({**shape, "seed": seed} for shape in self.LARGE for seed in range(5))

    def _large_in_each_dtype(self) -> Iterator[Pins]:
        """The large shapes are dealt out in turn, so two cases of a dtype meet two shapes."""
        for dtype in self.dtypes:
            yield from grid(dtype=dtype, values=("adjacent", "narrow limit"))
            # The first dtype and float16 have larger sweeps, and so many strings cost too much.
            if self.THREADED and dtype not in (self.dtypes[0], "float16", "string"):
                yield {**self.THREADED, "dtype": dtype, "values": "ordinary", "order": "periodic"}
            elif not self.COPIES:
                yield {"dtype": dtype, "values": "ordinary"}

    def _own_sweeps(self) -> Iterator[Pins]:
        """And a very large one again in float16, which models use as often as float32."""
        yield from (sweeps := list(self.sweeps()))
        affordable = (pins for pins in sweeps if largest_pin(pins) <= _MOST_REPEATED)
        if "float16" in self.dtypes[1:] and (large := max(affordable, key=largest_pin, default={})):
            yield {**large, "dtype": "float16"}

    def _attribute_pairs(self) -> Iterator[Pins]:
        """The dtypes of indices count as attributes."""
        indices = {name: d for name, d in self._dtypes.items() if name != self._data_type}
        axes = indices | {name: _distinct(options) for name, options in self._options.items()}
        return each_pair(**{name: options for name, options in axes.items() if len(options) > 1})

    def _invalid_sweeps(self) -> Iterator[Pins]:
        for shape in {}, {}, {}, *self.LARGE:
            yield from ({**shape, "rule": rule} for rule in self.RULES)
        # Each way to break a rule gets a plain case, which a port has no other reason to refuse.
        defaults = {n: o[0] for n, o in self._options.items() if n not in self.signature.dtypes}
        (plain,) = self.sweep([{**defaults, **self.TYPICAL}])
        valid = simplest(self.valid, plain)
        for rule in self.RULES:
            yield from every_way(self._invalid, {**plain, "rule": rule}, ignored=valid.choices)

    def _invalid(self, draw: Draw) -> Case:
        return self.breaking(draw.pick("rule", self.RULES), draw)

    def _regions(self, case: Case) -> Regions:
        regions: Regions = {}
        typed: dict[str, tuple[str, Array]] = {}
        for name, tensor in case.tensors():
            typed.setdefault(self._types[input_name(name)], (input_name(name), tensor))
        for variable, (name, tensor) in typed.items():
            if len(self._dtypes[variable]) > 1:
                regions |= dtype_and_kind_regions(name, tensor, self._dtypes[variable])
        regions |= attribute_regions(self.signature.name, self._kinds, case)
        if not self.rows():
            varied = {name: d for name, d in self.inputs.items() if name not in self.PARAMETERS}
            regions |= value_regions(varied, case)
        broken = self.broken_rules(case)
        regions |= self.regions(case) | {f"{INVALID} {r}": r in broken for r in self.RULES}
        for name in self.UNJUDGED_REGIONS:
            del regions[name]
        return regions


def _kind(attr: Attribute) -> Any:
    """An attribute as `Op.attrs` has it: its default, or else its type."""
    if attr.default is not None:
        return numpy_dtype(attr.default) if attr.type == "type" else _as_attr(attr, attr.default)
    if attr.type == "shape":
        return list[int]
    member: Any = _PYTHON_TYPES[attr.type.removeprefix("list(").removesuffix(")")]
    return list[member] if attr.type.startswith("list") else member


def _as_attr(attr: Attribute, value: Any) -> Any:
    """A value as a case holds it, except that a dtype stays a name."""
    if isinstance(value, list | tuple):
        return [_as_attr(attr, member) for member in value]
    if "float" in attr.type:
        return float(np.float32(value))  # TensorFlow keeps a float attribute as a float32
    return value.encode() if "string" in attr.type and isinstance(value, str) else value


def _distinct(options: Sequence[Any]) -> list[Any]:
    return [option for index, option in enumerate(options) if option not in options[:index]]


def halves(length: int) -> list[slice]:
    """The two halves of an axis, if it can be cut."""
    return [slice(length // 2), slice(length // 2, None)] if length > 1 else []


def along(tensor: Array, axis: int, index: slice | int | Array) -> Array:
    """Indexes one axis. An integer drops that axis."""
    return tensor[*[slice(None)] * axis, index, ...]


def with_rank(tensor: Array, rank: int) -> Array:
    """With leading axes of length 1 added, or with leading axes dropped at their first index."""
    while tensor.ndim > rank:
        tensor = along(tensor, 0, 0)
    return tensor.reshape((1,) * (rank - tensor.ndim) + tensor.shape)
