"""Serves a NumPy port of the example ops over the protocol, written from docs/protocol.md alone."""

import base64
import json
import runpy
import sys
from pathlib import Path

import numpy as np

FUNCTIONS = {"StringSplit": "string_split", "RaggedGather": "ragged_gather", "Unique": "unique"}


def decode(tensor):
    if isinstance(tensor, list):
        return list(map(decode, tensor))
    data = base64.b64decode(tensor["data"])
    if tensor["dtype"] != "string":
        return np.frombuffer(data, tensor["dtype"]).reshape(tensor["shape"])
    ends = zip(np.cumsum(tensor["lengths"]), tensor["lengths"], strict=True)
    return np.array([data[end - n : end] for end, n in ends], object).reshape(tensor["shape"])


def encode(array):
    if array.dtype == object:
        data, fields = b"".join(array), {"dtype": "string", "lengths": list(map(len, array))}
    else:
        data, fields = array.tobytes(), {"dtype": array.dtype.name}
    return {**fields, "shape": array.shape, "data": base64.b64encode(data).decode()}


def answer(port, request):
    inputs = {name: decode(tensor) for name, tensor in request["inputs"].items()}
    attrs = {name: attr["value"] for name, attr in request["attrs"].items()}
    try:
        results = port[FUNCTIONS[request["op"]]](**inputs, **attrs)
    except ValueError as error:
        return {"status": "rejected", "message": str(error)}
    spread = [array for part in results for array in (part if isinstance(part, list) else [part])]
    return {"status": "ok", "outputs": list(map(encode, spread))}


if __name__ == "__main__":
    sys.path.insert(0, str(Path(sys.argv[1]).parent))
    port = runpy.run_path(sys.argv[1])
    print(json.dumps({"protocol": 1, "ops": {op: {} for op in FUNCTIONS}}), flush=True)
    for request in map(json.loads, sys.stdin):
        print(json.dumps({"id": request["id"], **answer(port, request)}), flush=True)
