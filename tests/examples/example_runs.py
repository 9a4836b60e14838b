"""The example ops and ports, as they are named on a command line."""

import shlex
import sys
from pathlib import Path

from tests.ports.checking import ROOT

FOLDER = ROOT / "examples/ops"
OPS = {"StringSplit": "string_split", "RaggedGather": "ragged_gather", "Unique": "unique"}
RIGHT, FAULTY = str(FOLDER / "numpy_port.py"), str(FOLDER / "faulty_port.py")
PIPED = [sys.executable, str(Path(__file__).with_name("piped_port.py"))]
PIPED_RIGHT = f"exec:{shlex.join([*PIPED, RIGHT])}"


def each(option, values):
    return [word for value in values for word in (option, str(value))]


FILES = [FOLDER / f"{module}.py" for module in OPS.values()]
OP_FILES, ONLY_THESE = each("--op-file", FILES), each("--op", OPS)
