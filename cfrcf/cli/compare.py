"""``cfrcf compare``."""

from pathlib import Path
from typing import Annotated

from .audit import show_findings
from .console import note, say, show_table
from .data_options import Data, Testing
from .destinations import check_folder
from .model_options import Recipes, Training
from .option_groups import as_typed
from .options import output_folder
from .scheduler import with_scheduler
from .study import read_study


@with_scheduler
def compare(
    data: Data,
    training: Training,
    testing: Testing,
    recipes: Recipes = None,
    output: Annotated[Path, output_folder("the results, and for resuming")] = Path(
        "cfrcf-comparison"
    ),
) -> None:
    """Score several recipes on the same folds. Run it again to resume."""
    from .. import evaluation
    from ..recipes import QUICK_RECIPES
    from ..report import COMPARISON_FILES, tables, write_comparison

    check_folder(output, COMPARISON_FILES)
    names = recipes or QUICK_RECIPES
    models = {name: training.model(name, data.window) for name in names}
    study = read_study(data, testing, models)
    check_folder(output, COMPARISON_FILES, study.inputs)
    result = evaluation.compare(
        models,
        study.images,
        **study.arguments(training.seed),
        folder=output / "cells",
        on_cell=_announce,
    )
    command = ["compare", study.name, *as_typed(data, training, testing)]
    command += [f"--recipe={name}" for name in models]
    first = next(iter(result.evaluations.values()))
    run = study.run(first, ", ".join(models), models, training.seed, command)
    write_comparison(output, result, study.dataset.names, run, study.audit)

    print()
    say(f"{run.data}: {run.split}, per image, with 95% intervals.")
    say("".join(f"{line}\n" for line in run.notes))
    show_table(*tables.recipe_table(result))
    if len(models) > 1:
        show_table(*tables.difference_table(result))
    show_findings(study.audit)
    note("", f"Wrote {output / 'comparison.html'}, with a .json and a .csv.")


def _announce(recipe: str, number: int, total: int, is_saved: bool) -> None:
    note(f"Fold {number} of {total}: {recipe}{' (saved earlier)' if is_saved else ''}")
