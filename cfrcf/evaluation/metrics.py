"""Scores of predictions against the true labels."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from ..labels import encode_groups
from .bootstrap import Interval, estimate, resample

OVERALL = ("balanced_accuracy", "accuracy", "f1", "mcc", "auc")
PER_CLASS = ("recall", "precision", "specificity", "f1", "auc")


@dataclass(frozen=True)
class ClassScores:
    """One class against all the others. A score is None where it would be 0 / 0.

    Attributes
    ----------
    n_images : int
        How many images truly are of the class; in scores per patient, patients.
    recall, precision, specificity, f1, auc : float or None
    intervals : dict of str to (low, high) or None
        Each score's 95% interval.
    """

    n_images: int
    recall: float | None
    precision: float | None
    specificity: float | None
    f1: float | None
    auc: float | None
    intervals: dict[str, Interval | None]


@dataclass(frozen=True)
class Scores:
    """How good a set of predictions is.

    Attributes
    ----------
    accuracy, balanced_accuracy, f1 : float
        The last two are unweighted means of the classes' recall and F1.
    mcc : float
        Matthews' correlation; 0 if the labels or the predictions never vary.
    auc : float or None
        The unweighted mean of the classes' AUC; None if the labels never vary.
    intervals : dict of str to (low, high) or None
        Each score's 95% interval.
    per_class : dict of str to ClassScores
    confusion : list of list of int
        A row per true class and a column per predicted one, ordered as ``per_class``.
    """

    accuracy: float
    balanced_accuracy: float
    f1: float
    mcc: float
    auc: float | None
    intervals: dict[str, Interval | None]
    per_class: dict[str, ClassScores]
    confusion: list[list[int]]


def score_predictions(
    labels: ArrayLike,
    predicted: ArrayLike,
    probabilities: ArrayLike,
    classes: ArrayLike,
    groups: ArrayLike | None = None,
) -> Scores:
    """Compute every metric of one set of predictions, with its 95% interval.

    Parameters
    ----------
    labels, predicted : array-like of shape (n_images,)
        The true and the predicted classes.
    probabilities : array-like of shape (n_images, n_classes)
    classes : array-like of shape (n_classes,)
        The class of each column of ``probabilities``.
    groups : array-like of shape (n_images,), optional
        Each image's patient. The bootstrap draws whole patients.

    Returns
    -------
    Scores

    Examples
    --------
    >>> sure_of_a = [[0.9, 0.1], [0.8, 0.2], [0.7, 0.3]]
    >>> scores = score_predictions(list("aab"), list("aaa"), sure_of_a, list("ab"))
    >>> scores.balanced_accuracy, scores.auc, scores.per_class["b"].precision
    (0.5, 1.0, None)
    """
    draws = resample_metrics(labels, predicted, probabilities, classes, groups)
    confusion = one_hot(labels, classes).T.astype(int) @ one_hot(predicted, classes)
    per_class = {
        str(label): ClassScores(
            n_images=int(confusion[k].sum()),
            **_estimates({name: draws[f"class_{name}"][:, k] for name in PER_CLASS}),
        )
        for k, label in enumerate(np.asarray(classes))
    }
    return Scores(
        **_estimates({name: draws[name] for name in OVERALL}),
        per_class=per_class,
        confusion=confusion.tolist(),
    )


def resample_metrics(
    labels: ArrayLike,
    predicted: ArrayLike,
    probabilities: ArrayLike,
    classes: ArrayLike,
    groups: ArrayLike | None,
) -> dict[str, Array]:
    """Return each metric on the data, then on each bootstrap resample."""
    is_true, is_predicted = one_hot(labels, classes), one_hot(predicted, classes)
    probabilities = np.asarray(probabilities, float)
    if probabilities.shape != is_true.shape or not np.isfinite(probabilities).all():
        raise ValueError("There must be one finite probability per image and class.")
    measure = partial(_measure, is_true, is_predicted, probabilities)
    return resample(measure, encode_groups(groups, len(is_true)))


def one_hot(labels: ArrayLike, classes: ArrayLike) -> Array:
    """Mark each label's class, in an array of shape (n_images, n_classes)."""
    # As objects, or a 1 would become "1" only in a list that also holds a string.
    is_class = np.asarray(labels, object)[:, None] == np.asarray(classes, object)
    if not (len(is_class) and is_class.any(axis=1).all()):
        raise ValueError("There must be labels, and each must be one of the classes.")
    return is_class


@np.errstate(invalid="ignore")  # 0 / 0 marks a score that does not exist.
def _measure(
    is_true: Array, is_predicted: Array, probabilities: Array, weights: Array
) -> dict[str, Array]:
    """Compute each metric once for each row of image weights."""
    n = weights.sum(axis=1, keepdims=True)
    true, called = weights @ is_true, weights @ is_predicted
    hits = weights @ (is_true & is_predicted)
    recall, f1 = hits / true, 2 * hits / (true + called)
    columns = zip(is_true.T, probabilities.T, strict=True)
    auc = np.transpose([_auc(*column, weights) for column in columns])
    spread = (true * (n - true)).sum(axis=1) * (called * (n - called)).sum(axis=1)
    return {
        "accuracy": (hits.sum(axis=1) / n[:, 0]),
        "balanced_accuracy": _mean_of_known(recall),
        "f1": _mean_of_known(f1),
        "mcc": np.nan_to_num((hits * n - true * called).sum(axis=1) / np.sqrt(spread)),
        "auc": _mean_of_known(auc),
        "class_recall": recall,
        "class_precision": hits / called,
        "class_specificity": (n - true - called + hits) / (n - true),
        "class_f1": f1,
        "class_auc": auc,
    }


def _auc(is_true: Array, probability: Array, weights: Array) -> Array:
    """Return how often a member outranks a non-member, with ties as halves."""
    order = np.argsort(probability)
    starts = np.unique(probability[order], return_index=True)[1]
    members, others = (
        np.add.reduceat((weights * marks)[:, order], starts, axis=1)
        for marks in (is_true, ~is_true)
    )
    wins = (members * (others.cumsum(axis=1) - others / 2)).sum(axis=1)
    return wins / (members.sum(axis=1) * others.sum(axis=1))


def _mean_of_known(scores: Array) -> Array:
    return np.nansum(scores, axis=1) / np.isfinite(scores).sum(axis=1)


def _estimates(draws: dict[str, Array]) -> dict[str, Any]:
    found = {name: estimate(values) for name, values in draws.items()}
    return {name: value for name, (value, _) in found.items()} | {
        "intervals": {name: interval for name, (_, interval) in found.items()}
    }
