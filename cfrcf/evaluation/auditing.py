"""What in a data set could flatter a score, found without training a network."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from .duplicates import find_copies, join_groups
from .outside import has_ids
from .plans import check_columns
from .shortcuts import Probe, probe_shortcuts
from .sketches import sketch_all
from .splits import make_folds

_N_FOLDS = 5


@dataclass(frozen=True)
class Audit:
    """A data set's copies, leaks and shortcuts.

    Each list holds one list of image indices per picture or patient.

    Attributes
    ----------
    knows_patients : bool
    parts_without_patients : list of str
        Where only other parts of the split have patient IDs.
    copies : ndarray of shape (n_images,)
        As `find_copies` gives them, for `evaluate` and `compare`.
    repeated : list of list of int
        The pictures that occur more than once.
    copies_across_patients : list of list of int
        Those under several patients: all, if no patients are known.
    copies_across_labels : list of list of int
    copies_across_splits, patients_across_splits : list of list of int
    probes : dict of str to Probe
        For ``border``, ``thumbnail``, ``spot``, ``format``, ``size``, ``aspect`` and
        ``colour``. Empty if a class has fewer than five patients.
    """

    knows_patients: bool
    parts_without_patients: list[str]
    copies: Array = field(repr=False)
    repeated: list[list[int]] = field(repr=False)
    copies_across_patients: list[list[int]]
    copies_across_labels: list[list[int]]
    copies_across_splits: list[list[int]]
    patients_across_splits: list[list[int]]
    probes: dict[str, Probe]


def audit(
    images: Iterable[Any],
    labels: ArrayLike,
    groups: ArrayLike | None,
    splits: ArrayLike | None = None,
    paths: Sequence[str | Path] = (),
) -> Audit:
    """Look for copies, conflicting labels, leaks across a split, and shortcuts.

    Parameters
    ----------
    images : array, or list of arrays or paths
        At their original sizes, since size is one of the clues.
    labels : array-like of shape (n_images,)
    groups : array-like of shape (n_images,) or None
        Each image's patient.
    splits : array-like of shape (n_images,), optional
        Each image's part of a given split, such as "train" or "test".
    paths : sequence of path, optional
        Each image's file, whose extension is one of the clues.

    Returns
    -------
    Audit
        `cfrcf.report.findings` puts it into words.
    """
    sketches = sketch_all(images)
    labels, patients = check_columns(sketches, labels, groups)
    everyone = np.arange(len(labels))
    parts = np.zeros(len(labels)) if splits is None else np.asarray(splits)
    if len(parts) != len(labels) or len(paths) not in (0, len(labels)):
        raise ValueError("splits and paths must have one entry for each image.")
    copies = find_copies(sketches)
    joined = join_groups(patients, copies)
    probes = {}
    if min(len(set(joined[labels == label])) for label in set(labels)) >= _N_FOLDS:
        folds = make_folds(labels, joined, _N_FOLDS)
        probes = probe_shortcuts(sketches, paths, labels, joined, folds)
    people = everyone if patients is None else patients
    return Audit(
        knows_patients=patients is not None,
        parts_without_patients=[
            str(part) for part in np.unique(parts) if not has_ids(people[parts == part])
        ],
        copies=copies,
        repeated=_across(copies, everyone),
        copies_across_patients=_across(copies, people),
        copies_across_labels=_across(copies, labels),
        copies_across_splits=_across(copies, parts),
        patients_across_splits=_across(people, parts),
        probes=probes,
    )


def _across(keys: Array, values: Array) -> list[list[int]]:
    """List the images of each key that has more than one value."""
    members = defaultdict(list)
    for index, key in enumerate(keys):
        members[key].append(index)
    return [rows for rows in members.values() if len(set(values[rows])) > 1]
