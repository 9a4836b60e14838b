"""What a file needs to add an op. See docs/adding-an-op.md."""

from kernelparity.comparison.rule import Allowance, Band, Rule, within_ulps
from kernelparity.core.cases import Case, Outcome
from kernelparity.generation.draw import Draw, grid
from kernelparity.generation.numbers import numbers
from kernelparity.generation.ragged import row_splits
from kernelparity.generation.sizes import boundaries
from kernelparity.generation.strings import texts
from kernelparity.ops.record import Op, Quirk

__all__ = [
    "Allowance",
    "Band",
    "Case",
    "Draw",
    "Op",
    "Outcome",
    "Quirk",
    "Rule",
    "boundaries",
    "grid",
    "numbers",
    "row_splits",
    "texts",
    "within_ulps",
]
