"""Several models on the same splits, and their paired differences."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import joblib
from numpy.typing import ArrayLike
from sklearn.base import clone

from ..arrays import Array
from ..io.outputs import check_destination, whole_files
from ..io.paths import local_path
from ..persistence.versions import library_versions
from .bootstrap import Interval, estimate
from .cells import Cell, check_model
from .cross_validation import Evaluation, pool
from .cube_store import CubeStore
from .fingerprints import fingerprint
from .grid import Grid, Place
from .metrics import OVERALL, resample_metrics
from .plans import Copies, Plan, make_plan
from .splits import Split


@dataclass(frozen=True)
class Difference:
    """One model's score minus another's, with its 95% interval."""

    value: float | None
    interval: Interval | None


@dataclass(frozen=True)
class Comparison:
    """Models that were tested on the same images.

    Attributes
    ----------
    evaluations : dict of str to Evaluation
    """

    evaluations: dict[str, Evaluation]

    def difference(self, name: str, baseline: str) -> dict[str, Difference]:
        """Return each score of one model minus another's.

        Each resample of the patients scores both models, so what is merely a hard or
        an easy patient cancels.
        """
        ours, theirs = (
            resample_metrics(
                e.labels, e.predicted, e.probabilities, e.classes, e.groups
            )
            for e in (self.evaluations[name], self.evaluations[baseline])
        )
        return {key: Difference(*estimate(ours[key] - theirs[key])) for key in OVERALL}


def compare(
    models: Mapping[str, Any],
    images: Sequence[Any] | Array | Mapping[str, Any],
    labels: ArrayLike,
    groups: ArrayLike | None,
    splits: int | Iterable[Split] = 5,
    *,
    copies: Copies = "find",
    random_state: int | None = 0,
    folder: str | PathLike[str] | None = None,
    cube_bytes: int = 2**31,
    n_jobs: int | None = None,
    on_cell: Callable[[str, int, int, bool], object] | None = None,
    on_model: Callable[[str, int, Any], object] | None = None,
) -> Comparison:
    """Evaluate several models on the same splits, sharing and saving the work.

    Models whose ``fit`` takes ``shared``, as `CFRCFClassifier`'s does, train on cubes
    that are built once for all splits, and within a split share equal reducers. The
    first to need a part has its time in ``fit_seconds``. Predicting shares nothing, so
    ``predict_seconds`` runs from image to label.

    Parameters
    ----------
    models : mapping of str to classifier
    images : array, list or mapping
        As in `evaluate`. Or by each model's name, the same pictures at its own size.
    labels, groups, splits, copies, random_state
        As in `evaluate`.
    folder : path, optional
        Keeps each finished cell, which is one model on one split. A later call reuses
        it if the data, split, parameters, files of weights and library versions are
        all the same.
    cube_bytes : int, default=2 GiB
        The memory for cubes, in each process. Those that do not fit are built again
        for each split.
    n_jobs : int, optional
        As in `evaluate`. A job is one split of the models that share a reducer.
    on_cell : callable, optional
        Called with each cell's model name, the split's number, the number of splits,
        and whether the cell was saved earlier: before the fit, or with several jobs
        when it has ended.
    on_model : callable, optional
        Called after each fit with the model's name, the split's number and the fitted
        model, which is otherwise dropped. A cell that was saved earlier has none.

    Returns
    -------
    Comparison
    """
    if not models:
        raise ValueError("There are no models to compare.")
    for model in models.values():
        check_model(model)
    inputs = _by_model(images, models)
    first = next(iter(inputs.values()))
    plan = make_plan(first, labels, groups, splits, copies, random_state)
    numbers = range(1, len(plan.splits) + 1)
    # Splits outermost, so that only one split's reducers are ever in memory.
    places = [(name, number) for number in numbers for name in models]
    paths = _cell_files(Path(folder), models, inputs, plan) if folder else {}
    cells = {}

    def announce(name: str, number: int, is_saved: bool = False) -> None:
        if on_cell:
            on_cell(name, number, len(numbers), is_saved)

    for place in places:
        if folder and (cell := _load(paths[place])):
            cells[place] = cell
            announce(*place, is_saved=True)

    grid = Grid(dict(models), inputs, plan, CubeStore(cube_bytes), bool(on_model))
    missing = [place for place in places if place not in cells]
    for place, cell, fitted in grid.run(missing, n_jobs, announce):
        cells[place] = cell
        if on_model:
            on_model(*place, fitted)
        if folder:
            with whole_files(paths[place]) as (draft,):
                draft.write_text(json.dumps(asdict(cell)), "utf-8")
    return Comparison(
        {name: pool(plan, [cells[name, n] for n in numbers], []) for name in models}
    )


def _by_model(images: Any, models: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(images, Mapping):
        return dict.fromkeys(models, images)
    if images.keys() != models.keys() or len(set(map(len, images.values()))) > 1:
        raise ValueError("A mapping of images needs equally many for each model.")
    return {name: images[name] for name in models}


def _cell_files(
    folder: Path, models: Mapping[str, Any], inputs: dict[str, Any], plan: Plan
) -> dict[Place, Path]:
    """Name each cell's file after everything that shapes the cell."""
    distinct = {id(images): images for images in inputs.values()}
    data = {
        key: fingerprint(x, plan.labels, plan.groups) for key, x in distinct.items()
    }
    paths, versions = {}, library_versions()
    for name, model in models.items():
        causes = clone(model), _file_digests(model), data[id(inputs[name])], versions
        for number, split in enumerate(plan.splits, start=1):
            digest = joblib.hash((causes, split), "sha1")
            paths[name, number] = folder / f"{digest}.json"
    return paths


def _file_digests(model: Any) -> list[str]:
    """Hash the files that parameters name, since new weights can take an old name."""
    digests = []
    for path in map(local_path, model.get_params().values()):
        if path and path.is_file():
            with path.open("rb") as file:
                digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digests


def _load(path: Path) -> Cell | None:
    """Return a saved cell. Without a sound one, check that it can be saved."""
    try:
        return Cell(**json.loads(path.read_text("utf-8")))
    except (OSError, ValueError, TypeError):
        check_destination(path)
        return None
