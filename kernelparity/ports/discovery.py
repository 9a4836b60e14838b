"""Which of a module's functions are its ops."""

import ast
import inspect
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from kernelparity.core.errors import CannotRun

Functions = Mapping[str, Callable[..., Any]]


def find_functions(
    module: ModuleType, present: Functions, ops: Sequence[str], declared: Collection[str]
) -> dict[str, str]:
    """By op, its function's name: in any case and with any underscores. Raises CannotRun."""
    spellings: dict[str, list[str]] = {}
    for name in present:
        # A port may write `abs_` to avoid a builtin's name. An imported one may work in place.
        if not name.startswith("_") and (not name.endswith("_") or _is_own(module, name)):
            spellings.setdefault(_plain(name), []).append(name)
    found = {}
    for op in *ops, *declared:
        names = [
            name
            for name in spellings.get(_plain(op), [])
            if op in declared or not _only_shares_its_name(module, name, op)
        ]
        if names:
            found[op] = _the_one(module, names, op)
    return found


def _is_own(module: ModuleType, name: str) -> bool:
    """Whether the module defines or assigns the name, and does not merely import it."""
    return name in _names(module, ast.Store) or inspect.getmodule(getattr(module, name)) is module


def _the_one(module: ModuleType, names: Sequence[str], op: str) -> str:
    """Of several, the module's own function, before a class, an `abs_` and one that it calls."""
    by_identity = {id(getattr(module, name)): name for name in names}
    if len(by_identity) == 1:
        return names[0]

    def merit(name: str) -> tuple[bool, ...]:
        is_class = inspect.isclass(getattr(module, name))
        is_called = name in _names(module, ast.Load)
        return not is_class, _is_own(module, name), not name.endswith("_"), not is_called

    best, second, *_ = sorted(by_identity.values(), key=merit, reverse=True)
    if merit(best) == merit(second):
        raise CannotRun(
            f"it has both {best} and {second} for {op}. Start the name of one with an underscore"
        )
    return best


def _only_shares_its_name(module: ModuleType, name: str, op: str) -> bool:
    """Whether the function has the op's name, but is not the port's kernel for it."""
    return (
        _is_borrowed(module, name)
        or is_star_imported_kernel(module, name)
        or _is_helper(module, name, op)
    )


def _is_borrowed(module: ModuleType, name: str) -> bool:
    """`rsqrt = np.sqrt` is the port's Rsqrt, unless the module only uses it as a short name."""
    return is_library_function(getattr(module, name)) and (
        name not in _names(module, ast.Store) or name in _names(module, ast.Load)
    )


def is_star_imported_kernel(module: ModuleType, name: str) -> bool:
    """If `from kernelparity.reference import *` gave a port ops, they would hide misspelt ones."""
    if is_our_module(module.__name__) or not is_our_kernel(getattr(module, name)):
        return False
    return name not in _imported(module) and name not in _names(module, ast.Store)


def is_our_kernel(function: Any) -> bool:
    return is_our_module(getattr(function, "__module__", None) or "")


def is_our_module(module_name: str) -> bool:
    return module_name.startswith("kernelparity.")


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


def is_library_function(function: Any) -> bool:
    """A port that says `from math import floor` does not thereby implement Floor."""
    package = (getattr(function, "__module__", None) or "").partition(".")[0]
    is_defined = inspect.isroutine(function) or inspect.isclass(function)  # such as typing.Any
    is_standard = is_defined and package in sys.stdlib_module_names
    return is_standard or package == "numpy" or isinstance(function, np.ufunc)


def _is_helper(module: ModuleType, name: str, op: str) -> bool:
    """Whether the module uses the function itself, and it takes none of the op's inputs.

    A hash's `mul(a, b)` is then not Mul. A `relu(x)` that nothing calls is Relu with a wrong
    keyword, and must fail.
    """
    function = getattr(module, name)
    if not (inspect.isfunction(function) and name in _names(module, ast.Load)):
        return False
    from kernelparity.ops.signatures import has_signature, signature  # slow, and seldom needed

    inputs = {argument.name for argument in signature(op).inputs} if has_signature(op) else set()
    parameters = inspect.signature(function).parameters.values()
    return bool(inputs) and not any(p.name in inputs or p.kind is p.VAR_KEYWORD for p in parameters)


@cache
def _names(module: ModuleType, use: type[ast.Load | ast.Store]) -> set[str]:
    """The names that the module's source reads, or assigns to."""
    return {n.id for n in _nodes(module) if isinstance(n, ast.Name) and isinstance(n.ctx, use)}


@cache
def _imported(module: ModuleType) -> set[str]:
    return {n.asname or n.name for n in _nodes(module) if isinstance(n, ast.alias)}


@cache
def _nodes(module: ModuleType) -> list[ast.AST]:
    source = inspect.getsourcefile(module) if hasattr(module, "__file__") else None
    return list(ast.walk(ast.parse(Path(source).read_bytes()))) if source else []
