"""The `source` by which `merge` tells two builds of a Python port apart."""

import pytest

from tests.cli.running import python

PRINT_SOURCE = """
from kernelparity.ports.python_module import start_module
print(start_module("port.py", "Neg")[0].versions["source"])
"""
IMPORTS = {
    "a module": "import kernels.helper",
    "a constant": "from kernels.helper import SIGN",
    "through a module": "import kernels.middle",
    "by name": "__import__('kernels.helper')",
    "by path": "import importlib.util as u\n"
    "m = u.module_from_spec(u.spec_from_file_location('m', 'kernels/helper.py'))",
    "during a call": "def _later():\n    from kernels import middle",
}


def source(folder, statement, sign, newline="\n"):
    files = {
        "port.py": f"{statement}\ndef neg(x): return -x\n",
        "kernels/middle.py": "from . import helper\n",
        "kernels/helper.py": f"SIGN = {sign}\n",
        "unused.py": f"FOLDER = {folder.name!r}\n",
        "site-packages/library.py": f"BUILT_IN = {folder.name!r}\n",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, newline=newline)
    done = python(folder, "-c", PRINT_SOURCE)
    assert done.status == 0, done.err
    return done.out


@pytest.mark.parametrize("statement", IMPORTS.values(), ids=list(IMPORTS))
def test_it_follows_the_users_modules_however_they_are_imported(tmp_path, statement):
    assert source(tmp_path / "a", statement, -1) != source(tmp_path / "b", statement, 1)


def test_it_ignores_the_folder_line_endings_other_files_and_installed_libraries(tmp_path):
    statement = "import sys; sys.path.append('site-packages'); import library, kernels.middle"
    assert source(tmp_path / "a", statement, -1) == source(tmp_path / "b", statement, -1, "\r\n")
