"""Gabor cubes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ..arrays import Array, to_unit
from ..parameters import check_choice, check_number, check_numbers
from ..planewise import Cube, PlaneFilter
from ._gabor_fourier import convolve_by_fft, is_faster_by_fft
from ._gabor_kernels import convolve_bank, reflected
from ._gabor_terms import separate_bank

MAX_WINDOW = 1001


class GaborCube(Cube):
    """The responses of a bank of complex Gabor filters.

    Filters are those of `skimage.filters.gabor_kernel`, cut to the window. The image is
    scaled to 0..1 and mirrored at its borders, as by SciPy's ``mode="reflect"``. The
    cube is float32, with the directions of the first scale first.

    Parameters
    ----------
    n_scales : int, default=3
        How many frequencies, in equal ratios from 1/4 down to 1/16 cycles per pixel.
    n_orientations : int, default=6
        How many directions, in equal steps over 180 degrees. At 0 the wave runs
        along a row, and so answers to vertical stripes.
    window : int, default=30
        The filters' side in pixels, up to 1001. An even window has no centre, and gets
        one tap more.
    frequencies : sequence of float, optional
        Cycles per pixel, to use in place of the `n_scales` usual ones.
    bandwidth : float, default=1.0
        In octaves. At 1 the envelope's sigma along the wave is 0.56 wavelengths.
    aspect_ratio : float, default=1.0
        The envelope's sigma along the wave, divided by that along the stripes.
    output : {"magnitude", "real"}, default="magnitude"
    n_jobs : int, optional
        Threads; -1 is one per core.

    Attributes
    ----------
    kernels_ : complex ndarray of shape (maps, taps, taps)
        The filters, in the order of one channel's maps.

    Examples
    --------
    >>> GaborCube().fit_transform(np.zeros((2, 40, 50, 3), np.uint8)).shape
    (2, 40, 50, 54)
    """

    def __init__(
        self,
        n_scales: int = 3,
        n_orientations: int = 6,
        window: int = 30,
        *,
        frequencies: Sequence[float] | None = None,
        bandwidth: float = 1.0,
        aspect_ratio: float = 1.0,
        output: str = "magnitude",
        n_jobs: int | None = None,
    ) -> None:
        self.n_scales = n_scales
        self.n_orientations = n_orientations
        self.window = window
        self.frequencies = frequencies
        self.bandwidth = bandwidth
        self.aspect_ratio = aspect_ratio
        self.output = output
        self.n_jobs = n_jobs

    def _prepare(self) -> list[str]:
        check_number("n_scales", self.n_scales, whole=True)
        check_number("n_orientations", self.n_orientations, whole=True)
        check_number("window", self.window, whole=True, most=MAX_WINDOW)
        check_number("bandwidth", self.bandwidth)
        check_number("aspect_ratio", self.aspect_ratio)
        check_choice("output", self.output, ("magnitude", "real"))
        frequencies: Any = self.frequencies
        if frequencies is None:
            frequencies = np.geomspace(1 / 4, 1 / 16, self.n_scales)
        check_numbers("frequencies", frequencies)
        angles = np.arange(self.n_orientations) * np.pi / self.n_orientations
        bank = [(frequency, angle) for frequency in frequencies for angle in angles]
        self.kernels_ = np.array([self._kernel(*setting) for setting in bank])
        self.taps_, self.pairs_ = separate_bank(self.kernels_, self.n_orientations)
        return [f"gabor_f{f:.4g}_a{np.degrees(angle):.4g}" for f, angle in bank]

    def _kernel(self, frequency: float, angle: float) -> Array:
        reach = self.window // 2
        y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
        along = x * np.cos(angle) + y * np.sin(angle)
        across = (y * np.cos(angle) - x * np.sin(angle)) * self.aspect_ratio
        ratio = 2.0**self.bandwidth
        sigma = np.sqrt(np.log(2) / 2) / np.pi * (ratio + 1) / (ratio - 1) / frequency
        envelope = np.exp(-(along**2 + across**2) / (2 * sigma**2))
        envelope *= self.aspect_ratio / (2 * np.pi * sigma**2)
        return envelope * np.exp(2j * np.pi * frequency * along)

    def _map_layout(
        self, shape: tuple[int, ...], dtype: Any
    ) -> tuple[tuple[int, ...], DTypeLike]:
        return shape, np.float32

    def _plane_filter(self, shape: tuple[int, ...], dtype: Any) -> PlaneFilter:
        rows, columns = (reflected(size, self.window // 2) for size in shape)
        magnitude = self.output == "magnitude"
        by_fft = is_faster_by_fft(self.pairs_, shape)
        short_pairs, long_pairs = self.pairs_[~by_fft], self.pairs_[by_fft]
        taps = self.taps_

        def filter_plane(plane: Array, maps: Array) -> None:
            unit = to_unit(plane)
            convolve_bank(unit, rows, columns, taps, short_pairs, magnitude, maps)
            if len(long_pairs):
                convolve_by_fft(unit, taps, long_pairs, magnitude, maps)

        return filter_plane
