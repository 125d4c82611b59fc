"""The files and folders that several commands take."""

from pathlib import Path
from typing import Annotated, Any

import typer

ModelFile = Annotated[
    Path, typer.Argument(metavar="MODEL", help="A file that 'cfrcf train' wrote.")
]
Images = Annotated[
    list[Path], typer.Argument(metavar="PATH...", help="Images, or folders of them.")
]


def output_folder(contents: str) -> Any:
    """Return the ``-o DIR`` option."""
    return typer.Option(
        "--output", "-o", metavar="DIR", help=f"The folder for {contents}."
    )
