"""Ridge regressions on overlapping rows of one matrix, solved together."""

from collections.abc import Callable

import numpy as np
import scipy.linalg

from ..arrays import Array

_MOST_ROWS_DIRECT = 2048  # Beyond, the rows' Gram matrix costs more than iterating.
_TOLERANCE = 1e-4


def solve_ridges(
    values: Array, targets: Array, weights: Array, penalty: float
) -> tuple[Array, Array]:
    """Fit one `sklearn.linear_model.Ridge` for each column of sample weights.

    Memory grows with the number of rows, not with its square.

    Parameters
    ----------
    values : ndarray of shape (n, features)
    targets : ndarray of shape (n,)
    weights : ndarray of shape (n, regressions)
        A row of weight 0 has no part in that regression.
    penalty : float

    Returns
    -------
    coefficients : ndarray of shape (features, regressions)
    intercepts : ndarray of shape (regressions,)
    """
    weights = weights.T.astype(values.dtype)
    shares, roots = weights / weights.sum(axis=1, keepdims=True), np.sqrt(weights)

    def centred(rows: Array) -> Array:
        return roots * (rows - (shares * rows).sum(axis=1, keepdims=True))

    def coefficients(duals: Array) -> Array:
        """Apply the transpose of `centred`, and then that of `values`."""
        duals = roots * duals
        return (duals - shares * duals.sum(axis=1, keepdims=True)) @ values

    if len(values) <= _MOST_ROWS_DIRECT:
        gram = values @ values.T
        systems = zip(roots, shares, centred(targets), strict=True)
        duals = np.array([_solve_directly(gram, *s, penalty) for s in systems])
    else:
        duals = _conjugate_gradients(
            lambda x: centred(coefficients(x) @ values.T) + penalty * x,
            centred(targets),
        )
    solved = coefficients(duals)
    return solved.T, (shares * (targets - solved @ values.T)).sum(axis=1)


def _solve_directly(
    gram: Array, roots: Array, shares: Array, targets: Array, penalty: float
) -> Array:
    rows, means = np.flatnonzero(roots), gram @ shares
    system = gram[np.ix_(rows, rows)]
    system -= means[rows] + means[rows, None] - means @ shares
    system *= np.outer(roots[rows], roots[rows])
    system[np.diag_indices(len(rows))] += penalty
    duals = np.zeros_like(targets)
    duals[rows] = scipy.linalg.cho_solve(scipy.linalg.cho_factor(system), targets[rows])
    return duals


def _conjugate_gradients(apply: Callable[[Array], Array], targets: Array) -> Array:
    """Solve a system for each row, with one `apply` a step for them all.

    Reading the matrix is most of a step, and SciPy's solver would do so for each.
    """

    def dot(first: Array, second: Array) -> Array:
        return (first * second).sum(axis=1, keepdims=True)

    solution, residual, heading = np.zeros_like(targets), targets.copy(), targets
    error = dot(residual, residual)
    enough = _TOLERANCE**2 * error
    while (is_open := error > enough).any():
        effect = apply(heading)
        step = is_open * error / np.where(is_open, dot(heading, effect), 1)
        solution += step * heading
        residual -= step * effect
        before, error = error, dot(residual, residual)
        heading = residual + error / np.where(is_open, before, np.inf) * heading
    return solution
