"""The command line. Each command imports the engine only when it runs, so --help is quick."""

import io
import signal
import sys

import typer

from kernelparity.cli import checking, inspecting, replaying, reporting, vectors
from kernelparity.cli.options import INTERRUPTED
from kernelparity.core.errors import CannotRun
from kernelparity.reports.escaping import one_line

_CANNOT_RUN = 2

app = typer.Typer(
    help="Find where a port of TensorFlow's ops differs from TensorFlow.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.callback(invoke_without_command=True)(inspecting.version)
for command in (
    checking.check,
    replaying.replay,
    reporting.accept,
    reporting.report,
    reporting.diff,
    reporting.merge,
    vectors.export,
    vectors.judge,
    inspecting.backends,
):
    app.command()(command)


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a CI job's cancel is a Ctrl-C
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a port may say more than ASCII holds
    try:
        sys.exit(app(prog_name="kernelparity", standalone_mode=False))
    except typer.Abort:
        sys.exit(INTERRUPTED)
    except CannotRun as error:
        message = str(error)
    except typer.TyperException as error:
        if len(sys.argv) == 1:
            print(error.format_message())
            sys.exit(_CANNOT_RUN)
        message = f"{error.format_message()} See --help."
    except Exception:
        # Python's own status for this is 1, which would read as a finding.
        sys.excepthook(*sys.exc_info())
        sys.exit(_CANNOT_RUN)
    print(f"kernelparity: {one_line(message)}", file=sys.stderr)
    sys.exit(_CANNOT_RUN)
