"""``cfrcf train``."""

from pathlib import Path
from typing import Annotated

import typer

import cfrcf

from .console import note
from .data_options import Data
from .destinations import check_output
from .model_options import RECIPE, Recipe, Training
from .shrinking import Reader


def train(
    data: Data,
    training: Training,
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="MODEL", help="The model file to write."
        ),
    ],
    recipe: Recipe = RECIPE,
    given_split: Annotated[
        bool,
        typer.Option("--given-split", help="Leave out the data's own test images."),
    ] = False,
) -> None:
    """Train a model on the data, and save it."""
    import numpy as np

    from ..evaluation.duplicates import find_copies, join_groups
    from ..evaluation.plans import apart_from
    from ..fitting import fit_by_patient
    from ..settings import set_where_known

    check_output(output)
    model = training.model(recipe, data.window)
    reader = Reader({recipe: model})
    dataset, _, sketches = reader.unpack(reader.load(data))
    check_output(output, data.files(dataset))
    # As in ``evaluate``, so that this is the model whose score that gives.
    groups = join_groups(dataset.groups, find_copies(sketches))
    rows = np.arange(len(dataset))
    if given_split:
        rows = apart_from(*dataset.given_split(), groups)
    model = fit_by_patient(
        model, dataset.images[rows], dataset.labels[rows], groups[rows]
    )
    set_where_known(model, verbose=False)
    cfrcf.save_model(model, output)
    note(f"Wrote {output}, trained on {len(rows):,} images.")
