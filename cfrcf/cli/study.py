"""What ``evaluate``, ``demo`` and ``compare`` do before and after the training."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .audit import run_audit
from .console import note
from .data_options import Data, Testing
from .shrinking import Reader

if TYPE_CHECKING:
    from ..datasets import Dataset
    from ..evaluation import Audit, Evaluation
    from ..report import Run


@dataclass(frozen=True)
class Study:
    """An audited data set, and how it will be divided."""

    name: str
    dataset: "Dataset"
    images: dict[str, Any]  # By recipe, at its size.
    audit: "Audit"
    splits: Any  # A number of folds, or a list of one split.
    split_in_words: str
    inputs: Sequence[Path] = ()
    notes: Sequence[str] = ()

    def arguments(self, seed: int) -> dict[str, Any]:
        """Return what `evaluate` and `compare` take after the models and images."""
        return {
            "labels": self.dataset.labels,
            "groups": self.dataset.groups,
            "splits": self.splits,
            "copies": self.audit.copies,
            "random_state": seed,
        }

    def run(
        self,
        result: "Evaluation",
        recipe: str,
        parameters: dict[str, Any],
        seed: int,
        command: list[str],
    ) -> "Run":
        """Describe a finished run. No path or patient ID goes into it."""
        from ..datasets.wording import count
        from ..evaluation import fingerprint
        from ..persistence.versions import library_versions
        from ..report import Run

        data, notes, fold = self.dataset, list(self.notes), result.folds[0]
        if n_left_out := len(data) - fold.n_train - fold.n_test:
            notes.append(
                f"Training left out {count(n_left_out, 'image')} of patients who are "
                "in the test set, or who share a picture with it."
            )
        return Run(
            data=self.name,
            recipe=recipe,
            split=self.split_in_words,
            seed=seed,
            parameters={name: _printed(value) for name, value in parameters.items()},
            versions=library_versions(),
            notes=notes,
            fingerprint=fingerprint(data.images, data.labels, data.groups),
            command=shlex.join(["cfrcf", *command]),
        )


def read_study(data: Data, testing: Testing, models: Mapping[str, Any]) -> Study:
    """Read and audit the data, and any outside set with it."""
    from ..evaluation import with_outside_set

    if testing.test and testing.given_split:
        raise ValueError("Choose one of --test and --given-split.")
    reader = Reader(models)
    dataset = reader.load(data)
    inputs = data.files(dataset)
    split: Any = None
    unit = "image" if dataset.groups is None else "patient"
    words = f"{testing.folds} folds by {unit}"
    if testing.test:
        note("", "The outside set:")
        outside = reader.load(data.at(testing.test))
        inputs += data.at(testing.test).files(outside)
        dataset, split = with_outside_set(dataset, outside)
        words = f"the outside set '{testing.test.resolve().name}'"
    elif testing.given_split:
        split, words = dataset.given_split(), "the split that came with the data"
    dataset, images, sketches = reader.unpack(dataset)
    audit = run_audit(dataset, sketches, with_split=split is not None)
    name = data.path.resolve().name
    splits = [split] if split else testing.folds
    return Study(name, dataset, images, audit, splits, words, inputs)


def _printed(parameter: Any) -> str:
    """Return a parameter on one line, with no folder in any path inside it."""
    from sklearn.base import clone

    from ..io.paths import is_path, without_folder
    from ..parts import inner_estimators

    parameter = clone(parameter, safe=False)
    for part in inner_estimators(parameter):
        inner = part.get_params().items()
        part.set_params(**{k: without_folder(v) for k, v in inner if is_path(v)})
    return " ".join(repr(without_folder(parameter)).split())
