"""Local binary patterns."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ..arrays import Array
from ..parameters import check_choice, check_number
from ..planewise import Cube, PlaneFilter
from ._lbp_kernels import (
    compare_neighbours,
    count_codes,
    count_uniform,
    locate_neighbours,
    mark_codes,
    rotate_to_minimum,
    whole_levels,
)

MAX_POINTS = 32
_MOST_CODES = {"codes": 2**MAX_POINTS, "indicators": 2**8, "histogram": 2**16}


class LocalBinaryPattern(Cube):
    """Each pixel's local binary pattern, or the image's histogram of them.

    Codes are those of `skimage.feature.local_binary_pattern`: neighbours are
    interpolated bilinearly, and are 0 outside the image. A neighbour that equals the
    centre always counts as 1; scikit-image leaves such ties to rounding.

    Parameters
    ----------
    n_points : int, default=16
        Neighbours on the circle, up to 32.
    radius : float, default=5
        Of the circle, in pixels.
    method : {"uniform", "default", "ror"}, default="uniform"
        "default" gives the pattern's bits, "ror" their smallest rotation, and
        "uniform" the number of ones if they form one arc, otherwise ``n_points + 1``.
    output : {"codes", "indicators", "histogram"}, default="codes"
        "codes" gives one map per channel: uint8 or uint16 if that holds the codes,
        otherwise float64. "indicators" gives one uint8 map per code, white where a
        pixel has it, for up to 256 codes. "histogram" gives rows of shape
        (n, channels * codes) with each code's share of the pixels, for up to 65,536.
    n_jobs : int, optional
        Threads; -1 is one per core.

    References
    ----------
    Ojala, Pietikäinen and Mäenpää, IEEE Trans. Pattern Anal. Mach. Intell. 24(7), 2002.

    Examples
    --------
    >>> image = np.array([[[0, 9, 0], [1, 5, 9], [0, 1, 0]]], dtype=np.uint8)
    >>> codes = LocalBinaryPattern(4, 1, method="default").fit_transform(image)
    >>> bin(codes[0, 1, 1, 0])  # The right and upper neighbours are brighter.
    '0b11'
    """

    def __init__(
        self,
        n_points: int = 16,
        radius: float = 5,
        *,
        method: str = "uniform",
        output: str = "codes",
        n_jobs: int | None = None,
    ) -> None:
        self.n_points = n_points
        self.radius = radius
        self.method = method
        self.output = output
        self.n_jobs = n_jobs

    def _prepare(self) -> list[str]:
        check_number("n_points", self.n_points, whole=True, most=MAX_POINTS)
        check_number("radius", self.radius)
        check_choice("method", self.method, ("uniform", "default", "ror"))
        check_choice("output", self.output, _MOST_CODES)
        n_points = int(self.n_points)
        self.n_codes_ = n_points + 2 if self.method == "uniform" else 2**n_points
        name = f"lbp_p{n_points}_r{self.radius:g}"
        if self.output == "codes":
            return [name]
        if self.n_codes_ > _MOST_CODES[self.output]:
            raise ValueError(
                f"n_points={n_points} gives {self.n_codes_} codes, too many for "
                f"output={self.output!r}: use fewer points, or method='uniform'."
            )
        codes = np.arange(self.n_codes_, dtype=np.uint32)
        if self.method == "ror":
            rotate_to_minimum(codes, n_points)
        self.bins_ = np.unique(codes)
        return [f"{name}_code{code}" for code in self.bins_]

    def _map_layout(
        self, shape: tuple[int, ...], dtype: Any
    ) -> tuple[tuple[int, ...], DTypeLike]:
        if self.output == "histogram":
            return (), np.float64
        if self.output == "indicators":
            return shape, np.uint8
        fits_an_image = self.n_codes_ <= 2**16
        return shape, np.min_scalar_type(self.n_codes_ - 1) if fits_an_image else float

    def _plane_filter(self, shape: tuple[int, ...], dtype: Any) -> PlaneFilter:
        n_points = int(self.n_points)
        corners, weights = locate_neighbours(n_points, float(self.radius), shape)

        def filter_plane(plane: Array, maps: Array) -> None:
            codes = compare_neighbours(whole_levels(plane), corners, weights)
            if self.method == "uniform":
                count_uniform(codes, n_points)
            elif self.method == "ror":
                rotate_to_minimum(codes, n_points)
            if self.output == "codes":
                maps[0] = codes.reshape(shape)
            elif self.output == "indicators":
                mark_codes(codes, self.bins_, maps.reshape(len(maps), -1))
            else:
                maps[:] = count_codes(codes, self.n_codes_)[self.bins_] / codes.size

        return filter_plane
