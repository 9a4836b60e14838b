"""A finding's reproducers: files that show it without kernelparity."""

import keyword
from importlib.resources import files
from pathlib import PurePosixPath
from typing import Any

from jinja2 import StrictUndefined, Template

from kernelparity.core.encoding import decode_attr, decode_case
from kernelparity.reports import wording
from kernelparity.reports.escaping import clip, one_line
from kernelparity.reports.jasmine import jasmine_test
from kernelparity.reports.literals import attr_source, tensor_source
from kernelparity.reports.model import Finding

_SCRIPT: Template = Template(
    files("kernelparity.reports").joinpath("templates/reproducer.py.jinja").read_text("utf-8"),
    undefined=StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
_MOST_CHARACTERS = 600


def reproducers(finding: Finding) -> dict[str, str]:
    """Each one's source, by its path from the report's folder."""
    sources = {f"findings/{finding.id}.py": python_script(finding)}
    if finding.backend.startswith("tfjs-"):
        sources[f"findings/{finding.id}.spec.js"] = jasmine_test(finding)
    return sources


def python_script(finding: Finding) -> str:
    """Needs only NumPy and TensorFlow. A large case is read from its file, beside the script."""
    arguments: dict[str, str] = {}
    if not isinstance(finding.case, str):
        case = decode_case(finding.case)
        arguments |= {name: _input_source(value) for name, value in case.inputs.items()}
        arguments |= {name: attr_source(value) for name, value in case.attrs.items()}
    for name, attr in finding.tensorflow_attrs.items():
        arguments[name] = attr_source(decode_attr(attr))
    comments = [
        f"Finding {finding.id} of {finding.backend}, in {finding.op}:",
        finding.title,
        *wording.caveats(finding),
        *(f"Earlier call: {call}" for call in wording.earlier_calls(finding)),
    ]
    if finding.smallest.layout != "contiguous":
        comments.append(f"The port was given {finding.smallest.layout} inputs.")
    large = isinstance(finding.case, str)
    return _SCRIPT.render(
        comments=map(_line, comments),
        case_file=ascii(PurePosixPath(finding.case_file).name) if large else None,
        function=f"tf.raw_ops.{finding.op}"
        if _is_name(finding.op)
        else f"getattr(tf.raw_ops, {finding.op!a})",
        arguments=[
            f"{name}={source}" if _is_name(name) else f"**{{{name!a}: {source}}}"
            for name, source in arguments.items()
        ],
        recorded=ascii(_line(f"{finding.backend} (recorded): {finding.smallest.actual.text}")),
    )


def _input_source(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(tensor_source, value))}]"
    return tensor_source(value)


def _is_name(text: str) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text)


def _line(text: str) -> str:
    return one_line(clip(text, _MOST_CHARACTERS))
