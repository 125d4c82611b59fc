"""A training set and an outside test set, as one data set with a split."""

import numpy as np

from ..arrays import Array
from ..datasets.dataset import NO_ID, Dataset, stack_images
from ..datasets.wording import quoted
from .splits import Split


def with_outside_set(train: Dataset, test: Dataset) -> tuple[Dataset, Split]:
    """Put a test set after a training set, for `audit` and `evaluate`.

    Parameters
    ----------
    train, test : Dataset

    Returns
    -------
    Dataset
        Whose ``splits`` are "train" and "test".
    (train, test)
        Indices. The training part leaves out each patient whose ID is in the test
        set, and `evaluate` goes on to leave out those who share a picture with it.

    Raises
    ------
    ValueError
        If the test set has a class that the training set lacks, or holds all of a
        class's training patients.
    """
    if unseen := sorted(set(test.labels) - set(train.labels)):
        raise ValueError(
            f"The test set has the labels {quoted(unseen)}, but the training set has "
            f"only {quoted(np.unique(train.labels))}. Name the classes alike in both."
        )
    groups = np.r_[_patients(train, "train"), _patients(test, "test")]
    ours, theirs = np.split(np.arange(len(groups)), [len(train)])
    kept = ours[~np.isin(groups[ours], groups[theirs])]
    if lost := sorted(set(train.labels) - set(train.labels[kept])):
        raise ValueError(
            f"Every training patient of {quoted(lost)} is in the test set too. If the "
            "two sets only number their patients alike, give one set's IDs a prefix."
        )
    both = Dataset(
        images=stack_images([*train.images, *test.images]),
        labels=np.r_[train.labels, test.labels],
        groups=None if train.groups is None and test.groups is None else groups,
        paths=train.paths + test.paths if train.paths and test.paths else [],
        names=train.names + test.names,
        splits=np.repeat(["train", "test"], [len(train), len(test)]),
        sheets=train.sheets + test.sheets,
    )
    return both, (kept, theirs)


def has_ids(patients: Array) -> bool:
    """Say whether any of these patients is known, and not just made up for an image."""
    return not all(str(patient).startswith(NO_ID) for patient in patients)


def _patients(data: Dataset, part: str) -> Array:
    """Return the IDs. Those made up for images with none must not match across sets."""
    ids = [NO_ID] * len(data) if data.groups is None else map(str, data.groups)
    return np.array(
        [
            f"{NO_ID}{part}:{index}" if patient.startswith(NO_ID) else patient
            for index, patient in enumerate(ids)
        ]
    )
