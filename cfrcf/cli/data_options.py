"""The options that say which data to read, and which of it to test on."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import cfrcf

from .console import note

if TYPE_CHECKING:
    from ..datasets import Dataset

_data_option = partial(typer.Option, rich_help_panel="Reading the data")
_split_option = partial(typer.Option, rich_help_panel="What to test on")

Outside = Annotated[
    Path | None,
    _split_option(metavar="DATA", exists=True, help="An outside set to test on."),
]


def _column(role: str) -> Any:
    return _data_option(metavar="NAME", help=f"The sheet's column of {role}.")


def _parse_window(text: str) -> tuple[float, float]:
    try:
        center, width = map(float, text.split(","))
    except ValueError:
        raise typer.BadParameter("give two numbers, such as -600,1500.") from None
    return center, width


@dataclass(frozen=True)
class Data:
    """A data set, and how to read it. The fields are `load_dataset`'s parameters."""

    path: Annotated[
        Path,
        typer.Argument(
            metavar="DATA",
            exists=True,
            help="A folder per class, a folder with a label sheet, a sheet or an .npz.",
        ),
    ]
    window: Annotated[
        Any,
        _data_option(
            metavar="CENTER,WIDTH",
            parser=_parse_window,
            help="Replace the window of DICOM CT slices. A model remembers it.",
        ),
    ] = None
    sheet: Annotated[
        Path | None, _data_option(help="The CSV, TSV or XLSX label sheet, or 'none'.")
    ] = None
    worksheet: Annotated[
        str | None, _data_option(metavar="NAME", help="The workbook's worksheet.")
    ] = None
    file_column: Annotated[str | None, _column("file names")] = None
    label_column: Annotated[str | None, _column("labels")] = None
    patient_column: Annotated[str | None, _column("patients")] = None
    split_column: Annotated[str | None, _column("train, val and test")] = None
    patient_level: Annotated[
        int | None,
        _data_option(
            metavar="N", help="The Nth folder inside DATA is the patient; 0 for none."
        ),
    ] = None
    patient_pattern: Annotated[
        str | None,
        _data_option(metavar="REGEX", help="Finds the patient in a file's name."),
    ] = None

    def load(self, prepare: Callable[[Any], Any], **options: Any) -> "Dataset":
        """Read and prepare the images, and say what was found."""
        dataset = cfrcf.load_dataset(**vars(self), prepare=prepare, **options)
        note(*dataset.notes)
        return dataset

    def at(self, path: Path) -> "Data":
        """Return another data set, to be read in the same way from its own sheet."""
        no_sheet = str(self.sheet).lower() == "none"
        return replace(self, path=path, sheet=self.sheet if no_sheet else None)

    def files(self, dataset: "Dataset") -> list[Path]:
        """List what was read, and so must not be overwritten."""
        return [self.path, *dataset.sheets, *dataset.paths]


@dataclass(frozen=True)
class Testing:
    """Which images to test on."""

    folds: Annotated[int, _split_option(metavar="N", min=2, help="How many folds.")] = 5
    given_split: Annotated[
        bool,
        _split_option("--given-split", help="Use the data's own split, not folds."),
    ] = False
    test: Outside = None
