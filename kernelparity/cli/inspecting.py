"""What is installed here: `backends` and `--version`."""

from typing import Annotated

import typer

from kernelparity import __version__


def version(
    wanted: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    if wanted:
        print(f"kernelparity {__version__}")
        raise typer.Exit


def backends() -> None:
    """List what can run here, and what is missing."""
    from kernelparity.backends.availability import availability
    from kernelparity.cli import display

    for name, ready, detail in availability():
        display.say(f"{name:<12} {'ready' if ready else 'missing' if name else '':<8} {detail}")
