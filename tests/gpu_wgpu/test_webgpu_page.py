import re
from pathlib import Path

from kernelparity import gpu_wgpu

PAGE = (Path(__file__).parents[2] / "docs/webgpu.md").read_text()


def test_the_examples_run():
    examples = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    assert examples
    exec("\n".join(examples), {})


def test_every_public_name_is_on_the_page():
    assert [name for name in gpu_wgpu.__all__ if name not in PAGE] == []
