"""The tolerance that is a function of the op's author, who sees both answers."""

from collections.abc import Callable

import numpy as np

from kernelparity.comparison.rule import Allowance, Check, Outputs, Rule
from kernelparity.core.cases import Case
from kernelparity.core.errors import CannotRun


def checked_by(function: Callable[[Case, Outputs, Outputs], bool], *, because: str) -> Rule:
    """Values may differ where `function(case, expected, actual)` returns True.

    It gets TensorFlow's outputs and the port's by name, and only if their dtypes and shapes agree.
    The allowance has the function's name.
    """
    name = getattr(function, "__name__", "check").strip("<_>").replace("_", "-")

    def accepts(case: Case, expected: Outputs, actual: Outputs) -> bool:
        try:
            accepted = function(case, expected, actual)
        except Exception as error:
            raise CannotRun(
                f"The check {name} raised {error!r}. Have it return False for a wrong answer."
            ) from error
        if not isinstance(accepted, bool | np.bool_):
            kind = type(accepted).__name__
            raise CannotRun(f"The check {name} returned {kind}. Have it return True or False.")
        return bool(accepted)

    allowance = Allowance(name, because)
    return Rule([allowance], checks=[Check(allowance, accepts)])
