"""``cfrcf extract``."""

import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import cfrcf

from .console import note, with_progress
from .data_options import Data
from .destinations import check_output
from .scheduler import with_scheduler
from .startup import heavy_imports

_CUBES = {
    "mp": "MorphologicalProfile",
    "emap": "AttributeProfile",
    "gabor": "GaborCube",
    "lbp": "LocalBinaryPattern",
}
_SIZE = 150


@with_scheduler
def extract(
    data: Data,
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="FILE", help="An .npz, or with --model a .csv."
        ),
    ],
    cube: Annotated[
        Literal["mp", "emap", "gabor", "lbp"] | None,
        typer.Option(help="Which cube to build, if not mp."),
    ] = None,
    size: Annotated[
        int | None,
        typer.Option(metavar="PIXELS", min=1, help=f"The cube's side, if not {_SIZE}."),
    ] = None,
    model_file: Annotated[
        Path | None,
        typer.Option("--model", metavar="MODEL", help="Give this model's features."),
    ] = None,
) -> None:
    """Save each image's cube, or a model's features, for other tools."""
    from ..batches import transform_many
    from ..io.outputs import nearest_folder, write_npz
    from ..io.spool import Spool
    from ..model_inputs import Reading, reading_of

    is_table = output.suffix.lower() == ".csv"
    if model_file and (cube or size or data.window):
        raise ValueError("A model has its own --cube, --size and --window. Drop them.")
    if output.suffix.lower() == ".npy" or (is_table and not model_file):
        raise ValueError(f"Cannot write this as {output.suffix}. Name an .npz file.")
    check_output(output, [model_file] if model_file else [])

    if model_file:
        with heavy_imports():
            transformer = cfrcf.load_model(model_file)
        if not hasattr(transformer, "transform"):
            raise ValueError(f"{model_file} holds a model that gives no features.")
        reading = reading_of(transformer)
        data = replace(data, window=reading.window)
    else:
        reading = Reading(size or _SIZE)

    # Patients, channels and depth are known only when every file has been read. Until
    # then the images wait beside the output, since the temporary folder can be memory.
    with tempfile.TemporaryFile(dir=nearest_folder(output)) as file:
        spool = Spool(file)
        dataset = data.load(
            lambda one: spool.put(reading.shrink(one)), require_labels=False
        )
        check_output(output, data.files(dataset))
        images: Iterator[Any] = map(spool.get, dataset.images)
        maps = {}
        if not model_file:
            examples = cfrcf.Resize(reading.size).fit_transform(spool.examples.values())
            transformer = getattr(cfrcf, _CUBES[cube or "mp"])(n_jobs=-1).fit(examples)
            maps["maps"] = transformer.get_feature_names_out().astype(str)
            images = (_stored_like(examples[0], image) for image in images)
        features = transform_many(transformer, images)
        rows = with_progress(features, len(dataset), "Extracting")
        if is_table:
            _write_table(output, _facts(dataset), rows)
        else:
            arrays = {f"{name}s": column for name, column in _facts(dataset).items()}
            write_npz(output, arrays | maps, "features", rows, len(dataset))
    note(f"Wrote {output}.")


def _stored_like(example: Any, image: Any) -> Any:
    """Give an image the channels and the dtype that the whole set needs."""
    import numpy as np

    from ..arrays import convert

    image = np.atleast_3d(convert(image, example.dtype))
    return np.broadcast_to(image, np.atleast_3d(example).shape)


def _facts(dataset: Any) -> dict[str, Any]:
    """Return the columns that are known of the images."""
    facts = {"file": dataset.names}
    if any(dataset.labels):
        facts["label"] = dataset.labels
    if dataset.groups is not None:
        facts["patient"] = dataset.groups
    return facts


def _write_table(path: Path, facts: dict[str, Any], rows: Iterable[Any]) -> None:
    from ..io.outputs import open_text, whole_files, write_csv

    vectors = (features.ravel() for features in rows)
    with whole_files(path) as (draft,), open_text(draft) as file:
        for row, (*cells, vector) in enumerate(
            zip(*facts.values(), vectors, strict=True)
        ):
            if row == 0:
                write_csv(
                    file, [[*facts, *(f"feature_{i}" for i in range(len(vector)))]]
                )
            write_csv(file, [[*cells, *vector]])
