"""docs/porting.md, followed step by step."""

import re
import shlex

from kernelparity.reports.storage import load
from tests.ports.checking import ROOT, kernelparity


def test_the_guides_port_fails_and_then_passes_with_its_known_finding(tmp_path):
    guide = (ROOT / "docs" / "porting.md").read_text()
    (tmp_path / "my_port.py").write_text(re.search(r"```python\n(.*?)```", guide, re.S)[1])
    lines = re.findall(r"^kernelparity (check my_port\.py.*|accept .*)$", guide, re.M)
    check, accept, check_again = map(shlex.split, lines)
    briefly = "--tier", "quick", "--cases", 100, "--oracle", "reference"

    assert kernelparity(*check, *briefly, cwd=tmp_path).returncode == 1
    assert [f.kind for f in load(tmp_path / "kernelparity-report").findings] == ["accepted"]
    assert kernelparity(*accept, cwd=tmp_path).returncode == 0
    assert kernelparity(*check_again, *briefly, cwd=tmp_path).returncode == 0
