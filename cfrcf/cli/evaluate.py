"""``cfrcf evaluate`` and ``cfrcf demo``."""

from pathlib import Path
from typing import Annotated, Any

import typer

import cfrcf

from .audit import run_audit, show_findings
from .console import note, say, show_table
from .data_options import Data, Testing
from .destinations import check_folder
from .model_options import RECIPE, Recipe, Training
from .option_groups import as_typed
from .options import output_folder
from .scheduler import with_scheduler
from .study import Study, read_study

Folder = Annotated[Path, output_folder("report.html, metrics.json and predictions.csv")]
Mistakes = Annotated[
    int,
    typer.Option(
        metavar="N", min=0, help="How many misclassified images the report shows."
    ),
]


@with_scheduler
def demo(
    training: Training,
    recipe: Recipe = RECIPE,
    output: Folder = Path("cfrcf-demo"),
    folds: Annotated[int, typer.Option(metavar="N", min=2, help="How many folds.")] = 5,
    mistakes: Mistakes = 6,
) -> None:
    """Evaluate on synthetic chest phantoms, with no download."""
    from ..report import RESULT_FILES

    check_folder(output, RESULT_FILES)
    model = training.model(recipe)
    phantoms = cfrcf.make_phantoms(random_state=training.seed)
    note(*phantoms.notes)
    audit = run_audit(phantoms, phantoms.images, with_split=False)
    name, words = "Synthetic chest phantoms", f"{folds} folds by patient"
    images = {recipe: phantoms.images}
    study = Study(name, phantoms, images, audit, folds, words, notes=phantoms.notes)
    command = ["demo", *as_typed(training, Testing(folds))]
    _evaluate(study, recipe, model, training.seed, command, output, mistakes)


@with_scheduler
def evaluate(
    data: Data,
    training: Training,
    testing: Testing,
    recipe: Recipe = RECIPE,
    output: Folder = Path("cfrcf-results"),
    mistakes: Mistakes = 6,
) -> None:
    """Score a recipe on unseen patients, and write a report."""
    from ..report import RESULT_FILES

    check_folder(output, RESULT_FILES)
    model = training.model(recipe, data.window)
    study = read_study(data, testing, {recipe: model})
    check_folder(output, RESULT_FILES, study.inputs)
    command = ["evaluate", study.name, *as_typed(data, training, testing)]
    _evaluate(study, recipe, model, training.seed, command, output, mistakes)


def _evaluate(
    study: Study,
    recipe: str,
    model: Any,
    seed: int,
    command: list[str],
    folder: Path,
    n_mistakes: int,
) -> None:
    from .. import evaluation
    from ..report import tables, write_results

    result = evaluation.evaluate(
        model,
        study.images[recipe],
        **study.arguments(seed),
        on_fold=lambda number, total: note(f"Fold {number} of {total}"),
    )
    parameters = model.get_params(deep=False)
    run = study.run(result, recipe, parameters, seed, [*command, f"--recipe={recipe}"])
    try:
        note("Writing the report")
        mistakes = evaluation.explain_mistakes(result, study.images[recipe], n_mistakes)
        write_results(folder, result, study.dataset.names, run, study.audit, mistakes)
    finally:
        # So a full disk does not cost the scores, nor a closed pipe the files.
        print()
        say(f"{run.data}: recipe {recipe}, {run.split}, with 95% intervals.")
        say("".join(f"{line}\n" for line in run.notes))
        show_table(*tables.score_table(result))
        show_table(*tables.class_table(result.scores))
        show_findings(study.audit)
    note("", f"Wrote {folder / 'report.html'}, with metrics.json and predictions.csv.")
