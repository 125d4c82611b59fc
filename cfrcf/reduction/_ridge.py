"""Ridge regressions on overlapping rows of one matrix, solved together.

Each is solved in its dual form ``(W X X' W' + penalty) a = W y``, where W takes away
the weighted mean and multiplies by the roots of the weights. The coefficients are then
``X' W' a``. Arrays have one row for each regression.
"""

from collections.abc import Callable

import numpy as np
import scipy.linalg

from ..arrays import Array

_MOST_ROWS_DIRECT = 2048  # Beyond, the rows' Gram matrix costs more than iterating.
_SKETCH_RANK = 256
_TOLERANCE = 1e-4

Operator = Callable[[Array], Array]


class _Weighting:
    """W, for every regression."""

    def __init__(self, weights: Array) -> None:
        self.shares = weights / weights.sum(axis=1, keepdims=True)
        self.roots = np.sqrt(weights)

    def apply(self, rows: Array) -> Array:
        return self.roots * (rows - _dot(self.shares, rows))

    def transposed(self, rows: Array) -> Array:
        return self.roots * rows - self.shares * _dot(self.roots, rows)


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
    w = _Weighting(weights.T.astype(values.dtype))
    if len(values) <= _MOST_ROWS_DIRECT:
        gram = values @ values.T
        systems = zip(w.roots, w.shares, w.apply(targets), strict=True)
        duals = np.array([_solve_directly(gram, *s, penalty) for s in systems])
    else:
        duals = _conjugate_gradients(
            lambda a: w.apply(w.transposed(a) @ values @ values.T) + penalty * a,
            _rough_inverse(values, w, penalty),
            w.apply(targets),
        )
    solved = w.transposed(duals) @ values
    return solved.T, _dot(w.shares, targets - solved @ values.T)[:, 0]


def _dot(first: Array, second: Array) -> Array:
    return (first * second).sum(axis=1, keepdims=True)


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


def _rough_inverse(values: Array, w: _Weighting, penalty: float) -> Operator:
    """Invert the systems of the strongest directions alone, by Woodbury's identity.

    As a preconditioner this saves five steps in six, and does not alter the solution.
    """
    mixes = np.random.default_rng(0).standard_normal((len(values), _SKETCH_RANK), "f4")
    sketch = values @ np.linalg.qr(values.T @ mixes)[0]
    missed = np.einsum("ij,ij->i", values, values) - _dot(sketch, sketch)[:, 0]
    floor = (penalty + missed.mean()) * np.eye(sketch.shape[1])
    weighted = (
        roots[:, None] * (sketch - shares @ sketch)
        for roots, shares in zip(w.roots, w.shares, strict=True)
    )
    inverses = np.linalg.inv([part.T @ part + floor for part in weighted])

    def apply(rows: Array) -> Array:
        strong = np.einsum("kij,kj->ki", inverses, w.transposed(rows) @ sketch)
        return rows - w.apply(strong.astype(rows.dtype) @ sketch.T)

    return apply


def _conjugate_gradients(
    apply: Operator, precondition: Operator, targets: Array
) -> Array:
    """Solve a system for each row, with one `apply` a step for them all.

    Reading the matrix is most of a step, and SciPy's solver would do so for each.
    """
    solution, residual = np.zeros_like(targets), targets.copy()
    heading = precondition(residual)
    error, enough = _dot(residual, heading), _TOLERANCE**2 * _dot(targets, targets)
    while (is_open := _dot(residual, residual) > enough).any():
        effect = apply(heading)
        step = error / np.where(is_open, _dot(heading, effect), np.inf)
        solution += step * heading
        residual -= step * effect
        guess = precondition(residual)
        before, error = error, _dot(residual, guess)
        heading = guess + error / np.where(is_open, before, np.inf) * heading
    return solution
