"""Local and global contrast enhancement."""

from typing import Any

import numpy as np
from scipy import ndimage

from ..arrays import Array, convert
from ..parameters import check_number
from ..planewise import PlaneFilter
from ._frame import Filter, as_integers


class AdaptiveContrast(Filter):
    """Amplify detail most where there is least of it. The dtype is kept.

    A pixel x becomes ``m + gain * (x - m)``, clipped to black and white. The gain is
    ``strength * M / s``, held between 1 and `max_gain`. Here m and s are the mean and
    standard deviation of the square around the pixel, with borders reflected, and M is
    the mean of the whole channel.

    Parameters
    ----------
    radius : int, default=15
        The square's side is ``2 * radius + 1`` pixels.
    strength : float, default=0.25
        The local spread to aim for, as a share of the global mean.
    max_gain : float, default=3.0
        Keeps the noise of smooth regions from being blown up.
    n_jobs : int, optional
        Threads; -1 is one per core.

    References
    ----------
    Sanjalawe, Anbar and Al-E'mari, 2021, section 3.1.3, which gives no formula.

    Examples
    --------
    >>> faint = np.array([[[100, 100, 103, 100, 100]]], np.uint8)
    >>> AdaptiveContrast(1).fit_transform(faint).tolist()
    [[[100, 98, 107, 98, 100]]]
    """

    def __init__(
        self,
        radius: int = 15,
        strength: float = 0.25,
        max_gain: float = 3.0,
        *,
        n_jobs: int | None = None,
    ) -> None:
        self.radius = radius
        self.strength = strength
        self.max_gain = max_gain
        self.n_jobs = n_jobs

    def _prepare(self) -> list[str]:
        check_number("radius", self.radius, whole=True, most=10_000)
        check_number("strength", self.strength)
        check_number("max_gain", self.max_gain)
        if self.max_gain < 1:
            raise ValueError(f"max_gain must be at least 1, not {self.max_gain!r}.")
        return ["contrast"]

    def _plane_filter(self, shape: tuple[int, ...], dtype: Any) -> PlaneFilter:
        side = 2 * int(self.radius) + 1

        def enhance(plane: Array, maps: Array) -> None:
            unit = convert(as_integers(plane), float)
            mean = ndimage.uniform_filter(unit, side)
            variance = ndimage.uniform_filter(unit**2, side) - mean**2
            spread = np.sqrt(np.maximum(variance, 1e-20))
            gain = np.clip(self.strength * unit.mean() / spread, 1, self.max_gain)
            maps[0] = convert(np.clip(mean + gain * (unit - mean), 0, 1), dtype)

        return enhance


class Equalize(Filter):
    """Flatten each channel's histogram. The dtype is kept.

    A pixel becomes the share of its channel's pixels that are no brighter than it, so
    the brightest level becomes white, even in a flat image.

    Parameters
    ----------
    n_jobs : int, optional
        Threads; -1 is one per core.

    Examples
    --------
    >>> Equalize().fit_transform(np.array([[[3, 3, 4, 90]]], np.uint8)).tolist()
    [[[128, 128, 191, 255]]]
    """

    def __init__(self, *, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs

    def _prepare(self) -> list[str]:
        return ["equalized"]

    def _plane_filter(self, shape: tuple[int, ...], dtype: Any) -> PlaneFilter:
        def flatten(plane: Array, maps: Array) -> None:
            maps[0] = equalize(plane)

        return flatten


def equalize(image: Array, top: float = 1) -> Array:
    """Spread all of an image's values evenly up to `top`, where white is 1."""
    if image.dtype.kind == "u":
        places, counts = image, np.bincount(image.ravel())
    else:
        _, places, counts = np.unique(image, return_inverse=True, return_counts=True)
    return convert(counts.cumsum() / image.size * top, image.dtype).take(places)
