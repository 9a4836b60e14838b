"""What a file needs to add an op. See docs/adding-an-op.md."""

from kernelparity.cases import Case
from kernelparity.comparison.rule import Rule, within_ulps
from kernelparity.generation.draw import Draw, grid
from kernelparity.generation.numbers import numbers
from kernelparity.generation.sizes import boundaries
from kernelparity.generation.strings import texts
from kernelparity.ops.record import Op

__all__ = ["Case", "Draw", "Op", "Rule", "boundaries", "grid", "numbers", "texts", "within_ulps"]
