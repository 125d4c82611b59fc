"""Turn a classifier's scores into probabilities that hold on new patients."""

import threading
from contextlib import nullcontext
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, clone
from sklearn.svm import LinearSVC
from sklearn.utils.class_weight import compute_sample_weight

from .arrays import Array
from .labels import assign_folds

_N_FOLDS = 4
_PULL = 3  # About as strong as the evidence of a handful of images.
_LIBLINEAR = threading.Lock()  # It has one random stream, which two fits would share.


class Calibrated(BaseEstimator):
    """A classifier, with a slope and an offset for each class's score.

    They are fitted on scores of patients that the classifier did not learn from, with
    every class counting the same. The slopes are positive, so the classifier's ranking
    is never reversed, however few those patients are.
    """

    def __init__(self, estimator: Any, random_state: int | None = None) -> None:
        self.estimator = estimator
        self.random_state = random_state

    def fit(self, X: Array, targets: Array, groups: Array, unseen: Array) -> Self:
        """Fit to class indices; `unseen` marks the rows that are like a new image's."""
        self.n_classes_ = int(targets.max()) + 1
        self.estimator_ = self._fit_copy(X, targets)
        scores = self._scores(self.estimator_, X)
        rng = np.random.default_rng(self.random_state)
        folds = assign_folds(targets, groups, _N_FOLDS, rng)
        for fold in np.unique(folds[folds >= 0]):
            without = self._fit_copy(X[folds != fold], targets[folds != fold])
            scores[folds == fold] = self._scores(without, X[folds == fold])
        if len(np.unique(targets[unseen])) == self.n_classes_:
            scores, targets = scores[unseen], targets[unseen]
        self.slopes_, self.offsets_ = _fit_scaling(scores, targets)
        return self

    def predict_proba(self, X: Array) -> Array:
        """Return each class's probability."""
        logits = self._scores(self.estimator_, X) * self.slopes_ + self.offsets_
        return softmax(logits, axis=1)

    def _fit_copy(self, X: Array, targets: Array) -> Any:
        with _LIBLINEAR if isinstance(self.estimator, LinearSVC) else nullcontext():
            return clone(self.estimator).fit(X, targets)

    def _scores(self, estimator: Any, X: Array) -> Array:
        if hasattr(estimator, "decision_function"):
            scores = _margins(estimator, X).astype(float)
            if scores.ndim == 1 or scores.shape[1] == self.n_classes_:
                return np.stack([-scores, scores], 1) if scores.ndim == 1 else scores
        if hasattr(estimator, "predict_proba"):
            return np.log(estimator.predict_proba(X).astype(float) + 0.01)
        return np.eye(self.n_classes_)[estimator.predict(X)]


def _margins(estimator: Any, X: Array) -> Array:
    if type(estimator) is not LinearSVC:
        return estimator.decision_function(X)
    # Its own checks of X would take a tenth of the time from one image to its label.
    margins = X @ estimator.coef_.T + estimator.intercept_
    return margins[:, 0] if margins.shape[1] == 1 else margins


def _fit_scaling(scores: Array, targets: Array) -> tuple[Array, Array]:
    """Minimise the log loss, pulled toward slopes of 1 on standardised scores."""
    spread = scores.std() or 1
    scores = scores / spread
    truth = np.eye(scores.shape[1])[targets]
    weights = compute_sample_weight("balanced", targets)[:, None]

    def objective(values: Array) -> tuple[float, Array]:
        log_slopes, offsets = np.split(values, 2)
        scaled = scores * np.exp(log_slopes)
        log_p = log_softmax(scaled + offsets, axis=1)
        errors = weights * (np.exp(log_p) - truth)
        pull = _PULL * values / len(offsets)
        loss = values @ pull / 2 - (weights * truth * log_p).sum()
        return loss, pull + np.r_[(errors * scaled).sum(axis=0), errors.sum(axis=0)]

    start = np.zeros(2 * scores.shape[1])
    log_slopes, offsets = np.split(minimize(objective, start, jac=True).x, 2)
    return np.exp(log_slopes) / spread, offsets
