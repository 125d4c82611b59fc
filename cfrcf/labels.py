"""Labels and patients: their checks, and splits that keep a patient together."""

from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from .arrays import Array


def _is_missing(value: Any) -> bool:
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas' NA has no truth value.
        return True


def _one_per_image(name: str, values: ArrayLike, n_images: int) -> Array:
    # As objects first, since NumPy would turn a NaN among strings into "nan".
    items = column_or_1d(np.asarray(values, object), warn=True).tolist()
    if len(items) != n_images:
        raise ValueError(f"There are {n_images} images but {len(items)} {name}.")
    if any(map(_is_missing, items)):
        raise ValueError(f"The {name} contain NaN or None: every image needs one.")
    if isinstance(values, np.ndarray) and values.dtype != object:
        return values.ravel()
    is_mixed = len({isinstance(item, str) for item in items}) > 1
    has_enums = any(isinstance(item, Enum) for item in items)  # NumPy garbles them.
    return np.array(items, object if is_mixed or has_enums else None)


def _encode(values: Array) -> tuple[Array, Array]:
    """Return the distinct values in order, and each value's index into them."""
    if values.dtype != object:
        return np.unique(values, return_inverse=True)
    distinct = sorted(dict.fromkeys(values), key=str)  # Enums have no order.
    index = {value: position for position, value in enumerate(distinct)}
    return np.array(distinct, object), np.array([index[value] for value in values])


def encode_labels(y: ArrayLike | None, n_images: int) -> tuple[Array, Array]:
    """Return the sorted classes, and each image's index into them."""
    if y is None:
        raise ValueError("Fitting requires y to be passed, but the target y is None.")
    labels = _one_per_image("labels", y, n_images)
    if labels.dtype.kind == "f":  # Measurements are not classes.
        check_classification_targets(labels)
    classes, targets = _encode(labels)
    if len(classes) < 2:
        raise ValueError(
            f"The labels have only one class, {classes.tolist()[0]!r}: at least two "
            "classes are needed."
        )
    return classes, targets


def encode_groups(groups: ArrayLike | None, n_images: int) -> Array:
    """Number the patients; without `groups`, each image is a patient."""
    if groups is None:
        return np.arange(n_images)
    return _encode(_one_per_image("groups", groups, n_images))[1]


def _count_by_patient(targets: Array, groups: Array) -> Array:
    """Return how many images each patient has of each class."""
    counts = np.zeros((groups.max() + 1, targets.max() + 1))
    np.add.at(counts, (groups, targets), 1)
    return counts


def assign_folds(
    targets: Array, groups: Array, n_folds: int, rng: np.random.Generator
) -> Array:
    """Give each image a fold, keeping patients whole and classes evenly spread.

    Unlike scikit-learn's splitters, this accepts classes with fewer patients than
    folds, which small inner splits must. A class in fewer than three folds cannot spare
    one: its patients get the fold -1, and are never held out.
    """
    counts = _count_by_patient(targets, groups)
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    filled = np.zeros((n_folds, counts.shape[1]))
    fold_of_group = np.empty(len(counts), int)
    for group in rng.permutation(len(counts)):
        fold = np.lexsort((filled.sum(axis=1), filled @ shares[group]))[0]
        filled[fold] += shares[group]
        fold_of_group[group] = fold
    is_scarce = np.count_nonzero(filled, axis=0) < 3
    fold_of_group[counts[:, is_scarce].any(axis=1)] = -1
    return fold_of_group[groups]


def hold_out(
    targets: Array, groups: Array, share: float, rng: np.random.Generator
) -> Array:
    """Mark about `share` of the images, by patient, leaving some of each class."""
    counts = _count_by_patient(targets, groups)
    totals = counts.sum(axis=0)
    wanted, before = share * totals, np.zeros_like(totals)
    is_held = np.zeros(len(counts), bool)
    for group in rng.permutation(len(counts)):
        after = before + counts[group]
        closer = np.abs(after - wanted).sum() < np.abs(before - wanted).sum()
        first_of_class = share > 0 and after[before == 0].any()
        if (closer or first_of_class) and (after < totals).all():
            is_held[group], before = True, after
    return is_held[groups]
