"""The options that several commands share."""

import ast
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import cfrcf

from .console import note
from .startup import heavy_imports

if TYPE_CHECKING:
    from ..datasets import Dataset

_data_option = partial(typer.Option, rich_help_panel="Reading the data")
_model_option = partial(typer.Option, rich_help_panel="The model")
_split_option = partial(typer.Option, rich_help_panel="What to test on")

RECIPE = "cfrcf"
Recipe = Annotated[
    str, _model_option(metavar="NAME", help="The method: see 'cfrcf recipes'.")
]
Recipes = Annotated[
    list[str] | None,
    _model_option(
        "--recipe",
        metavar="NAME",
        help="Once for each method, the baseline first. By default, four quick ones.",
    ),
]
Outside = Annotated[
    Path | None,
    _split_option(metavar="DATA", exists=True, help="An outside set to test on."),
]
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


def _column(role: str) -> Any:
    return _data_option(metavar="NAME", help=f"The sheet's column of {role}.")


def _parse_window(text: str) -> tuple[float, float]:
    try:
        center, width = map(float, text.split(","))
    except ValueError:
        raise typer.BadParameter("give two numbers, such as -600,1500.") from None
    return center, width


def _parse_parameter(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ValueError(f"--set takes NAME=VALUE, such as epochs=5, not {text!r}.")
    words = {"true": True, "false": False, "none": None}
    try:
        return name, ast.literal_eval(value)
    except (ValueError, SyntaxError):
        return name, words.get(value.lower(), value)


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

    def load(self, prepare: Callable[[Any], Any]) -> "Dataset":
        """Read and prepare the images, and say what was found."""
        dataset = cfrcf.load_dataset(**vars(self), prepare=prepare)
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
class Training:
    """How to train a recipe."""

    size: Annotated[
        int | None,
        _model_option(
            metavar="PIXELS",
            help="The side that images are resized to, if not the recipe's.",
        ),
    ] = None
    seed: Annotated[
        int,
        _model_option(
            metavar="N", min=0, max=2**32 - 1, help="One seed gives one result."
        ),
    ] = 0
    device: Annotated[
        str, _model_option(metavar="NAME", help="Where to train: auto, cpu or cuda.")
    ] = "auto"
    set: Annotated[
        list[str] | None,
        _model_option(
            metavar="NAME=VALUE",
            help="A parameter of the recipe, such as epochs=5. Once for each.",
        ),
    ] = None

    @heavy_imports()
    def model(self, recipe: str, window: tuple[float, float] | None = None) -> Any:
        """Return the unfitted model."""
        params = {"device": self.device, "random_state": self.seed, "verbose": True}
        reading = {"size": self.size, "window": window}
        params |= {name: value for name, value in reading.items() if value is not None}
        params |= map(_parse_parameter, self.set or ())
        return cfrcf.recipe(recipe, **params)


@dataclass(frozen=True)
class Testing:
    """Which images to test on."""

    folds: Annotated[int, _split_option(metavar="N", min=2, help="How many folds.")] = 5
    given_split: Annotated[
        bool,
        _split_option("--given-split", help="Use the data's own split, not folds."),
    ] = False
    test: Outside = None


def as_typed(*groups: Any) -> list[str]:
    """Spell the options that are not at their defaults, with no folder in a path."""
    words = []
    for group in groups:
        for field in fields(group):
            value = getattr(group, field.name)
            if isinstance(value, list):
                words += [f"--{field.name}={_last_name(item)}" for item in value]
            elif field.name != "path" and value != field.default:
                text = value.name if isinstance(value, Path) else str(value)
                text = ",".join(map(str, value)) if isinstance(value, tuple) else text
                flag = f"--{field.name.replace('_', '-')}"
                words.append(flag if value is True else f"{flag}={text}")
    return words


def _last_name(parameter: str) -> str:
    name, _, value = parameter.partition("=")
    return f"{name}={Path(value).name if Path(value).is_file() else value}"


def spread_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each field of a command's dataclass parameters as an option."""
    own = dict(inspect.signature(command).parameters)
    groups = {
        name: own.pop(name).annotation
        for name in list(own)
        if is_dataclass(own[name].annotation)
    }
    inner = {name: inspect.signature(cls).parameters for name, cls in groups.items()}

    @wraps(command)
    def gathered(**options: Any) -> None:
        for name, cls in groups.items():
            options[name] = cls(**{field: options.pop(field) for field in inner[name]})
        command(**options)

    parameters = [p for group in (own, *inner.values()) for p in group.values()]
    signature = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in parameters])
    vars(gathered)["__signature__"] = signature
    gathered.__annotations__ = {p.name: p.annotation for p in parameters}
    return gathered
