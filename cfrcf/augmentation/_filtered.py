"""Copies that show a filter's response."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone

from ..arrays import Array, convert, peak, to_unit


class FilteredCopy(BaseEstimator):
    """Add a filter's response to each image as an image of its own, for `Augmented`.

    A copy has its source's size, channels and dtype, and is stretched from black to
    its source's brightest value.

    Parameters
    ----------
    filter : transformer
        From images to cubes, such as `Sobel`, `LaplacianOfGaussian` or `GaborCube`.
    combine : bool, default=True
        Sum a channel's maps into one copy. Otherwise each map is a copy.

    Examples
    --------
    >>> from cfrcf import Sobel
    >>> FilteredCopy(Sobel()).augment([np.array([[0, 0, 90, 90]], np.uint8)])[0]
    [array([[ 0, 90, 90,  0]], dtype=uint8)]
    """

    def __init__(self, filter: Any, *, combine: bool = True) -> None:
        self.filter = filter
        self.combine = combine

    def check_setup(self) -> None:
        """Raise now if `filter` is not a transformer."""
        if not hasattr(self.filter, "transform"):
            raise ValueError(f"filter must be a transformer, not {self.filter!r}.")

    def augment(
        self, images: Sequence[Array], labels: ArrayLike | None = None
    ) -> tuple[list[Array], Array]:
        """Return the copies, and the index of each one's source."""
        self.check_setup()
        fitted = clone(self.filter).fit(np.atleast_3d(images[0])[None, ..., 0])
        copies, sources = [], []
        for source, image in enumerate(images):
            planes = np.moveaxis(np.atleast_3d(image), -1, 0)
            cubes = fitted.transform(planes)
            if cubes.shape[:3] != planes.shape:
                raise ValueError(
                    f"filter must give maps of the image's size, {planes.shape[1:]}, "
                    f"but {self.filter!r} gives {cubes.shape[1:]}."
                )
            maps = to_unit(cubes.reshape(*planes.shape, -1)).transpose(3, 1, 2, 0)
            for response in [maps.sum(axis=0)] if self.combine else maps:
                copies.append(_stretch(response.reshape(image.shape), image))
                sources.append(source)
        return copies, np.array(sources)


def _stretch(response: Array, image: Array) -> Array:
    span = float(np.ptp(response))
    # A flat image's response is rounding noise, which must not become a picture.
    gain = peak(image) / span if span > 1e-5 else 0
    return convert((response - response.min()) * gain, image.dtype)
