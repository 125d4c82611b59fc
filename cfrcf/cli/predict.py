"""``cfrcf predict``."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from .console import note, note_failure, with_progress
from .destinations import check_among_images, check_output
from .options import Images, ModelFile
from .reading import list_images, load_classifier
from .scheduler import with_scheduler


@with_scheduler
def predict(
    model_file: ModelFile,
    paths: Images,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="CSV", help="Write here, not to standard output."
        ),
    ] = None,
) -> None:
    """Give each image's label and probabilities, as CSV."""
    from ..io.outputs import open_text, whole_files, write_csv

    files = list_images(paths)
    if output:
        check_output(output, [model_file, *files])
        check_among_images(output, paths, b"file,label,probability_")
    model = load_classifier(model_file)

    failed: list[Path] = []
    # Rows that go to the terminal show the progress themselves.
    rows = _rows(model, files, failed, quiet=not output and sys.stdout.isatty())
    if output:
        with whole_files(output) as (draft,), open_text(draft) as file:
            write_csv(file, rows)
            if len(failed) == len(files):
                raise ValueError(
                    f"No image was classified, so {output} is not written."
                )
        note(f"Wrote {output}.")
    else:
        write_csv(sys.stdout, rows)
    if failed:
        raise ValueError(
            f"{len(failed):,} of {len(files):,} files were not classified."
        )


def _rows(
    model: Any, files: Sequence[Path], failed: list[Path], quiet: bool
) -> Iterator[list[Any]]:
    """Yield the header and a row per image, adding the files that fail to a list."""
    from ..batches import predict_many
    from ..report.tables import probability_columns

    def skip(position: int, error: Exception) -> None:
        note_failure(files[position], error)
        failed.append(files[position])

    classes = model.classes_ if hasattr(model, "predict_proba") else []
    yield ["file", "label", *probability_columns(classes)]
    results = predict_many(model, files, on_error=skip)
    for path, result in zip(
        files, with_progress(results, len(files), "Predicting", quiet), strict=True
    ):
        if result:
            yield [str(path), result.label, *result.probabilities]
