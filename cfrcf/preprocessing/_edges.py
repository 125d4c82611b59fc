"""First and second derivatives of an image."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from scipy import ndimage

from ..arrays import Array, to_unit
from ..compiled import kernel, read_only
from ..parameters import check_number
from ..planewise import PlaneFilter
from ._frame import Filter
from ._resample import blend_rows


class _Derivative(Filter):
    def _map_layout(
        self, shape: tuple[int, ...], dtype: Any
    ) -> tuple[tuple[int, ...], DTypeLike]:
        return shape, np.float32


class Sobel(_Derivative):
    """Replace each channel by the magnitude of its gradient, as float32 within 0..1.

    The values are those of `skimage.filters.sobel`, with borders reflected.

    Parameters
    ----------
    n_jobs : int, optional
        Threads; -1 is one per core.

    Examples
    --------
    >>> step = np.array([[[0, 0, 255, 255]]], np.uint8)
    >>> Sobel().fit_transform(step).astype(float).round(2).tolist()
    [[[0.0, 0.71, 0.71, 0.0]]]
    """

    def __init__(self, *, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs

    def _prepare(self) -> list[str]:
        return ["sobel"]

    def _plane_filter(self, shape: tuple[int, ...], dtype: Any) -> PlaneFilter:
        def sobel(plane: Array, maps: Array) -> None:
            _sobel(np.pad(to_unit(plane), 1, "edge"), maps[0])

        return sobel


@kernel
def _sobel(padded: Array, magnitude: Array) -> None:
    two, scale = np.float32(2), np.float32(1 / 32)
    for y in range(len(magnitude)):
        above, row, below = padded[y], padded[y + 1], padded[y + 2]
        for x in range(magnitude.shape[1]):
            falling, rising = below[x + 2] - above[x], above[x + 2] - below[x]
            across = falling + rising + two * (row[x + 2] - row[x])
            down = falling - rising + two * (below[x + 1] - above[x + 1])
            magnitude[y, x] = np.sqrt((across * across + down * down) * scale)


class LaplacianOfGaussian(_Derivative):
    """Replace each channel by the Laplacian of its blurred self, as signed float32.

    The values are those of `scipy.ndimage.gaussian_laplace` on the scale 0..1, with
    borders reflected: negative on bright spots and ridges, positive on dark ones.

    Parameters
    ----------
    sigma : float, default=2.0
        The Gaussian's standard deviation, in pixels.
    n_jobs : int, optional
        Threads; -1 is one per core.

    Examples
    --------
    >>> spot = np.pad([[1.0]], 4)
    >>> int(LaplacianOfGaussian(1).fit_transform([spot])[0, 4].argmin())
    4
    """

    def __init__(self, sigma: float = 2.0, *, n_jobs: int | None = None) -> None:
        self.sigma = sigma
        self.n_jobs = n_jobs

    def _prepare(self) -> list[str]:
        check_number("sigma", self.sigma, most=1000)
        return [f"log_s{self.sigma:g}"]

    def _plane_filter(self, shape: tuple[int, ...], dtype: Any) -> PlaneFilter:
        reach = int(4 * self.sigma + 0.5)
        impulse = np.pad([1.0], reach)
        blur, bend = (
            ndimage.gaussian_filter1d(impulse, self.sigma, order=order, mode="constant")
            for order in (0, 2)
        )

        def laplacian(plane: Array, maps: Array) -> None:
            padded = np.pad(to_unit(plane), reach, "symmetric")
            across = _down(_down(padded, blur).T, bend)
            np.add(across, _down(_down(padded, bend).T, blur), out=maps[0].T)

        return laplacian


def _down(plane: Array, taps: Array) -> Array:
    """Filter each column, keeping the rows that the taps fit around."""
    n_rows = len(plane) - len(taps) + 1
    weights = np.tile(taps.astype(np.float32), (n_rows, 1))
    return blend_rows(read_only(plane), np.arange(n_rows), weights)
