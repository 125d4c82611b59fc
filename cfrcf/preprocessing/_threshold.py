"""Segmentation by several thresholds."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from ..arrays import Array, convert
from ..compiled import for_each
from ..parameters import check_choice, check_number
from ..planewise import PlaneFilter
from ._cross_entropy import N_LEVELS, exact_thresholds, hho_thresholds, import_niapy
from ._frame import Filter, as_integers


class MultilevelThreshold(Filter):
    """Segment each channel of each image at its thresholds of least cross-entropy.

    The image is rounded to 256 levels. Each pixel then becomes the highest threshold
    that it reaches, or black if it reaches none. The dtype is kept.

    Parameters
    ----------
    n_thresholds : int, default=4
    solver : "exact" or "hho", default="exact"
        Dynamic programming finds the optimum. Harris hawks optimisation, with 30 hawks
        and 100 iterations, is the paper's search, and needs the extra ``hho``.
    random_state : int or RandomState, optional
        Seeds the hawks, alike for every image.
    n_jobs : int, optional
        Threads; -1 is one per core. They do not speed up the hawks.

    References
    ----------
    Sanjalawe, Anbar and Al-E'mari, 2021, equations 17 and 18.

    Examples
    --------
    >>> image = np.array([[10, 12, 90, 95, 200, 220]], np.uint8)
    >>> segmenter = MultilevelThreshold(2).fit([image])
    >>> segmenter.thresholds([image]).tolist()
    [[90, 200]]
    >>> segmenter.transform([image]).tolist()
    [[[0, 0, 90, 90, 200, 200]]]
    """

    def __init__(
        self,
        n_thresholds: int = 4,
        solver: str = "exact",
        *,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_thresholds = n_thresholds
        self.solver = solver
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __getstate__(self) -> dict[str, Any]:
        """Keep the seed too, which does not follow from the parameters."""
        seed = {"seed_": self.seed_} if hasattr(self, "seed_") else {}
        return super().__getstate__() | seed

    def check_setup(self) -> None:
        """Raise now whatever `fit` would raise about the parameters and the extra."""
        self._prepare()
        if self.solver == "hho":
            import_niapy()

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Check the parameters, note the channels, and draw the hawks' seed."""
        self.check_setup()
        self.seed_ = 0
        if self.solver == "hho":
            self.seed_ = int(check_random_state(self.random_state).randint(2**31))
        return super().fit(X)

    def thresholds(self, X: ArrayLike) -> Array:
        """Return each image's thresholds in rising order, on the scale 0..255.

        Each is the darkest level of the class above it. Some repeat if an image has
        too few levels.

        Returns
        -------
        uint8 array of shape (n, n_thresholds) or (n, n_thresholds, channels)
        """
        images = self._match_channels(X)
        self._prepare()
        n, channels = len(images), images.shape[-1]
        found = np.empty((n, self.n_thresholds, channels), np.uint8)

        def solve(index: int) -> None:
            i, channel = divmod(index, channels)
            found[i, :, channel] = self._solve(_levels(images[i, :, :, channel]))

        for_each(solve, n * channels, self.n_jobs)
        return self._as_fitted(found)

    def _prepare(self) -> list[str]:
        check_number("n_thresholds", self.n_thresholds, whole=True, most=N_LEVELS - 1)
        check_choice("solver", self.solver, ("exact", "hho"))
        return [f"thresholded_{self.n_thresholds}"]

    def _plane_filter(self, shape: tuple[int, ...], dtype: Any) -> PlaneFilter:
        def segment(plane: Array, maps: Array) -> None:
            levels = _levels(plane)
            thresholds = self._solve(levels)
            tones = np.zeros(N_LEVELS, np.uint8)
            tones[thresholds] = thresholds
            maps[0] = convert(np.maximum.accumulate(tones), dtype).take(levels)

        return segment

    def _solve(self, levels: Array) -> Array:
        histogram = np.bincount(levels.ravel(), minlength=N_LEVELS)
        if self.solver == "hho":
            return hho_thresholds(histogram, int(self.n_thresholds), self.seed_)
        return exact_thresholds(histogram, int(self.n_thresholds))


def _levels(plane: Array) -> Array:
    return convert(as_integers(plane), np.uint8)
