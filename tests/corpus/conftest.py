import pytest

from kernelparity import gpu_wgpu
from kernelparity.gpu_wgpu import selection


@pytest.fixture
def lavapipe(monkeypatch):
    """The adapter on which the witnesses of races and of uncleared memory are known to show."""
    monkeypatch.setattr(selection, "_chosen", None)
    try:
        gpu_wgpu.use_adapter("lavapipe")
    except RuntimeError as missing:
        pytest.skip(str(missing))
