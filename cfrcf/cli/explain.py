"""``cfrcf explain``."""

import hashlib
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from .console import note, note_failure, with_progress
from .options import Images, ModelFile, output_folder
from .reading import list_images, load_classifier

_SUFFIX = ".heat.png"


def explain(
    model_file: ModelFile,
    paths: Images,
    output: Annotated[Path, output_folder("the heat maps")],
    label: Annotated[
        str | None,
        typer.Option(
            metavar="CLASS", help="The class to explain, if not the predicted."
        ),
    ] = None,
) -> None:
    """Draw where in each image a model finds its evidence."""
    from .. import evaluation
    from ..io.outputs import check_destination, write_csv
    from ..report.pictures import write_explanation

    files = list(dict.fromkeys(list_images(paths)))
    if any(path.is_dir() and _holds(path, output) for path in paths):
        raise ValueError(
            f"Heat maps in {output} would be taken for data. Choose a folder outside."
        )
    # The images' own folders are kept, since two classes may both have a 1.png.
    root = os.path.commonpath([file.absolute().parent.resolve() for file in files])
    targets = {file: _target(file, Path(root), output) for file in files}
    for file, target in targets.items():
        check_destination(target, [model_file, *files])
        _check_not_anothers(target, file)
    model = load_classifier(model_file)
    classes = {str(known): known for known in model.classes_}
    if label is not None and label not in classes:
        raise ValueError(f"The model has no class {label!r}, only {list(classes)}.")

    n_failed = 0
    write_csv(sys.stdout, [["file", "label", "probability", "heat_map"]])
    for file in with_progress(
        files, len(files), "Explaining", quiet=sys.stdout.isatty()
    ):
        try:
            found = evaluation.explain(model, file, label and classes[label])
        except (ValueError, OSError) as error:
            note_failure(file, error)
            n_failed += 1
            continue
        write_explanation(targets[file], found, _tag(file))
        row = str(file), found.label, found.probability, str(targets[file])
        write_csv(sys.stdout, [row])
    if n_failed:
        raise ValueError(f"{n_failed:,} of {len(files):,} files were not explained.")
    note(f"Wrote the heat maps to {output}.")


def _tag(file: Path) -> str:
    """Tell files apart without naming them, since a path can name a patient."""
    return hashlib.sha256(os.fsencode(file.resolve())).hexdigest()


def _check_not_anothers(target: Path, file: Path) -> None:
    """Keep an earlier run's map: in an export, every patient has an IM000000."""
    from PIL import Image

    with suppress(OSError), Image.open(target) as earlier:
        if earlier.info.get("Source", _tag(file)) != _tag(file):
            raise ValueError(
                f"{target} is the heat map of another file of that name. Choose "
                "another folder, or explain both in one run."
            )


def _holds(folder: Path, path: Path) -> bool:
    return path.resolve().is_relative_to(folder.resolve())


def _target(file: Path, root: Path, output: Path) -> Path:
    folder = file.absolute().parent.resolve().relative_to(root)
    return output / folder / f"{file.name}{_SUFFIX}"
