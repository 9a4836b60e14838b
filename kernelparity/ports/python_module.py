"""Serves a Python port: `python -m kernelparity.ports.python_module PATH_OR_MODULE OP...`."""

import sys

from kernelparity.core.importing import load_module
from kernelparity.ports.functions import host
from kernelparity.protocol.serving import serve

if __name__ == "__main__":
    serve(lambda: host(load_module(sys.argv[1]), sys.argv[2:], {}))
