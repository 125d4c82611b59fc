"""Thresholds of least cross-entropy between an image and its classes' means.

A threshold is the darkest level of the class above it. The cross-entropy is a sum over
the classes, and each term follows from two prefix sums of the histogram.
"""

import logging
from typing import Any

import numpy as np
from scipy.special import xlogy

from ..arrays import Array
from ..compiled import kernel
from ..extras import import_extra

N_LEVELS = 256
_N_HAWKS = 30
_N_ITERATIONS = 100


def cross_entropy(histogram: Array, thresholds: Array) -> float:
    """Return the cross-entropy per pixel, which is 0 if each class is of one level."""
    levels = np.arange(N_LEVELS)
    constant = histogram @ xlogy(levels, levels)
    return (constant + _cost(_prefix_sums(histogram), thresholds)) / histogram.sum()


def exact_thresholds(histogram: Array, n_thresholds: int) -> Array:
    """Return the best thresholds; any that are to spare repeat the darkest level."""
    edges = np.append(np.flatnonzero(histogram), N_LEVELS)
    n_classes = min(n_thresholds + 1, len(edges) - 1)
    thresholds = np.full(n_thresholds + 1, edges[0])
    thresholds[-n_classes:] = _best_starts(_prefix_sums(histogram), edges, n_classes)
    return thresholds[1:]


def hho_thresholds(histogram: Array, n_thresholds: int, seed: int) -> Array:
    """Return the best thresholds that Harris hawks optimisation comes upon."""
    niapy = import_niapy()
    sums, levels = _prefix_sums(histogram), np.flatnonzero(histogram)

    class CrossEntropy(niapy.problems.Problem):  # type: ignore[name-defined]
        def _evaluate(self, position: Array) -> float:
            return _cost(sums, position)

    problem = CrossEntropy(n_thresholds, float(levels[0]), float(levels[-1]))
    hawks = niapy.algorithms.basic.HarrisHawksOptimization(_N_HAWKS, seed=seed)
    position, _ = hawks.run(niapy.task.Task(problem, max_iters=_N_ITERATIONS))
    if hawks.bad_run():  # Off the main thread, NiaPy keeps errors to itself.
        raise hawks.exception
    return levels[np.searchsorted(levels, np.sort(position))]


def import_niapy() -> Any:
    """Return NiaPy, without the handler that its import gives the root logger."""
    placeholder = logging.NullHandler()
    logging.root.addHandler(placeholder)
    try:
        return import_extra("niapy", "hho")
    finally:
        logging.root.removeHandler(placeholder)


def _prefix_sums(histogram: Array) -> Array:
    """Return the number and the sum of the pixels below each level, 0 to 256."""
    sums = np.zeros((2, N_LEVELS + 1))
    np.cumsum([histogram, histogram * np.arange(N_LEVELS)], axis=1, out=sums[:, 1:])
    return sums


@kernel
def _class_cost(sums: Array, start: int, stop: int) -> float:
    count, total = sums[0, stop] - sums[0, start], sums[1, stop] - sums[1, start]
    return -total * np.log(total / count) if total else 0.0


@kernel
def _cost(sums: Array, thresholds: Array) -> float:
    """Return what depends on the thresholds, which may be fractions in any order."""
    cost, start = 0.0, 0
    for threshold in np.sort(thresholds):
        stop = int(np.ceil(threshold))
        cost += _class_cost(sums, start, stop)
        start = stop
    return cost + _class_cost(sums, start, N_LEVELS)


@kernel
def _best_starts(sums: Array, edges: Array, n_classes: int) -> Array:
    """Return the edge at which each class starts, by dynamic programming."""
    # For the levels below an edge in so many classes: their cost, and the last's start.
    least = np.full((len(edges), n_classes + 1), np.inf)
    last = np.zeros(least.shape, np.int64)
    least[0, 0] = 0
    for stop in range(1, len(edges)):
        for start in range(stop):
            cost = _class_cost(sums, edges[start], edges[stop])
            for k in range(n_classes):
                if least[start, k] + cost < least[stop, k + 1]:
                    least[stop, k + 1] = least[start, k] + cost
                    last[stop, k + 1] = start
    starts, edge = np.empty(n_classes, np.int64), len(edges) - 1
    for k in range(n_classes, 0, -1):
        edge = last[edge, k]
        starts[k - 1] = edges[edge]
    return starts
