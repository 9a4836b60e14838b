import json
from pathlib import Path

import msgspec
import pytest
from jsonschema import Draft202012Validator

from kernelparity import reference
from kernelparity.formats.schemas import MODELS, schema_of
from kernelparity.ports.functions import host
from kernelparity.protocol.messages import Request
from tests.formats.stored import FORMAT_1

DOCS = Path(__file__).parents[2] / "docs"
VECTORS = (FORMAT_1 / "vectors.jsonl").read_text().splitlines()


def validator(name):
    return Draft202012Validator(json.loads((DOCS / f"schemas/{name}.schema.json").read_text()))


@pytest.mark.parametrize("name", MODELS)
def test_the_published_schema_is_current(name):
    published = json.loads((DOCS / "schemas" / name).read_text())
    Draft202012Validator.check_schema(published)
    assert published == schema_of(MODELS[name]), (
        "python -m kernelparity.formats.schemas docs/schemas"
    )


def test_a_real_conversation_validates():
    requests = [msgspec.json.decode(line, type=Request) for line in VECTORS]
    greeting, answer = host(reference, [request.op for request in requests], {})
    for message in greeting, *requests, *map(answer, requests):
        validator("protocol").validate(json.loads(msgspec.json.encode(message)))


def test_real_files_validate():
    validator("case-file").validate(json.loads((FORMAT_1 / "case.json").read_text()))
    for vector in map(json.loads, VECTORS):
        validator("vector").validate(vector)
        validator("protocol").validate(vector)


@pytest.mark.parametrize(
    "message",
    [
        {"id": 1, "status": "fine"},
        {"id": 1, "status": "ok", "outputs": [{"dtype": "float", "shape": [], "data": ""}]},
        {"protocol": 1, "ops": {"Bincount": {"max_rnak": 1}}},
    ],
)
def test_a_wrong_message_does_not_validate(message):
    assert not validator("protocol").is_valid(message)
