"""The commands that work on saved reports: `accept`, `report`, `diff` and `merge`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kernelparity.cli import options
from kernelparity.core.errors import CannotRun

Saved = Annotated[Path, Argument(metavar="REPORT", help="A report.json, or its folder.")]


def accept(
    known: Annotated[Path, Option(metavar="FILE", help="The file to write or update.")],
    saved: Saved = options.DEFAULT_OUT,
    reason: Annotated[
        str | None, Option(metavar="TEXT", help="For the new entries. [default: their titles]")
    ] = None,
) -> None:
    """Record a report's findings as known.

    Adds the new findings to the file and drops the stale ones. Comments and reasons are kept.
    """
    from kernelparity.cli import display
    from kernelparity.formats.accepting import accept as update
    from kernelparity.formats.bundles import folder_of
    from kernelparity.reports import storage

    if reason is not None and not reason.strip():
        raise CannotRun("--reason is empty. Say why the findings are waived, or leave it out.")
    added, removed = update(storage.load(saved), folder_of(saved), known, reason)
    display.say(f"{known}: {added} added, {removed} removed as stale.")


def report(
    saved: Saved = options.DEFAULT_OUT,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where to write. [default: the report's folder]")
    ] = None,
) -> None:
    """Render a saved report again.

    Writes the HTML, JUnit XML, Markdown and reproducers. Exits 0 whatever the report holds.
    """
    from kernelparity.cli import display
    from kernelparity.formats.bundles import folder_of, load_bundle
    from kernelparity.reports import storage

    bundle, out = load_bundle(saved), out or folder_of(saved)
    storage.save(bundle.report, out, bundle.files)
    display.conclude(bundle.report, out)


def diff(
    old: Annotated[Path, Argument(metavar="OLD", help="The earlier report.")],
    new: Annotated[Path, Argument(metavar="NEW", help="The later report.")],
) -> int:
    """List the findings that are new and those that are fixed. Exits 1 if any is new."""
    from rich.console import Console

    from kernelparity.reports import storage
    from kernelparity.reports.difference import compare_reports
    from kernelparity.reports.terminal import print_difference

    difference = compare_reports(storage.load(old), storage.load(new))
    print_difference(difference, Console())
    return int(bool(difference.new))


def merge(
    folders: Annotated[list[Path], Argument(metavar="DIR", help="The shards' reports.")],
    out: options.Out = options.DEFAULT_OUT,
) -> int:
    """Add up the reports of a run's shards. Exits as check would."""
    from kernelparity.cli import display
    from kernelparity.formats.bundles import folder_of, load_bundle
    from kernelparity.reports import storage
    from kernelparity.reports.merge import merge_shards

    bundles = {str(folder): load_bundle(folder) for folder in folders}
    places = [folder_of(folder).resolve() for folder in folders]
    if len(set(places)) < len(places):
        raise CannotRun("One report is named twice. Name each shard's report once.")
    if out.resolve() in places:
        raise CannotRun(f"{out} is one of the reports to merge. Give another folder as --out.")
    merged = merge_shards(bundles)
    storage.save(merged.report, out, merged.files)
    return display.conclude(merged.report, out)
