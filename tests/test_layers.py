"""Imports point one way. docs/architecture.md lists the layers."""

import ast
from pathlib import Path

import pytest

import kernelparity

PACKAGE = Path(kernelparity.__file__).parent
# Each part may import those on earlier lines.
LAYERS = [
    "__version__ arguments errors cases",
    "floats encoding notation regions importing",
    "capabilities reference gpu_wgpu reports",
    "comparison",
    "generation",
    "ops protocol",
    "ports",
    "backends",
    "oracle",
    "search",
    "files",
    "run",
    "cli pytest_plugin",
]
RANK = {part: rank for rank, line in enumerate(LAYERS) for part in line.split()}


def imported_parts(part):
    paths = (
        [PACKAGE / f"{part}.py"]
        if not (PACKAGE / part).is_dir()
        else (PACKAGE / part).rglob("*.py")
    )
    for node in (node for path in paths for node in ast.walk(ast.parse(path.read_text()))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("kernelparity"):
            yield from (f"{node.module}.{name.name}".split(".")[1] for name in node.names)


@pytest.mark.parametrize("part", [part for part in RANK if part != "__version__"])
def test_a_part_imports_only_what_lies_below_it(part):
    assert {other for other in imported_parts(part) if RANK[other] >= RANK[part]} <= {part}
