"""The files of the user's own code that a Python port is made of."""

import ast
import importlib.util
import inspect
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

from kernelparity.ports.discovery import is_library_function, is_our_kernel
from kernelparity.ports.origins import file_of

_INSTALLED = {"site-packages", "dist-packages"}


def source_of(port: ModuleType, loaded: Iterable[str]) -> bytes:
    """Its own text and then its modules', whatever their folder, order or line endings.

    `loaded` names the modules that came with importing the port. Compiled ones are left out, since
    two machines seldom build the same bytes.
    """
    own = Path(getattr(port, "__file__", None) or "").resolve()
    users = (f for f in vars(port).values() if not (is_library_function(f) or is_our_kernel(f)))
    others = {*filter(None, map(file_of, users)), *_own_files(port, loaded)} - {own}
    return b"".join([_text(own), *(text for _, text in sorted((f.name, _text(f)) for f in others))])


def _text(file: Path) -> bytes:
    is_source = file.suffix == ".py" and file.is_file()
    return file.read_bytes().replace(b"\r\n", b"\n") if is_source else b""


def _own_files(port: ModuleType, loaded: Iterable[str]) -> set[Path]:
    """Import statements are followed too, since one inside a function has not run yet."""
    package, files = port.__name__.partition(".")[0], set[Path]()
    standard = Path(sysconfig.get_path("stdlib"))
    waiting = [_spec_of(port), *(_spec_of(sys.modules.get(name)) for name in loaded)]
    followed: set[str] = set()
    while waiting:
        if not ((spec := waiting.pop()) and spec.origin and spec.origin.endswith(".py")):
            continue
        top, file = spec.name.partition(".")[0], Path(spec.origin)
        is_library = bool(_INSTALLED & {*file.parts}) or file.is_relative_to(standard)
        if top == "kernelparity" or (is_library and top != package) or file.resolve() in files:
            continue
        files.add(file.resolve())
        names = {*_imported_by(file, spec.parent or "")} - followed
        followed |= names
        waiting += map(_find, names)
        # A module that is loaded from a path need not be in `sys.modules`.
        held = getattr(sys.modules.get(spec.name), "__dict__", {}).values()
        waiting += (_spec_of(value) for value in held if issubclass(type(value), ModuleType))
    return files


def _spec_of(module: object) -> ModuleSpec | None:
    """Looked up statically, so that a lazy module stays unloaded."""
    spec = inspect.getattr_static(module, "__spec__", None)
    return spec if isinstance(spec, ModuleSpec) else None


def _find(name: str) -> ModuleSpec | None:
    """Runs no code of the module, or of its packages."""
    if name in sys.modules:
        return _spec_of(sys.modules[name])
    parent, _, last = name.rpartition(".")
    if not parent:
        return importlib.util.find_spec(name)
    above = _find(parent)
    folders = list(above.submodule_search_locations or ()) if above else []
    if spec := PathFinder.find_spec(last, folders):
        spec.name = name
    return spec


def _imported_by(file: Path, package: str) -> Iterator[str]:
    """Each name that may be a module, and the packages above it."""
    try:
        nodes: list[ast.AST] = [ast.parse(_text(file))]
    except (SyntaxError, ValueError):
        return  # the port fails by itself if it ever imports this file
    while nodes:
        node = nodes.pop()
        nodes += (child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr))
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        start: list[str] = []
        if isinstance(node, ast.ImportFrom):
            above = package.rsplit(".", node.level - 1)[0] if node.level else ""
            start = [part for part in f"{above}.{node.module or ''}".split(".") if part]
        for alias in node.names:
            parts = [*start, *alias.name.split(".")]
            yield from (".".join(parts[:end]) for end in range(1, len(parts) + 1))
