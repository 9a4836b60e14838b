"""Whether a call was rejected, which for a queued call is known only after the next wait."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass
class Rejection:
    """It is shared by the rejected call and by every call that used its result."""

    message: str
    kind: type[Exception] = ValueError
    was_raised: bool = False

    def error(self) -> Exception:
        self.was_raised = True
        return self.kind(self.message)


@dataclass(slots=True)
class Verdict:
    """On one call. `sources` are those on the queued calls that made its arguments."""

    sources: Sequence["Verdict"] = ()
    rejection: Rejection | None = None

    def settle(self) -> None:
        """Call it after a wait, once the sources are settled. The earliest cause is kept."""
        for source in self.sources:
            if source.rejection:
                self.rejection = source.rejection
                break
        self.sources = ()

    def enforce(self) -> None:
        """Call it after a wait. Raises the rejection, if there is one."""
        self.settle()
        if self.rejection:
            raise self.rejection.error()
