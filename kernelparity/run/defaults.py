"""The defaults of the command line and the pytest plugin. Importing this costs nothing."""

BACKENDS = ("reference", "wgpu")
CASES = 1000
TIMEOUT_SECONDS = 10.0
MEMORY_GIB = 4.0
OUT = "kernelparity-report"
