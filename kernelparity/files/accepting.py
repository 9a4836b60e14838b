"""Writing the known-findings file from a report. The owner's comments and reasons are kept."""

from pathlib import Path
from typing import Any

import tomlkit

from kernelparity.backends.catalog import is_built_in
from kernelparity.errors import CannotRun
from kernelparity.files.case_files import StoredCase
from kernelparity.files.known import FORMAT, read_known, read_known_text
from kernelparity.files.plain_cases import case_to_plain
from kernelparity.files.reading import blaming
from kernelparity.reports.model import Finding, Report
from kernelparity.reports.storage import write_atomically

_OPENING = f"""\
# Faults that `kernelparity check --known` waives. Each entry waives one kind of failure, in the
# regions listed under `when`, for as long as its case still fails.
format = {FORMAT}
"""


def entry_text(finding: Finding, inline: StoredCase | None) -> str:
    """The finding as a `[[finding]]`. Without an inline case, it names the case's file."""
    fields: dict[str, Any] = {"id": finding.id, "reason": finding.reason or finding.title}
    # A port's path or command differs from machine to machine, so it is left unsaid.
    fields |= {"backend": finding.backend} if is_built_in(finding.backend) else {}
    fields |= {"op": finding.op, "kind": finding.kind}
    fields |= {"output": finding.output} if finding.output else {}
    fields |= {"flaky": True} if finding.flaky else {}
    lines = ["[[finding]]", *(f"{key} = {_inline(value)}" for key, value in fields.items())]
    lines += ["when = [", *(f"    {_inline(regions)}," for regions in finding.conditions), "]"]
    if inline is None:
        lines.append(f"case_file = {_inline(finding.case_file)}  # from this file's folder")
        return "\n".join(lines) + "\n"
    lines += [f"case.{name} = {_inline(v)}" for name, v in case_to_plain(inline.case).items()]
    if inline.earlier:
        lines.append(f"earlier = {_inline([case_to_plain(case) for case in inline.earlier])}")
    return "\n".join(lines) + "\n"


def _inline(value: Any) -> str:
    holder = tomlkit.array()
    holder.append(value)
    return holder.as_string()[1:-1]


def accept(report: Report, folder: Path, path: Path, reason: str | None) -> tuple[int, int]:
    """Add the report's new findings and drop its stale ones. Returns how many of each."""
    new = [finding for finding in report.findings if finding.status == "new"]
    if report.partial and any(not finding.shrunk for finding in new):
        raise CannotRun("The report is partial, with findings not yet shrunk. Run the check again.")
    present = (
        {entry.id for entry in read_known(path, report.run.op_files)} if path.exists() else set()
    )
    document = tomlkit.parse(read_known_text(path) if path.exists() else _OPENING)
    stale = present & {entry.id for entry in report.stale}
    entries: Any = document.get("finding", [])
    for index in reversed(range(len(entries))):
        if entries[index]["id"] in stale:
            del entries[index]
    if not entries:
        document.pop("finding", None)
    several_ports = sum(not is_built_in(backend) for backend in report.backends) > 1
    added = [finding for finding in new if finding.id not in present - stale]
    texts = [_adapted(finding, folder, path, reason, several_ports) for finding in added]
    kept = tomlkit.dumps(document)
    text = "\n".join([kept.replace("\r\n", "\n").rstrip("\n") + "\n", *texts])
    write_atomically(path, (text.replace("\n", "\r\n") if "\r\n" in kept else text).encode())
    return len(added), len(stale)


def _adapted(finding: Finding, folder: Path, path: Path, reason: str | None, named: bool) -> str:
    with blaming(f"{folder}, finding {finding.id}"):
        document = tomlkit.parse(finding.known_entry)
    entries: Any = document["finding"]
    entry = entries[0]
    if reason:
        entry["reason"] = reason
    if named:
        entry["backend"] = finding.backend
    if "case_file" in entry:
        entry["case_file"] = f"{path.stem}-cases/{Path(finding.case_file).name}"
        with blaming(folder / finding.case_file):
            content = (folder / finding.case_file).read_bytes()
        write_atomically(path.parent / entry["case_file"], content)
    return tomlkit.dumps(document)
