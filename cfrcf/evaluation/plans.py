"""Who is trained on and who is tested, settled before any model sees an image."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_consistent_length

from ..arrays import Array
from ..io.paths import is_path
from ..labels import encode_groups, encode_labels
from .duplicates import find_copies, join_groups
from .splits import Split, check_splits, make_folds

Copies = Literal["find"] | ArrayLike | None


@dataclass(frozen=True)
class Plan:
    """Checked splits, with what is known of each image.

    Attributes
    ----------
    labels, classes : ndarray
    patients : ndarray or None
        As they were given.
    groups : ndarray
        The patients, joined where they share a picture. No split divides one.
    splits : list of (train, test)
    n_left_out : list of int
        How many training images each given split lost for that.
    """

    labels: Array
    classes: Array
    patients: Array | None
    groups: Array
    splits: list[Split]
    n_left_out: list[int]


def make_plan(
    images: Any,
    labels: ArrayLike,
    patients: ArrayLike | None,
    splits: int | Iterable[Split],
    copies: Copies,
    random_state: int | None,
) -> Plan:
    """Draw folds, or make the given splits safe. The parameters are `evaluate`'s."""
    labels, patients = check_columns(images, labels, patients)
    groups = join_groups(patients, _copies(images, copies))
    if isinstance(splits, Iterable):
        given = [(np.asarray(a, np.intp), np.asarray(b, np.intp)) for a, b in splits]
        check_splits(given, labels, patients)
    elif isinstance(splits, Integral):
        apart = patients is None and len(set(groups)) == len(groups)
        given = make_folds(labels, None if apart else groups, splits, random_state)
    else:
        raise ValueError(f"splits must be a number or a list of pairs, not {splits!r}.")
    safe = [(apart_from(train, test, groups), test) for train, test in given]
    lost = [len(a) - len(b) for (a, _), (b, _) in zip(given, safe, strict=True)]
    try:
        check_splits(safe, labels, groups)
    except ValueError as error:
        cause = " The test images have copies among the training images."
        raise ValueError(f"{error}{cause if any(lost) else ''}") from None
    trained = labels[safe[0][0]]
    classes, _ = encode_labels(trained, len(trained))
    return Plan(labels, classes, patients, groups, safe, lost)


def check_columns(
    images: Any, labels: ArrayLike, patients: ArrayLike | None
) -> tuple[Array, Array | None]:
    """Return the labels and patients as arrays, if each image has one of each."""
    classes, targets = encode_labels(labels, len(images))
    encode_groups(patients, len(images))
    if patients is None:
        return classes[targets], None
    ids = np.array(np.asarray(patients).tolist())
    return classes[targets], ids.astype(str) if ids.dtype == object else ids


def apart_from(train: Array, test: Array, groups: Array) -> Array:
    """Return the training images that share no group with a test image."""
    return train[~np.isin(groups[train], groups[test])]


def take(images: Any, indices: Array) -> Any:
    """Select from an array, a list or a pandas column, by position."""
    if isinstance(images, np.ndarray):
        return images[indices]
    items = np.asarray(images) if hasattr(images, "iloc") else images
    return [items[index] for index in indices]


def _copies(images: Any, copies: Copies) -> Array:
    if isinstance(copies, str):
        if copies != "find":
            raise ValueError(
                f"copies must be 'find', None or an array, not {copies!r}."
            )
        first = take(images, np.array([0]))[0]
        if is_path(first) or np.ndim(first) > 1:
            return find_copies(images)
        copies = None  # Rows of features have no pixels to compare.
    check_consistent_length(images, copies)
    return np.arange(len(images)) if copies is None else np.asarray(copies)
