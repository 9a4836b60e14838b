"""What a file needs to add an op. See docs/adding-an-op.md."""

from kernelparity.comparison.accumulation import accumulated
from kernelparity.comparison.checks import checked_by
from kernelparity.comparison.elementwise import close, ulps
from kernelparity.comparison.ordering import any_order
from kernelparity.comparison.products import accumulated_product
from kernelparity.comparison.rule import Allowance, Band, Rule, within_ulps
from kernelparity.comparison.subnormals import subnormals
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
    "accumulated",
    "accumulated_product",
    "any_order",
    "boundaries",
    "checked_by",
    "close",
    "grid",
    "numbers",
    "row_splits",
    "subnormals",
    "texts",
    "ulps",
    "within_ulps",
]
