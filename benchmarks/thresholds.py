"""The exact thresholds against Harris hawks optimisation of the same objective."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from cfrcf.arrays import Array
from cfrcf.preprocessing import StandardImages
from cfrcf.preprocessing._cross_entropy import (
    N_LEVELS,
    cross_entropy,
    exact_thresholds,
    hho_thresholds,
)

from .tables import Row, figure
from .timing import timed

_N_IMAGES = 12


def _solve(solver: Callable[[], Array], histogram: Array) -> tuple[float, float]:
    """Return the cross-entropy that a solver reaches, and its seconds."""
    found: list[Any] = []
    seconds = timed(lambda: found.append(solver()))
    return cross_entropy(histogram, found[0]), seconds


def thresholds(data: Path) -> Iterator[Row]:
    """Both solvers on the histograms of X-rays at 224 x 224, with a seed for each."""
    paths = sorted((data / "xray-3class").glob("*/*"))
    images = StandardImages(224).fit_transform(paths[:: len(paths) // _N_IMAGES])
    histograms = [
        np.bincount(i.ravel(), minlength=N_LEVELS) for i in images[:_N_IMAGES]
    ]
    exact_thresholds(histograms[0], 1)  # Compiling and importing are not timed.
    hho_thresholds(histograms[0], 1, 0)
    for n in range(1, 9):
        results = [
            (
                *_solve(partial(exact_thresholds, histogram, n), histogram),
                *_solve(partial(hho_thresholds, histogram, n, seed), histogram),
            )
            for seed, histogram in enumerate(histograms)
        ]
        optimum, exact_seconds, reached, hho_seconds = np.transpose(results)
        excess = reached / optimum - 1
        exact, hho = np.median(exact_seconds), np.median(hho_seconds)
        yield {
            "thresholds": str(n),
            "HHO reaches the optimum": f"{(excess < 1e-9).sum()} of {len(excess)}",
            "HHO's excess cross-entropy, mean": f"{excess.mean():.2%}",
            "worst": f"{excess.max():.2%}",
            "HHO, ms": figure(1000 * hho),
            "exact, ms": figure(1000 * exact),
            "ratio": f"{figure(hho / exact)}x",
        }
