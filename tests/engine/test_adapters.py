import pytest

from kernelparity.reports.storage import load
from tests.cli.running import kernelparity


@pytest.mark.parametrize("adapter", ["lavapipe", "llvmpipe", "swiftshader"])
def test_the_webgpu_kernels_are_strictly_exact_on(adapter, tmp_path):
    options = "--profile", "strict", "--tier", "quick", "--cases", 300
    done = kernelparity(tmp_path, "check", f"wgpu:{adapter}", *options)
    assert done.status == 0, done
    results = load(tmp_path / "kernelparity-report").results
    assert [(r.compared > 500, r.unsupported) for r in results] == [(True, 0)] * 5
