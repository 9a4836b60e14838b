"""Comparing the ops that a backend offers with those that the run asks for."""

import difflib
import re
from collections.abc import Sequence

from kernelparity.core.errors import CannotRun
from kernelparity.ops.record import Op
from kernelparity.ops.registry import load_ops
from kernelparity.ops.signatures import is_tensorflow_op
from kernelparity.protocol.messages import Greeting
from kernelparity.reports.model import Result

_LIKELY_MISSPELT = 0.8


def check_greeting(
    backend: str, greeting: Greeting, op_files: Sequence[str], ops_are_named: bool
) -> None:
    """Raises CannotRun for an op that would go unchecked, unless the run asks for other ops."""
    known = load_ops(tuple(op_files))
    for name in greeting.ops:
        if name not in known and not is_tensorflow_op(name):
            guess = "".join(
                f" Did you mean {n}?" for n in difflib.get_close_matches(name, known, 1)
            )
            raise CannotRun(f"{backend} offers {name!r:.80}, which is no op of TensorFlow.{guess}")
        if name not in known and not ops_are_named:
            raise CannotRun(
                f"{backend} offers {name}, for which there are no cases. "
                "Add it with --op-file, or name the ops to check with --op."
            )


def absent_result(backend: str, op: Op, greeting: Greeting, ops_are_named: bool) -> Result:
    """An op that was asked for by name cannot simply be missing."""
    if greeting.other_functions is None:
        sought, present = f"its greeting has no op {op.name}", list(greeting.ops)
    else:
        sought, present = f"it has no function {op.function}", greeting.other_functions
    cutoff = 0 if ops_are_named else _LIKELY_MISSPELT
    candidates = [name for name in present if ops_are_named or not is_tensorflow_op(name)]
    nearest = difflib.get_close_matches(sought.split()[-1], candidates, 1, cutoff)
    # TensorFlow's own Python functions are `top_k` for TopKV2 and `reduce_sum` for Sum.
    plain = re.sub(r"_v\d$", "", op.function)
    nearest = [name for name in present if name in (plain, f"reduce_{plain}")][:1] or nearest
    why = sought + "".join(f"; the nearest name is {name}" for name in nearest)
    return Result(
        backend=backend,
        op=op.name,
        implemented=False,
        unchecked=why if ops_are_named else "",
        left_out=[f"{op.name}, since {why}"] if nearest and not ops_are_named else [],
    )
