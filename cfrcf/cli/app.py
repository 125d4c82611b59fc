"""The list of commands, and how their failures reach the user."""

import io
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import Annotated

import typer

from ..extras import MissingExtraError
from ..scale import scale_is_settled
from .audit import audit
from .compare import compare
from .console import note
from .evaluate import demo, evaluate
from .explain import explain
from .extract import extract
from .option_groups import spread_groups
from .predict import predict
from .recipes import recipes
from .train import train

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)
_COMMANDS = demo, audit, evaluate, compare, train, predict, explain, extract, recipes
for _command in _COMMANDS:
    app.command()(spread_groups(_command))


@app.callback(invoke_without_command=True)
def _cfrcf(
    show_version: Annotated[
        bool, typer.Option("--version", help="Show the version.")
    ] = False,
) -> None:
    """Classify small sets of medical images, and score the classifier by patient.

    Research software, not a medical device.
    """
    if show_version:
        print(f"cfrcf {version('cfrcf')}")
        raise typer.Exit


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit status.

    Parameters
    ----------
    arguments : sequence of str, optional
        By default, the process's own.
    """
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        # An odd file name must not end the run, and CSV brings its own line ends.
        sys.stdout.reconfigure(errors="backslashreplace", newline="")
    try:
        with scale_is_settled():
            return app(arguments or ["--help"], "cfrcf", standalone_mode=False) or 0
    except typer.TyperException as error:
        note(f"Error: {error.format_message()} (See --help.)")
        return error.exit_code
    except (ValueError, OSError, MemoryError, MissingExtraError) as error:
        note(f"Error: {_cause(error)}")
        return 1


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, MemoryError) and not isinstance(error, ValueError):
        return "The memory ran out. Use a smaller --size, or fewer images."
    return str(error)
