"""The frames of transformers whose output has the shape of their input."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from ..base import ImageTransformer
from ..planewise import Cube
from ._standard import shrink


def as_integers(image: Array) -> Array:
    """Return a picture as uint8 or uint16, refusing floats that are not on 0..1."""
    return shrink(image, (image.shape[0], image.shape[1]))


class SameShape(ImageTransformer):
    """A transformer whose output has a channel axis if the training images had one."""

    def _learn_channels(self, X: Any) -> Array:
        images = super()._learn_channels(X)
        self.channel_axis_in_ = np.ndim(next(iter(X))) == 3
        return images

    def _as_fitted(self, images: Array) -> Array:
        return images if self.channel_axis_in_ else images[..., 0]


class Filter(SameShape, Cube):
    """A cube of one map per channel."""

    def transform(self, X: ArrayLike) -> Array:
        """Filter each channel of each image alone.

        Parameters
        ----------
        X : array of shape (n, height, width) or (n, height, width, channels)
            uint8, uint16 or float images of any size.

        Returns
        -------
        ndarray of the same shape
            Grey images come back with the channels that `fit` saw them with.
        """
        return self._as_fitted(super().transform(X))
