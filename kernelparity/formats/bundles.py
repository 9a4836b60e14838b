"""A saved report with its case files."""

from pathlib import Path

from kernelparity.core.cases import Profile
from kernelparity.core.errors import CannotRun
from kernelparity.formats.reading import blaming
from kernelparity.reports import storage
from kernelparity.reports.merge import Bundle


def load_bundle(path: Path) -> Bundle:
    """A report.json is of use without its folder: a missing case file is left out."""
    report, folder = storage.load(path), folder_of(path)
    present = [f.case_file for f in report.findings if (folder / f.case_file).is_file()]
    with blaming(folder):
        return Bundle(report, {name: (folder / name).read_bytes() for name in present})


def find_case_file(name: str, saved: Path) -> tuple[Path, Profile]:
    """`name` is a case file, or the id of a finding of the saved report or of an earlier run there.

    The profile is the one to judge it by, unless the user says otherwise.
    """
    path = Path(name)
    if path.suffix or path.name != name or path.is_file():
        return path, "portable"
    if not saved.exists():
        raise CannotRun(f"There is no report {saved} to look for {name} in. Name it with --report.")
    profile = storage.load(saved).run.profile
    for suffix in ".json", ".json.gz":
        if (path := folder_of(saved) / "findings" / f"{name}{suffix}").is_file():
            return path, profile
    raise CannotRun(f"{saved} has no finding {name!r}. Name its report with --report.")


def folder_of(path: Path) -> Path:
    """A report is named by its report.json or by its folder."""
    return path if path.is_dir() else path.parent
