"""The summary for a CI job's page, in GitHub's Markdown."""

import re
from collections.abc import Iterable
from pathlib import Path

from kernelparity.reports import plain, wording
from kernelparity.reports.escaping import one_line
from kernelparity.reports.matrix import Cell, Matrix, cells, matrix, ops
from kernelparity.reports.model import Finding, Report

# GitHub drops a job summary of more than 1 MiB.
_MOST_FINDINGS = 50
# Markup, and what would turn into a link, a mention, an emoji or a formula.
_ACTIVE = re.compile(r"[\\`*_\[\]<>&~#$|@]|:(?=\S)|(?<=www)\.")


def render_markdown(report: Report, directory: Path) -> str:
    rows = matrix(report)
    findings = [finding for cell in cells(rows) for finding in cell.findings]
    new = [finding for finding in findings if finding.status == "new"]
    known = [finding for finding in findings if finding.status == "known"]
    blocks = [
        "## kernelparity",
        f"**{_text(wording.verdict(report))}**",
        *(f"> **Note:** {_text(notice)}" for notice in wording.notices(report)),
        *(f"> **Error:** {_text(error)}" for error in wording.errors(report)),
        _table(rows),
        _text(wording.settings(report)),
        _list("Stale known findings", map(plain.stale_line, report.stale)),
        "### New findings" if new else "",
        *(_finding(finding, report, directory) for finding in new[:_MOST_FINDINGS]),
        _rest(len(new)),
        _list("Known findings", (f"{plain.headline(f)} ({f.reason or f.id})" for f in known)),
        _list("Tolerated or not compared", filter(None, map(_forgiven, cells(rows)))),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _text(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", one_line(text).strip())


def _table(rows: Matrix) -> str:
    def said(cell: Cell) -> str:
        label = f"**{cell.label}**" if cell.state in ("new", "stale") else cell.label
        compared = cell.result.compared
        return f"{label} ({wording.counted(compared, 'case')})" if compared else label

    lines = [
        ["Backend", *map(_text, ops(rows))],
        ["---"] * (len(ops(rows)) + 1),
        *([_text(backend), *map(said, row.values())] for backend, row in rows.items()),
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if ops(rows) else ""


def _finding(finding: Finding, report: Report, directory: Path) -> str:
    # Every line starts with a label, so nothing in one can close the fence.
    text = plain.finding_text(finding, report, directory)
    return f"#### {_text(plain.headline(finding))}\n\n```text\n{text}\n```"


def _list(title: str, items: Iterable[str]) -> str:
    # A leading "-" or "1." would start a list inside the list.
    lines = [re.sub(r"^(\d*)([-+.)])", r"\1\\\2", _text(item)) for item in items]
    bullets = "\n".join(f"- {line}" for line in lines[:_MOST_FINDINGS])
    return f"### {title}\n\n{bullets}\n\n{_rest(len(lines))}".strip() if lines else ""


def _rest(count: int) -> str:
    return f"{count - _MOST_FINDINGS:,} more are in report.html." if count > _MOST_FINDINGS else ""


def _forgiven(cell: Cell) -> str:
    result = cell.result
    counts = {f"tolerated by {name}": count for name, count in result.allowances.items()}
    counts["unsupported"] = result.unsupported
    said = [f"{wording.counted(count, 'case')} {why}" for why, count in counts.items() if count]
    said += wording.other_skips(result)
    return f"{result.backend} {result.op}: {'; '.join(said)}" if said else ""
