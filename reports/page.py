"""The HTML report."""

from html import escape
from pathlib import Path

from kernelparity.reports.markdown import render_markdown
from kernelparity.reports.model import Report


def render_page(report: Report, directory: Path) -> str:
    text = escape(render_markdown(report, directory))
    return f'<!doctype html><meta charset="utf-8"><title>kernelparity</title><pre>{text}</pre>'
