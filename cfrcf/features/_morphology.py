"""Morphological profiles."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arrays import Array, white
from ..parameters import check_numbers
from ..planewise import Cube, PlaneFilter
from ._differential import differentiate
from ._morphology_kernels import fill_profile


class MorphologicalProfile(Cube):
    """The image, and its opening and closing by reconstruction per disk radius.

    Disks are those of `skimage.morphology.disk`, pixels outside the image are ignored,
    and reconstruction is 8-connected. The cube keeps the input's dtype.

    Parameters
    ----------
    radii : sequence of int, default=(1, 2)
        Disk radii in pixels.
    differential : bool, default=False
        Give each opening and closing as its absolute difference from that of the
        radius before it, or from the image for the first radius.
    n_jobs : int, optional
        Threads; -1 is one per core.

    References
    ----------
    Pesaresi and Benediktsson, IEEE Trans. Geosci. Remote Sens. 39(2), 2001.

    Examples
    --------
    >>> spot = np.array([[[0, 0, 0], [0, 9, 0], [0, 0, 0]]], dtype=np.uint8)
    >>> profile = MorphologicalProfile(radii=[1]).fit(spot)
    >>> profile.get_feature_names_out().tolist()
    ['ch0_image', 'ch0_opening_r1', 'ch0_closing_r1']
    >>> profile.transform(spot)[0, 1, 1].tolist()
    [9, 0, 9]
    """

    def __init__(
        self,
        radii: Sequence[int] = (1, 2),
        *,
        differential: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.radii = radii
        self.differential = differential
        self.n_jobs = n_jobs

    def _prepare(self) -> list[str]:
        check_numbers("radii", self.radii, whole=True)
        self.radii_ = [int(radius) for radius in self.radii]
        suffix = "_difference" if self.differential else ""
        return ["image"] + [
            f"{side}_r{radius}{suffix}"
            for radius in self.radii_
            for side in ("opening", "closing")
        ]

    def _plane_filter(self, shape: tuple[int, ...], dtype: Any) -> PlaneFilter:
        # Any disk of this radius covers the whole image.
        radii = np.array([min(radius, sum(shape)) for radius in self.radii_])
        # The lowest and highest values, and the one to subtract from to invert.
        limits = (-np.inf, np.inf, 0) if dtype.kind == "f" else (0, *[white(dtype)] * 2)
        lowest, highest, pivot = np.array(limits, dtype)

        def filter_plane(plane: Array, maps: Array) -> None:
            maps[0] = plane
            fill_profile(plane, radii, lowest, highest, pivot, maps)
            if self.differential:
                differentiate(maps)

        return filter_plane
