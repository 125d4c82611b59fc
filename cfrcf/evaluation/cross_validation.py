"""Predict each test image with a model that has never seen its patient."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from .cells import Cell, check_model
from .grid import Grid
from .metrics import Scores, one_hot, score_predictions
from .outside import has_ids
from .plans import Copies, Plan, make_plan
from .splits import Split


@dataclass(frozen=True)
class Fold:
    """One split.

    Attributes
    ----------
    n_train, n_test : int
        In images.
    n_left_out : int
        The training images of a given split that were not used, because they or their
        patient share a picture with the test part.
    scores : Scores
    history : dict of str to list of float
        The network's ``"loss"`` and ``"validation_loss"`` by epoch; empty without one.
    fit_seconds, predict_seconds : float
    """

    n_train: int
    n_test: int
    n_left_out: int
    scores: Scores
    history: dict[str, list[float]]
    fit_seconds: float
    predict_seconds: float


@dataclass(frozen=True)
class Evaluation:
    """The held-out predictions of all splits, pooled in the order of the images.

    Attributes
    ----------
    classes : ndarray of shape (n_classes,)
    indices : ndarray of shape (n_tested,)
        Which images were tested: all of them, in a cross-validation.
    labels, predicted : ndarray of shape (n_tested,)
    probabilities : ndarray of shape (n_tested, n_classes)
    groups : ndarray of shape (n_tested,)
        What the bootstrap draws: patients, joined where they share a picture.
    fold_numbers : ndarray of shape (n_tested,)
        The split that tested each image, from 1.
    n_patients : int or None
        How many patients were tested, if they are known.
    scores : Scores
        Per image.
    per_patient : Scores or None
        Of each patient's mean probabilities. One with two labels counts once for each.
    majority : Scores
        Per image, of always answering with the commonest class among those tested.
    folds : list of Fold
    models : list
        Each fold's fitted model. `compare` keeps none.
    """

    classes: Array
    indices: Array = field(repr=False)
    labels: Array = field(repr=False)
    predicted: Array = field(repr=False)
    probabilities: Array = field(repr=False)
    groups: Array = field(repr=False)
    fold_numbers: Array = field(repr=False)
    n_patients: int | None
    scores: Scores
    per_patient: Scores | None = field(repr=False)
    majority: Scores = field(repr=False)
    folds: list[Fold] = field(repr=False)
    models: list[Any] = field(repr=False)


def evaluate(
    model: Any,
    images: Sequence[Any] | Array,
    labels: ArrayLike,
    groups: ArrayLike | None,
    splits: int | Iterable[Split] = 5,
    *,
    copies: Copies = "find",
    random_state: int | None = 0,
    n_jobs: int | None = None,
    on_fold: Callable[[int, int], object] | None = None,
) -> Evaluation:
    """Fit a fresh copy of a model on each split, and score what it held out.

    Parameters
    ----------
    model : classifier with ``predict_proba``
        Left as it is. Every step, search and calibration in it gets the training
        images' groups, and makes its inner splits by them.
    images : array or list
        Whatever the model takes, one item per image.
    labels : array-like of shape (n_images,)
    groups : array-like of shape (n_images,) or None
        Each image's patient.
    splits : int or iterable of (train, test) indices, default=5
        A number of folds, or given splits. Those lose any training image that shares
        a picture with their test part, and the rest of its patient's images.
    copies : "find", array-like of shape (n_images,) or None, default="find"
        Which images show one picture. An earlier result of `find_copies` saves the
        search. None allows copies to leak.
    random_state : int or None, default=0
        Draws the folds.
    n_jobs : int, optional
        How many splits are fitted at once, each in its own process; -1 is one per
        core. None is 1, or what ``joblib.parallel_config`` says: with
        ``backend="dask"``, the whole cluster.
    on_fold : callable, optional
        Called with each fit's number, from 1, and the number of fits: before the fit,
        or with several jobs when it has ended.

    Returns
    -------
    Evaluation

    Raises
    ------
    ValueError
        Before any training, if a split separates a patient or lacks a class.
    """
    check_model(model)
    plan = make_plan(images, labels, groups, splits, copies, random_state)
    numbers = range(1, len(plan.splits) + 1)
    cells, models = {}, {}
    for (_, number), cell, fitted in Grid({"": model}, {"": images}, plan).run(
        [("", number) for number in numbers],
        n_jobs,
        lambda _, number: on_fold and on_fold(number, len(numbers)),
    ):
        cells[number], models[number] = cell, fitted
    return pool(plan, [cells[n] for n in numbers], [models[n] for n in numbers])


def pool(plan: Plan, cells: list[Cell], models: list[Any]) -> Evaluation:
    """Score one model's cells, each alone and all together."""
    classes, n_images = plan.classes, len(plan.labels)
    numbers, codes = np.zeros((2, n_images), np.intp)
    probabilities = np.zeros((n_images, len(classes)))

    def score(rows: Array) -> Scores:
        answers = classes[codes[rows]], probabilities[rows]
        return score_predictions(
            plan.labels[rows], *answers, classes, plan.groups[rows]
        )

    folds = []
    for k, ((train, test), cell) in enumerate(zip(plan.splits, cells, strict=True)):
        numbers[test], codes[test] = k + 1, cell.predicted
        probabilities[test] = cell.probabilities
        sizes = len(train), len(test), plan.n_left_out[k]
        seconds = cell.fit_seconds, cell.predict_seconds
        folds.append(Fold(*sizes, score(test), cell.history, *seconds))

    tested = np.flatnonzero(numbers)
    n_patients, per_patient = None, None
    if plan.patients is not None and has_ids(plan.patients[tested]):
        names, patients = np.unique(plan.patients[tested], return_inverse=True)
        n_patients = len(names)
        per_patient = _per_patient(plan, tested, patients, probabilities[tested])
    return Evaluation(
        classes=classes,
        indices=tested,
        labels=plan.labels[tested],
        predicted=classes[codes[tested]],
        probabilities=probabilities[tested],
        groups=plan.groups[tested],
        fold_numbers=numbers[tested],
        n_patients=n_patients,
        scores=score(tested),
        per_patient=per_patient,
        majority=_majority(plan, tested),
        folds=folds,
        models=models,
    )


def _per_patient(
    plan: Plan, tested: Array, patients: Array, probabilities: Array
) -> Scores:
    targets = one_hot(plan.labels[tested], plan.classes).argmax(axis=1)
    keys = patients * len(plan.classes) + targets
    _, firsts, cases = np.unique(keys, return_index=True, return_inverse=True)
    means = [np.bincount(cases, p) / np.bincount(cases) for p in probabilities.T]
    return _score_likeliest(plan, tested[firsts], np.transpose(means))


def _majority(plan: Plan, tested: Array) -> Scores:
    shares = one_hot(plan.labels[tested], plan.classes).mean(axis=0)
    return _score_likeliest(plan, tested, np.tile(shares, (len(tested), 1)))


def _score_likeliest(plan: Plan, rows: Array, probabilities: Array) -> Scores:
    predicted = plan.classes[probabilities.argmax(axis=1)]
    return score_predictions(
        plan.labels[rows], predicted, probabilities, plan.classes, plan.groups[rows]
    )
