import os
import subprocess
import sys

import pytest

from kernelparity import gpu_wgpu
from kernelparity.gpu_wgpu import selection


@pytest.fixture(autouse=True)
def restore_choice(monkeypatch):
    monkeypatch.setattr(selection, "_chosen", None)


def test_each_adapter_can_be_chosen_by_its_name_in_any_case():
    for about in gpu_wgpu.adapters():
        assert set(about) == {"name", "backend", "driver", "type"}
        gpu_wgpu.use_adapter(about["name"].swapcase())
        assert gpu_wgpu.describe()["adapter"] == about["name"]


def test_an_adapter_can_be_chosen_by_its_backend():
    backend = gpu_wgpu.adapters()[-1]["backend"]
    gpu_wgpu.use_adapter(backend.lower())
    assert gpu_wgpu.describe()["backend"] == backend


def test_an_unknown_name_lists_the_adapters():
    with pytest.raises(RuntimeError, match="named 'abacus'") as error:
        gpu_wgpu.use_adapter("abacus")
    assert gpu_wgpu.adapters()[0]["name"] in str(error.value)


@pytest.mark.skipif(sys.platform != "linux", reason="drivers are hidden through Linux's loaders")
def test_without_a_driver_import_works_and_a_call_says_what_to_install(tmp_path):
    loaders = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES", "__EGL_VENDOR_LIBRARY_FILENAMES"]
    hidden = dict.fromkeys(loaders, str(tmp_path / "absent.json"))
    script = "from kernelparity import gpu_wgpu as g; print(g.adapters()); g.complex_abs(1j)"
    child = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | hidden, capture_output=True, text=True
    )
    assert child.stdout == "[]\n"
    assert child.stderr.splitlines()[-1].startswith("RuntimeError: no WebGPU adapter was found")
    assert "mesa-vulkan-drivers" in child.stderr
