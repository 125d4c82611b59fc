"""Copies with a flat histogram."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from ..arrays import Array
from ..preprocessing import equalize


class EqualizedCopy(BaseEstimator):
    """Make one histogram-equalised copy of each image, for `Augmented`.

    A pixel becomes the share of the image's values that are no brighter than it. All
    channels share one histogram, so grey stays grey. The dtype is kept, and uint16
    copies use as many bits as the images do.

    Examples
    --------
    >>> EqualizedCopy().augment([np.array([[3, 3, 4, 90]], np.uint8)])[0]
    [array([[128, 128, 191, 255]], dtype=uint8)]
    """

    def augment(
        self, images: Sequence[Array], labels: ArrayLike | None = None
    ) -> tuple[list[Array], Array]:
        """Return the copies, and the index of each one's source."""
        deep = [int(image.max()) for image in images if image.dtype == np.uint16]
        deep_top = (2 ** max(deep, default=0).bit_length() - 1) / 65535
        copies = [
            equalize(image, deep_top if image.dtype == np.uint16 else 1)
            for image in images
        ]
        return copies, np.arange(len(images))
