"""Installs the Debian packages that are missing, saying so first. Elsewhere it only names them.

python .ci/system_packages.py GROUP...     where a group is venv, adapter or tests
"""

import ctypes.util
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path


def _has_adapter() -> bool:
    probe = "import kernelparity.gpu_wgpu as gpu; assert gpu.adapters()"
    return subprocess.run([sys.executable, "-c", probe], capture_output=True).returncode == 0


def _has_lavapipe() -> bool:
    return any(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"))


def _has_llvmpipe() -> bool:
    return all(ctypes.util.find_library(name) for name in ("EGL", "EGL_mesa"))


def _on_path(program: str) -> Callable[[], bool]:
    return lambda: shutil.which(program) is not None


# What is needed, how to tell that it is there, and the packages that bring it.
GROUPS: dict[str, list[tuple[str, Callable[[], bool], str]]] = {
    "venv": [("Python's venv module", lambda: False, "python3-venv")],
    "adapter": [("a WebGPU adapter", _has_adapter, "mesa-vulkan-drivers")],
    "tests": [
        ("the lavapipe adapter", _has_lavapipe, "mesa-vulkan-drivers"),
        ("the llvmpipe adapter", _has_llvmpipe, "libegl1 libegl-mesa0 libgl1-mesa-dri"),
        ("Chromium", _on_path("chromium"), "chromium chromium-sandbox"),
        ("Node", _on_path("npm"), "nodejs npm"),
        ("a C compiler", _on_path("cc"), "gcc libc6-dev"),
    ],
}


def main() -> None:
    missing = [need for group in sys.argv[1:] for need in GROUPS[group] if not need[1]()]
    if not missing:
        return
    packages = list(dict.fromkeys(name for *_, names in missing for name in names.split()))
    lacking = f"This machine lacks {', '.join(what for what, *_ in missing)}."
    if not shutil.which("apt-get"):
        sys.exit(f"{lacking} Install what Debian calls {' '.join(packages)}, and run make again.")
    print(f"{lacking} Installing with apt-get: {' '.join(packages)}", flush=True)
    apt = ["sudo"] * (os.geteuid() != 0) + ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
    # Chromium's recommendations would enable printer discovery, a network service.
    install = ["install", "--no-install-recommends", *packages]
    try:
        subprocess.run([*apt, "update", "-qq"], check=True)
        subprocess.run([*apt, "-qq", "--yes", *install], check=True)
    except (OSError, subprocess.CalledProcessError):
        sys.exit(f"That failed. As root, run: apt-get {' '.join(install)}")


if __name__ == "__main__":
    main()
