"""Folds that keep each patient's images together."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from ..labels import encode_groups, encode_labels

Split = tuple[NDArray[np.intp], NDArray[np.intp]]


def make_folds(
    labels: ArrayLike,
    groups: ArrayLike | None,
    n_folds: int = 5,
    random_state: int | None = 0,
) -> list[Split]:
    """Divide images into shuffled folds with like shares of each class.

    Parameters
    ----------
    labels : array-like of shape (n_images,)
    groups : array-like of shape (n_images,) or None
        Each image's patient. With None, every image counts as its own patient.
    n_folds : int, default=5
    random_state : int or None, default=0

    Returns
    -------
    list of (train, test)
        Indices. Every image is in exactly one test part.

    Raises
    ------
    ValueError
        If there is one class, or a class has fewer patients than there are folds.

    Examples
    --------
    >>> folds = make_folds(list("aaabbb"), [1, 1, 2, 3, 4, 4], n_folds=2)
    >>> sorted(len(test) for train, test in folds)
    [3, 3]
    """
    classes, targets = encode_labels(labels, len(np.asarray(labels)))
    patients = encode_groups(groups, len(targets))
    for target, label in enumerate(classes.tolist()):
        count = len(np.unique(patients[targets == target]))
        if count < n_folds:
            raise ValueError(
                f"Too few {'images' if groups is None else 'patients'} for {n_folds} "
                f"folds: class {label!r} has {count}. "
                + ("Use fewer folds, or add more." if count > 1 else "Add more.")
            )
    splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
    folds = splitter(n_folds, shuffle=True, random_state=random_state)
    return list(folds.split(targets, targets, None if groups is None else patients))


def check_splits(
    splits: list[Split], labels: NDArray[Any], groups: NDArray[Any] | None
) -> None:
    """Refuse splits whose score could not be trusted."""
    patients = np.arange(len(labels)) if groups is None else groups
    for train, test in splits:
        if not len(test):
            raise ValueError("A split has no test images. Use fewer folds.")
        if shared := len(np.intersect1d(patients[train], patients[test])):
            raise ValueError(
                f"{shared} of a split's {'images' if groups is None else 'patients'} "
                "are in both its training and its test part."
            )
        if unseen := sorted(
            {*labels[test].tolist()} - {*labels[train].tolist()}, key=str
        ):
            raise ValueError(f"A split has no training images of the classes {unseen}.")
    if len({frozenset(labels[train]) for train, _ in splits}) != 1:
        raise ValueError(
            "There must be splits, and all must train on the same classes."
        )
    if np.bincount(np.concatenate([test for _, test in splits])).max() > 1:
        raise ValueError("An image is tested in more than one split.")
