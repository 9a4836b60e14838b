import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
ACTIONLINT = shutil.which(ROOT / ".venv/actionlint/bin/actionlint") or shutil.which("actionlint")

pytestmark = pytest.mark.skipif(not ACTIONLINT, reason="actionlint is not installed")


def complaints(workflow):
    done = subprocess.run(
        [ACTIONLINT, "-"], input=workflow, capture_output=True, text=True, check=False
    )
    return done.returncode, done.stdout + done.stderr


def test_the_example_workflow_passes_actionlint():
    assert complaints((ROOT / "examples/github-actions.yml").read_text()) == (0, "")


def test_the_porting_guides_workflow_passes_actionlint():
    [workflow] = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/porting.md").read_text(), re.DOTALL)
    assert complaints(workflow) == (0, "")
