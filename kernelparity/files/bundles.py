"""A saved report with its case files."""

from pathlib import Path

from kernelparity.files.reading import blaming
from kernelparity.reports import storage
from kernelparity.reports.merge import Bundle


def load_bundle(path: Path) -> Bundle:
    """A report.json is of use without its folder: a missing case file is left out."""
    report, folder = storage.load(path), folder_of(path)
    present = [f.case_file for f in report.findings if (folder / f.case_file).is_file()]
    with blaming(folder):
        return Bundle(report, {name: (folder / name).read_bytes() for name in present})


def folder_of(path: Path) -> Path:
    """A report is named by its report.json or by its folder."""
    return path if path.is_dir() else path.parent
