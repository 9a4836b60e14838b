"""The JSON Schema of report.json. Running this module prints docs/schemas/report.schema.json."""

import json
from typing import Any

import msgspec

from kernelparity.reports.model import FORMAT, Report


def report_schema() -> dict[str, Any]:
    schema = msgspec.json.schema(Report)
    schema["$defs"]["Report"]["properties"]["format"] = {"const": FORMAT}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


if __name__ == "__main__":
    print(json.dumps(report_schema(), indent=2))
