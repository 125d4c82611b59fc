"""Results go to standard output; notes and progress to standard error."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Column, Table


def note(*lines: str) -> None:
    """Tell the user something that is not a result."""
    for line in lines:
        print(line, file=sys.stderr)


def note_failure(path: Path, error: Exception) -> None:
    """Say why one file of many has no result."""
    note(str(error) if str(path) in str(error) else f"{path}: {error}")


def say(text: str, indent: str = "") -> None:
    """Print a paragraph of the results, folded only for a terminal."""
    if sys.stdout.isatty():
        text = textwrap.fill(text, min(88, shutil.get_terminal_size().columns) - 4)
    print(textwrap.indent(text, indent))


def show_table(header: list[str], rows: list[list[str]]) -> None:
    """Print a table whose first column names the rows, and an empty line."""
    width = None if sys.stdout.isatty() else 1000
    console = Console(markup=False, emoji=False, width=width)
    columns = zip(header, *rows, strict=True)
    if sum(2 + max(map(len, column)) for column in columns) > console.width:
        # Each interval goes under its score, without which no line would fit.
        rows = [
            [name, *(c.replace(", ", ",").replace(" ", "\n") for c in cells)]
            for name, *cells in rows
        ]
    numbers = (Column(name, justify="right", no_wrap=True) for name in header[1:])
    table = Table(
        Column(header[0], overflow="fold"),
        *numbers,
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
    )
    for row in rows:
        table.add_row(*row)
    console.print(table)
    print()


def with_progress(
    items: Iterable[Any], total: int, description: str, quiet: bool = False
) -> Iterator[Any]:
    """Yield the items, under a progress bar if someone is watching."""
    console = Console(stderr=True, markup=False, emoji=False)
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=quiet or not console.is_terminal,
    ) as progress:
        yield from progress.track(items, total, description=description)
