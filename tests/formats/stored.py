"""Files as the first release wrote them. Every later release must open them: never edit them."""

from pathlib import Path

from kernelparity.reports.storage import load

FORMAT_1 = Path(__file__).with_name("format1")


def stored_finding():
    (finding,) = load(FORMAT_1 / "report").findings
    return finding
